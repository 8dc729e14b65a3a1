"""A disk that really fills: a small tmpfs, under the data folder and the workspaces."""

import errno
import os
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from bench.faults.client import Client
from tests.fixtures.worker import wait_until

SIZE = "64m"
# Past every lease, so that work that was under way has to be taken up again.
FULL_SECONDS = 20


@contextmanager
def small_disk(folder: Path) -> Iterator[Path]:
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={SIZE}", "tmpfs", folder]).returncode:
        raise SystemExit("Cannot mount a tmpfs. Run this as root, or under `unshare -rm`.")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk: Path) -> Iterator[None]:
    """Whatever is freed meanwhile is taken too."""
    ballast, freed = disk / "ballast", threading.Event()

    def keep_full() -> None:
        with ballast.open("wb", buffering=0) as file:
            while not freed.is_set():
                try:
                    file.write(bytes(64 * 1024))
                except OSError as error:
                    if error.errno != errno.ENOSPC:
                        raise
                    freed.wait(0.05)

    filler = threading.Thread(target=keep_full)
    filler.start()
    try:
        wait_until(lambda: os.statvfs(disk).f_bavail == 0)
        yield
    finally:
        freed.set()
        filler.join()
        ballast.unlink()


def fill_and_free(disk: Path, clients: Sequence[Client]) -> list[str]:
    """One spell of a full disk under load. Returns what went wrong."""

    def refused() -> int:
        return sum(client.answers[507] for client in clients)

    def progress() -> list[int]:
        return [len(done) for each in clients for done in (each.events, each.jobs, each.decisions)]

    def wait_for_progress() -> None:
        start = progress()
        wait_until(lambda: all(map(int.__gt__, progress(), start)), timeout=240)

    wait_for_progress()
    before = refused()
    with filled(disk):
        # SQLite goes on for a while in the room that its files already have.
        wait_until(lambda: refused() > before, timeout=240)
        time.sleep(FULL_SECONDS)
        reads = [client.api.get("stats/") for client in clients]
    wait_for_progress()
    return [f"a read on the full disk got {each.status_code}" for each in reads if each.is_error]

"""ARTK's lock files, so that both programs can share a store."""

import fcntl
import os
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from llkb.errors import LLKBError

PATIENCE_SECONDS = 60
DEAD_AFTER_SECONDS = 30
LONGEST_PAUSE_SECONDS = 0.2


@contextmanager
def locked(file: Path) -> Iterator[None]:
    lock = file.with_name(f"{file.name}.lock")
    deadline, pause = time.monotonic() + PATIENCE_SECONDS, 0.01
    while not (stamp := _take(lock)):
        if time.monotonic() > deadline:
            raise LLKBError(
                f"{lock} stayed locked for {PATIENCE_SECONDS} s, so nothing was changed. Try again."
            )
        _remove_if_dead(lock)
        time.sleep(random.uniform(0, pause))
        pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
    try:
        yield
    finally:
        # If this process stalled and was taken for dead, the lock is now another's.
        with suppress(FileNotFoundError):
            if lock.read_bytes() == stamp:
                lock.unlink()


def _take(lock: Path) -> bytes | None:
    stamp = b"%d" % (time.time_ns() // 1_000_000)
    try:
        with lock.open("xb") as file:
            file.write(stamp)
    except FileExistsError:
        return None
    except OSError as error:
        raise LLKBError(f"Cannot create {lock}: {error.strerror}.") from error
    return stamp


def _remove_if_dead(lock: Path) -> None:
    with suppress(FileNotFoundError), lock.open() as file:
        # Of several that find it dead, a later one must not remove the first one's new lock.
        fcntl.flock(file, fcntl.LOCK_EX)
        found = os.fstat(file.fileno())
        if time.time() - found.st_mtime > DEAD_AFTER_SECONDS and os.path.samestat(
            found, lock.stat()
        ):
            lock.unlink()

"""`hardwon serve` on SQLite. Its database and queue are files, so they die with all of it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from bench.faults.processes import family, kill
from hardwon.server.probe import is_answering
from tests.fixtures.server import HARDWON, Server
from tests.fixtures.worker import wait_until

EVERYTHING = "everything, and the queue's file"


class Embedded:
    victims = ("web", "worker", "web", EVERYTHING)

    def __init__(self, folder: Path, disk: Path) -> None:
        self.data = disk / "data"
        self.server = Server(folder, HARDWON, {"HARDWON_DATA": str(self.data)})

    def connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self.data / "hardwon.db", timeout=30, isolation_level=None)

    def processes(self, victim: str) -> list[psutil.Process]:
        if victim == EVERYTHING:
            return list(self.server.processes())
        return wait_until(lambda: self._children(victim))  # type: ignore[no-any-return]

    def kill(self, victim: str) -> None:
        kill(self.processes(victim))

    def revive(self, victim: str) -> None:
        """`serve` starts its own children again."""
        if victim == EVERYTHING:
            for file in self.data.glob("queue.db*"):
                file.unlink()
            with (self.server.folder / "earlier.log").open("a") as earlier:
                earlier.write(self.server.log)
            self.server.start()
        wait_until(lambda: is_answering("127.0.0.1", self.server.port, patience=5), timeout=120)

    def _children(self, role: str) -> list[psutil.Process]:
        found = []
        for child in psutil.Process(self.server.process.pid).children():
            with suppress(psutil.Error):
                found += family(child) if role in child.cmdline() else []
        return found


@contextmanager
def running_embedded(folder: Path, disk: Path) -> Iterator[Embedded]:
    """Its log is in `folder`, and its data on `disk`."""
    embedded = Embedded(folder, disk)
    with embedded.server.cleanup:
        embedded.server.manage("migrate")
        embedded.server.start()
        yield embedded

"""Events that wait for the server, a private file each. Any number of hooks may share them."""

import hashlib
import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self

import platformdirs

from hardwon.cli.basics import Json
from hardwon.cli.connection import Connection

# For those that wait, and again for those set aside. The oldest go first.
MAX_EVENTS = 200
# No hook lives this long, so whoever claimed the event was killed.
CLAIM_SECONDS = 60

WAITING, CLAIMED, REFUSED = ".json", ".claimed", ".refused"


class Spool:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def of(cls, connection: Connection) -> Self:
        """One for each server and project, so that no event goes to another."""
        name = hashlib.sha256(f"{connection.url} {connection.project}".encode()).hexdigest()[:16]
        return cls(platformdirs.user_state_path("hardwon") / "spool" / name)

    def add(self, event: Json, state: str = WAITING) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Claimed while it is written, so that nobody reads half of it.
        path = self.folder / f"{time.time_ns()}-{os.urandom(4).hex()}{CLAIMED}"
        path.touch(mode=0o600)
        path.write_text(json.dumps(event))
        self.release(path, state)

    def claim_each(self) -> Iterator[Path]:
        """Oldest first. The caller deletes or releases each."""
        for path in self.files(CLAIMED):
            with suppress(FileNotFoundError):
                if time.time() - path.stat().st_mtime > CLAIM_SECONDS:
                    self.release(path)
        for path in self.files(WAITING):
            try:
                os.utime(path)
                claimed = path.rename(path.with_suffix(CLAIMED))
            except FileNotFoundError:  # Another hook was quicker.
                continue
            yield claimed

    def release(self, claimed: Path, state: str = WAITING) -> None:
        claimed.replace(claimed.with_suffix(state))
        for path in self.files(state)[:-MAX_EVENTS]:
            path.unlink(missing_ok=True)

    def files(self, state: str) -> list[Path]:
        return sorted(self.folder.glob(f"*{state}"))

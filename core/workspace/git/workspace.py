"""A clone, read like a folder."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from core.workspace.folder import FolderWorkspace, Listing, WorkspaceError
from core.workspace.git.clone import Clone


@dataclass(frozen=True)
class GitWorkspace(FolderWorkspace):
    """Stamps come from contents, so that every host's clone gives the index the same ones."""

    clone: Clone
    since: float  # A read fetches first, unless that was done after this time.

    def locate(self, path: str) -> Path:
        self.clone.catch_up(self.since)
        return super().locate(path)

    def write(self, path: str, content: bytes | None) -> None:
        raise WorkspaceError(f"Cannot write {path}: a git workspace changes only by commits.")

    def markdown_files(self, folder: str) -> Iterator[Listing]:
        for path, stamp in super().markdown_files(folder):
            yield Listing(path, _digest(self.root, path, stamp))

    def stamp(self, path: str) -> str:
        return _digest(self.root, path, super().stamp(path))


@lru_cache(maxsize=50_000)
def _digest(root: Path, path: str, local_stamp: str) -> str:
    try:
        content = FolderWorkspace(root).read(path)
    except WorkspaceError:
        return "unreadable"
    return "" if content is None else hashlib.sha256(content).hexdigest()[:32]

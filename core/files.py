import glob
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO


def replace_file(file: Path, content: bytes, *, private: bool = False) -> None:
    with replacing(file, private=private) as stream:
        stream.write(content)


@contextmanager
def replacing(file: Path, *, private: bool = False) -> Iterator[IO[bytes]]:
    """Write a file in one step, so that no reader and no crash ever leaves half of it.

    The file keeps its mode, unless it is `private`: then only its owner can ever read it.
    """
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f"{_draft_prefix(file)}{os.urandom(4).hex()}")
    try:
        draft.touch(mode=0o600 if private else 0o666, exist_ok=False)
        with draft.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if not private:
            with suppress(FileNotFoundError):
                shutil.copymode(file, draft)
        draft.replace(file)
        _sync_folder(file.parent)
    finally:
        with suppress(OSError):
            draft.unlink()


def remove_drafts(file: Path) -> None:
    """Remove what killed writers left. Only for a caller that is the file's one writer."""
    for draft in file.parent.glob(f"{glob.escape(_draft_prefix(file))}*"):
        draft.unlink(missing_ok=True)


def _sync_folder(folder: Path) -> None:
    """Makes a rename outlast a power cut, where the system can: Windows cannot open a folder."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _draft_prefix(file: Path) -> str:
    return f".{file.name}.hardwon-"

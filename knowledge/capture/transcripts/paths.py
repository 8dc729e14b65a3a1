"""File paths as a teammate would write them: from the project's folder, with forward slashes."""

import re
from collections import Counter

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


def relative_path(path: str, folder: str) -> str:
    path = _with_slashes(path)
    prefix = _with_slashes(folder).rstrip("/") + "/"
    # macOS and Windows ignore case, and their transcripts spell one folder both ways.
    if folder and f"{path[: len(prefix)]}/".lower().startswith(prefix.lower()):
        return path[len(prefix) :]
    return path


def infer_folder(paths: list[str]) -> str:
    """The working folder, from files that were named both in full and relative to it."""
    distinct = list(dict.fromkeys(map(_with_slashes, paths)))
    relative = {path.rpartition("/")[2]: path for path in distinct if not _ABSOLUTE.match(path)}
    votes: Counter[str] = Counter()
    for path in filter(_ABSOLUTE.match, distinct):
        tail = relative.get(path.rpartition("/")[2])
        if tail and path.endswith(f"/{tail}"):
            votes[path.removesuffix(tail)] += 1
    return votes.most_common(1)[0][0] if votes else ""


def _with_slashes(path: str) -> str:
    return path.strip().replace("\\", "/").removeprefix("./")

"""Recovering an edit that a transcript shows only as a numbered listing of the lines around it."""

import re

from knowledge.capture.transcripts import diffs

# Claude Code lists this many unchanged lines on each side of an edit.
CONTEXT_LINES = 4
MAX_LINES = 2000

_ROW = re.compile(r"\n *+(\d{1,9})(?:→|\t|(?![^\n]))(.*)")


class Listings:
    """The lines of each file that the agent last saw."""

    def __init__(self) -> None:
        self._files: dict[str, tuple[int, list[str]]] = {}

    def shown(self, path: str, listing: str) -> None:
        first, lines = _numbered(listing)
        self._files[_name(path)] = (first, lines[:MAX_LINES])

    def edited(self, path: str, listing: str) -> str:
        """The diff from the lines last seen; failing that, the new lines as plain context."""
        first, new = _numbered(listing)
        seen_from, seen = self._files.pop(_name(path), (1, []))
        if not new:
            return ""
        start = first - seen_from
        end = _end_of_edit(seen, new, start, at_top=first == 1)
        if end is None:
            return diffs.hunk(first, first, [f" {line}" for line in new])
        self._files[_name(path)] = (seen_from, (seen[:start] + new + seen[end:])[:MAX_LINES])
        return diffs.replacement("\n".join(seen[start:end]) + "\n", "\n".join(new) + "\n", first)


def _end_of_edit(seen: list[str], new: list[str], start: int, *, at_top: bool) -> int | None:
    """Where the listing ends among the old lines, if both its ends can be placed for certain."""
    if start < 0 or not (at_top or seen[start : start + CONTEXT_LINES] == new[:CONTEXT_LINES]):
        return None
    tail = new[-CONTEXT_LINES:]
    ends = [at + len(tail) for at in range(start, len(seen)) if seen[at : at + len(tail)] == tail]
    return ends[0] if len(ends) == 1 else None


def _numbered(listing: str) -> tuple[int, list[str]]:
    rows = _ROW.findall(f"\n{listing}")
    if not rows or int(rows[-1][0]) - int(rows[0][0]) != len(rows) - 1:
        return 1, []
    return int(rows[0][0]), [text.rstrip() for _, text in rows]


def _name(path: str) -> str:
    # A read names its file from the working folder and an edit in full.
    return path.replace("\\", "/").rpartition("/")[2]

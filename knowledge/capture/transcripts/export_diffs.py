"""The numbered listings in which an export shows an edit."""

import re
from dataclasses import dataclass

from knowledge.capture.transcripts import diffs

_ROW = re.compile(r" *+(\d{1,9})(?: ([ +-])(.*))?")
_FOLDED = ("… +", "...")


@dataclass
class _Row:
    number: int
    sign: str
    pieces: list[str]


def shown_diff(lines: list[str], margin: int) -> str:
    """The diff in a result: a line of summary, then the rows, from column `margin`."""
    if lines and lines[0].lstrip().startswith("Wrote"):
        return diffs.new_file(_written(lines[1:], margin))
    # Older versions put two spaces between the sign and the code, and word the summary this way.
    padding = 2 if lines and lines[0].lstrip().startswith(("Updated", "User rejected")) else 0
    return "\n".join(_hunk(rows, padding) for rows in _hunks(lines[1:]))


def _written(lines: list[str], margin: int) -> str:
    shown = [line[margin:].rstrip() for line in lines if not line.lstrip().startswith("… +")]
    first_number = re.match(r" *1(?: |$)", shown[0]) if shown else None
    return "\n".join(line[first_number.end() if first_number else 0 :] for line in shown)


def _hunks(lines: list[str]) -> list[list[_Row]]:
    lines = [line.rstrip() for line in lines]
    edge = max(map(len, lines), default=0)
    hunks: list[list[_Row]] = [[]]
    gutter, previous = 0, ""
    for line in lines:
        rows, row = hunks[-1], _ROW.fullmatch(line)
        if row and (not rows or row.end(1) <= gutter + 1):
            rows.append(_Row(int(row[1]), row[2] or " ", [row[3] or ""]))
            gutter = row.end(1)
        elif line[: gutter + 3].lstrip().startswith(_FOLDED):
            hunks.append([])
        elif rows and line[: gutter + 1].isspace():
            # A wrapped row goes on under its code. One that reached the edge broke inside a word.
            rest = line[gutter + 2 :]
            is_broken = len(previous) == edge and not rest.startswith("  ")
            rows[-1].pieces.append(rest if is_broken else f" {rest.lstrip()}")
        previous = line
    return [rows for rows in hunks if rows]


def _hunk(rows: list[_Row], padding: int) -> str:
    texts = ["".join(row.pieces) for row in rows]
    if any(text[:padding].strip() for text in texts):
        padding = 0
    signed = [row.sign + text[padding:] for row, text in zip(rows, texts, strict=True)]
    return diffs.hunk(rows[0].number, rows[0].number, signed)

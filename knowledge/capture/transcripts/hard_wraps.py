"""Undoing the line breaks that a terminal put into an export."""

import heapq
import re

MIN_WIDTH = 60
# Wrapping leaves several lines close to the edge; one long line proves nothing.
MIN_FULL_LINES = 3
NEAR_EDGE = 4

_OWN_LINE = re.compile(r"\s*(?:[-*•|│┌├└╭╰…⎿#]|\d+[.)] |\d+ [ +-]|$)")


def terminal_width(lines: list[str]) -> int | None:
    widths = (len(line.rstrip()) for line in lines if "──" not in line and "│" not in line)
    longest = heapq.nlargest(MIN_FULL_LINES, widths)
    if len(longest) < MIN_FULL_LINES or longest[-1] < max(longest[0] - NEAR_EDGE, MIN_WIDTH):
        return None
    return longest[0]


def unwrap(lines: list[str], *, margin: int, width: int | None) -> str:
    """The text right of `margin`, with a line rejoined if its first word could not have fitted."""
    pieces: list[str] = []
    previous = ""
    for line in lines:
        text = line[margin:].rstrip() if not pieces or line[:margin].isspace() else line.strip()
        joint = _joint(previous, text, width) if width else "\n"
        pieces += [joint, text if joint == "\n" else text.lstrip()]
        previous = line
    return "".join(pieces[1:])


def _joint(previous: str, text: str, width: int) -> str:
    used = len(previous.rstrip())
    if _OWN_LINE.match(text) or text.startswith("  ") or used < width // 2:
        return "\n"
    word = text.split(maxsplit=1)[0]
    if used + 1 + len(word) <= width:
        return "\n"
    # Only a word longer than a whole line is broken in the middle.
    last_word = previous.rsplit(maxsplit=1)[-1]
    is_broken = used == width and text[0] != " " and len(last_word + word) > width // 2
    return "" if is_broken else " "

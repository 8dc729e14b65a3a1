"""Undoing the line breaks that a terminal put into an export."""

import heapq
import re
from itertools import pairwise

MIN_WIDTH = 50
# Wrapping leaves several lines close to the edge; one long line proves nothing.
MIN_FULL_LINES = 3
NEAR_EDGE = 4
# Prompts and command output are wrapped this much short of the edge.
INSET = 5

_OWN_LINE = re.compile(r"\s*+(?:[-*•] |[|│┌├└╭╰…⎿#]|\d++[.)] |\d++ [ +-]|$)")


def terminal_width(lines: list[str]) -> int | None:
    widths = (len(line.rstrip()) for line in lines if "──" not in line and "│" not in line)
    # A few lines, such as those with wide characters or links, run past the edge.
    longest = heapq.nlargest(MIN_FULL_LINES + len(lines) // 100, widths)
    for width, third in zip(longest, longest[MIN_FULL_LINES - 1 :], strict=False):
        if third >= max(width - NEAR_EDGE, MIN_WIDTH):
            return width
    return None


def unwrap(
    lines: list[str], *, margin: int, width: int | None, first_margin: int | None = None
) -> str:
    """The text right of `margin`, with a line rejoined if its first word could not have fitted."""
    if not lines:
        return ""
    pieces = [lines[0][first_margin or margin :].rstrip()]
    for previous, line in pairwise(lines):
        text = line[margin:].rstrip() if line[:margin].isspace() else line.strip()
        joint = _joint(previous.rstrip(), text, width) if width else "\n"
        pieces += [joint, text if joint == "\n" else text.lstrip()]
    return "".join(pieces)


def _joint(previous: str, text: str, width: int) -> str:
    used = len(previous)
    if used < width * 2 // 3 or used > width or _OWN_LINE.match(text) or text.startswith("  "):
        return "\n"
    last_word, word = previous.rsplit(maxsplit=1)[-1], text.split(maxsplit=1)[0]
    # Only a word too long for a line is broken in the middle.
    if used in (width, width - INSET) and text[0] != " " and len(last_word + word) > width // 2:
        return ""
    is_list_of_paths = last_word == previous.lstrip() and word == text.lstrip()
    return "\n" if used + 1 + len(word) <= width or is_list_of_paths else " "

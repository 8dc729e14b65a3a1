"""Markdown code fences, inside which nothing is a label or a heading."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FENCE = re.compile(r"^ {0,3}(`{3,}+|~{3,}+)([^`\n]*+)$", re.MULTILINE)


class Fence(NamedTuple):
    start: int
    end: int
    language: str
    body: str


def fences(text: str) -> Iterator[Fence]:
    """Every closed fence. One left open hides nothing, as people often forget to close them."""
    opening = None
    for mark in _FENCE.finditer(text):
        if opening is None:
            opening = mark
        elif mark[1].startswith(opening[1]) and not mark[2].strip():
            body = text[opening.end() + 1 : mark.start()].removesuffix("\n")
            yield Fence(opening.start(), mark.end(), opening[2].strip(), body)
            opening = None


def outside_fences(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    position = 0
    for fence in fences(text):
        yield from pattern.finditer(text, position, fence.start)
        position = fence.end
    yield from pattern.finditer(text, position)


def sections(marks: list[re.Match[str]], text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each mark with the text between it and the next."""
    ends = [mark.start() for mark in marks[1:]] + [len(text)]
    for mark, end in zip(marks, ends, strict=False):
        yield mark, text[mark.end() : end]

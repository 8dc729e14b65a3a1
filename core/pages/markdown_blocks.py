"""Lays out GitHub's Markdown the way that the `markdown` package expects it.

The package follows the original rules: four spaces for each level of a list, a blank line before
every list and table, and code fences only at the margin. Real docs keep to none of them.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

MAX_DEPTH = 12
QUOTE = 0  # In a stack of containers; any other number is the width of a list item's marker.

_QUOTE = re.compile(r" {0,3}> ?")
_ITEM = re.compile(r" {0,3}(?:[-*+]|(\d{1,9})[.)])(?: {1,4}(?=\S)| |$)")
_FENCE = re.compile(r"( {0,3})(`{3,}+(?!.*`)|~{3,}) *([\w+#-]*)")
_RULE = re.compile(r" {0,3}([-*_]) *+(?>\1 *+){2,}+$")
_HEADING = re.compile(r" {0,3}#{1,6}[ \xa0]")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[ |:-]++$")


class TooDeep(Exception):
    pass


@dataclass
class _Fence:
    indent: int
    marks: str
    language: str
    prefix: str
    lines: list[str] = field(default_factory=list)


class Layout:
    """`store_code` takes a fence's code and language, and gives the line that stands for it."""

    def __init__(self, store_code: Callable[[str, str], str]) -> None:
        self.store_code = store_code
        self.lines: list[str] = []
        self.containers: list[int] = []
        self.fence: _Fence | None = None
        self.in_paragraph = False

    def rewrite(self, lines: list[str]) -> list[str]:
        for line in lines:
            self._take(line)
        self._close_fence()
        return [*self.lines, "", ""]

    def _take(self, line: str) -> None:
        spaced = line.expandtabs(4)
        depth, rest = self._inside_containers(spaced)
        if self.fence and depth == len(self.containers):
            margin = len(spaced) - len(rest)
            self._take_code(self.fence, rest if "\t" in line[:margin] else line[margin:])
            return
        self._close_fence()
        if not rest.strip():
            del self.containers[depth:]
            self._end_block()
        elif self.in_paragraph and not self._interrupts(rest, depth):
            self._continue_paragraph(rest.lstrip())
        else:
            self._start_block(rest, depth)

    def _inside_containers(self, line: str) -> tuple[int, str]:
        """How many of the open quotes and items the line stays in, and what follows them."""
        for depth, width in enumerate(self.containers):
            if width == QUOTE and (quote := _QUOTE.match(line)):
                line = line[quote.end() :]
            elif width != QUOTE and not line[:width].strip():
                line = line[width:]
            else:
                return depth, line
        return len(self.containers), line

    def _interrupts(self, text: str, depth: int) -> bool:
        stays = depth == len(self.containers)
        if _RULE.match(text):
            return not (stays and set(text.strip()) == {"-"})  # That underlines a heading.
        if item := _ITEM.match(text):
            # A wrapped sentence may start with a number, such as "2024. It was".
            return not stays or item[1] in (None, "1")
        return any(start.match(text) for start in (_QUOTE, _FENCE, _HEADING))

    def _continue_paragraph(self, text: str) -> None:
        if _TABLE_RULE.match(text) and self.lines[-1].lstrip(" >").startswith("|"):
            self.lines.insert(-1, self._prefix().rstrip())
        self.lines.append(self._prefix() + text)

    def _start_block(self, text: str, depth: int) -> None:
        del self.containers[depth:]
        if self.in_paragraph or not text.startswith("    "):
            self._end_block()
        prefix, text = self._open_containers(text)
        if fence := _FENCE.match(text):
            self.fence = _Fence(len(fence[1]), fence[2], fence[3].lower(), prefix)
        elif _RULE.match(text):
            self.lines.append(f"{prefix}___")
        elif text.startswith("    "):
            self.lines.append(prefix + text)
        elif marks := _HEADING.match(text):
            self.lines.append(f"{prefix}{marks[0].strip()} {text[marks.end() :]}")
            self.in_paragraph = False
        else:
            self.lines.append(prefix + text.lstrip())
            self.in_paragraph = True

    def _open_containers(self, text: str) -> tuple[str, str]:
        prefix = self._prefix()
        while not _RULE.match(text) and (marker := _QUOTE.match(text) or _ITEM.match(text)):
            if marker.re is _QUOTE:
                self.containers.append(QUOTE)
                prefix += "> "
            else:
                self.containers.append(max(marker.end(), 2))
                prefix += f"{marker[1]}. " if marker[1] else "- "
            text = text[marker.end() :]
            if len(self.containers) > MAX_DEPTH:
                raise TooDeep
        return prefix, text

    def _take_code(self, fence: _Fence, line: str) -> None:
        marks = line.strip()
        indent = len(line) - len(line.lstrip(" "))
        if marks.startswith(fence.marks) and not marks.strip(fence.marks[0]) and indent < 4:
            self._close_fence()
        else:
            fence.lines.append(line[min(indent, fence.indent) :])

    def _close_fence(self) -> None:
        if fence := self.fence:
            self.lines.append(
                fence.prefix + self.store_code("\n".join(fence.lines), fence.language)
            )
            self.fence = None

    def _end_block(self) -> None:
        self.lines.append(self._prefix().rstrip())
        self.in_paragraph = False

    def _prefix(self) -> str:
        return "".join("> " if width == QUOTE else "    " for width in self.containers)

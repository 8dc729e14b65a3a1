"""Cuts an artifact's Markdown into paragraphs, list items and table rows, under their headings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from core.text import one_line

_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "lheading"])
_TAG_LINE = re.compile(r"^[ \t]*</?[a-z_]+>[ \t]*$", re.MULTILINE)
_LABEL = re.compile(r"\*\*([^*\n]{1,160}?)(?::\*\*|\*\*:)\s*")
# Labelled lines often follow each other with no blank line, which makes them one paragraph.
_LABELLED_LINE = re.compile(r"\n(?=\*\*[^*\n]{1,60}(?::\*\*|\*\*:))")
_LISTS = ("bullet_list", "ordered_list")
_MAX_INLINE_CODE = 100


@dataclass
class Block:
    line: int
    text: str  # On one line. A list item includes what is nested in it.
    is_item: bool = False
    cells: dict[str, str] = field(default_factory=dict)  # Of a table row, by lower-case header.

    @property
    def label(self) -> str:
        """The `Fix` of `**Fix:** text`."""
        return match[1] if (match := _LABEL.match(self.text)) else ""

    @property
    def body(self) -> str:
        return self.text[match.end() :] if (match := _LABEL.match(self.text)) else self.text

    def cell(self, header: str) -> str:
        return next((text for name, text in self.cells.items() if re.search(header, name)), "")


@dataclass
class Part:
    """What stands between one heading and the next."""

    line: int
    headings: tuple[str, ...]  # Outermost first, without the document's title.
    blocks: list[Block] = field(default_factory=list)

    @property
    def heading(self) -> str:
        return self.headings[-1] if self.headings else ""

    def is_under(self, pattern: str) -> bool:
        return any(re.search(pattern, heading, re.IGNORECASE) for heading in self.headings)


def read_parts(text: str) -> list[Part]:
    parts = [Part(1, ())]
    trail: dict[int, str] = {}
    for node in SyntaxTreeNode(_PARSER.parse(_TAG_LINE.sub("", text))).children:
        blocks = parts[-1].blocks
        if node.type == "heading":
            level = int(node.tag[1])
            trail = {depth: name for depth, name in trail.items() if depth < level}
            trail |= {level: _text(node)} if level > 1 else {}
            parts.append(Part(_line(node), tuple(trail.values())))
        elif node.type == "fence" and blocks:
            blocks[-1].text = _joined([blocks[-1].text, _text(node)])
        else:
            blocks += _blocks(node)
    return parts


def with_lists_folded(blocks: Sequence[Block]) -> list[Block]:
    """A paragraph that ends in a colon takes in the plain items that it introduces."""
    groups: list[list[Block]] = []
    for block in blocks:
        opening = groups[-1][0] if groups else None
        is_open = opening and opening.text.rstrip("*").endswith(":") and not opening.is_item
        if is_open and block.is_item and not block.label:
            groups[-1].append(block)
        else:
            groups.append([block])
    return [
        Block(first.line, f"{first.text} {_listed([each.text for each in rest])}")
        if rest
        else first
        for first, *rest in groups
    ]


def _blocks(node: SyntaxTreeNode) -> Iterator[Block]:
    if node.type in _LISTS:
        yield from (Block(_line(item), _text(item), is_item=True) for item in node.children)
    elif node.type == "table":
        header, *rows = [row for group in node.children for row in group.children]
        names = [_text(cell).lower() for cell in header.children]
        for row in rows:
            cells = [_text(cell) for cell in row.children]
            yield Block(_line(row), " | ".join(cells), cells=dict(zip(names, cells, strict=False)))
    elif node.type == "paragraph":
        line = _line(node)
        for piece in _LABELLED_LINE.split(node.children[0].content):
            yield Block(line, one_line(piece))
            line += piece.count("\n") + 1
    elif node.type == "blockquote":
        yield Block(_line(node), _text(node))


def _text(node: SyntaxTreeNode) -> str:
    if node.type == "inline":
        return one_line(node.content)
    if node.type == "fence":
        code = one_line(node.content)
        is_phrase = node.content.count("\n") == 1 and len(code) <= _MAX_INLINE_CODE
        return f"`{code}`." if code and is_phrase and "`" not in code else ""
    texts = [_text(child) for child in node.children]
    return _listed(texts) if node.type in _LISTS else _joined(texts)


def _listed(items: Sequence[str]) -> str:
    return "; ".join(item.rstrip(".;") for item in items) + "."


def _joined(texts: Sequence[str]) -> str:
    *others, last = [text for text in texts if text] or [""]
    closed = (text if text.rstrip("*")[-1:] in ".:!?。" else f"{text}." for text in others)
    return " ".join([*closed, last])


def _line(node: SyntaxTreeNode) -> int:
    return node.map[0] + 1 if node.map else 1

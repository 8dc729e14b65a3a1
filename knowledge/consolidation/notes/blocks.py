"""A record's body as paragraphs, list items and table rows. Fenced code is left out."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from knowledge.consolidation.notes.records import Record

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")


@dataclass(frozen=True)
class Block:
    text: str  # Of an item, with the items under it.
    record: Record  # Just its own lines.
    is_item: bool = False
    cells: dict[str, str] = field(default_factory=dict)  # Of a row, by lower-case column.


def read_blocks(record: Record) -> Iterator[Block]:
    lines = record.body.split("\n")

    def place(node: SyntaxTreeNode) -> Record:
        start, end = node.map or (0, 0)
        return Record(record.trail, 0, record.body_line + start, "\n".join(lines[start:end]))

    for node in SyntaxTreeNode(_MARKDOWN.parse(record.body)).children:
        if node.type == "table":
            header, *rows = (row for row in node.walk() if row.type == "tr")
            columns = [cell.lower().strip("* ") for cell in _texts(header)]
            for row in rows:
                yield Block("", place(row), cells=dict(zip(columns, _texts(row), strict=False)))
        elif node.type.endswith("_list"):
            for item in node.children:
                yield Block(_joined(_texts(item)), place(item), is_item=True)
        elif text := _joined(_texts(node)):
            yield Block(text, place(node))


def _texts(node: SyntaxTreeNode) -> list[str]:
    return [" ".join(each.content.split()) for each in node.walk() if each.type == "inline"]


def _joined(texts: list[str]) -> str:
    ended = [
        text if text.rstrip("*").endswith((*".:;!?。",)) else f"{text};" for text in texts[:-1]
    ]
    return " ".join([*ended, *texts[-1:]])

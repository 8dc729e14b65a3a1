"""Reads a list, table or run of paragraphs that records decisions."""

import re

from knowledge.consolidation.extraction.blocks import Block, Part
from knowledge.consolidation.extraction.candidates import Collector
from knowledge.consolidation.extraction.wording import cleaned

CHOICE = r"decision|choice|chosen|what"
REASON = r"why|reason|rationale"
_NUMBERED = re.compile(r"(?:D-?\d+\w?|Decision \d+|\d+)[:.] ")
_MIN_STATEMENT_WORDS = 4


def read_decisions(part: Part, collector: Collector, worth: float) -> None:
    blocks = _with_reasons(part.blocks)
    is_one = _NUMBERED.match(part.heading) and len(part.headings) > 1
    if is_one and blocks and not blocks[0].is_item and not blocks[0].cells:
        first = blocks.pop(0)
        collector.decision(part.line, f"{part.heading}: {first.body}", worth)
    has_items = any(block.is_item for block in blocks)
    for block in blocks:
        if block.cells:
            _read_row(block, collector, worth)
        elif block.label and len(cleaned(f"{block.label}: ").split()) >= _MIN_STATEMENT_WORDS:
            if block.body:
                collector.decision(
                    block.line, block.text, worth, choice=block.label, reason=block.body
                )
        elif block.body and (block.is_item or not block.text.endswith(":")):
            is_aside = has_items and not block.is_item and not block.text.startswith("**")
            collector.decision(block.line, block.text, worth - 30 * is_aside)


def _read_row(row: Block, collector: Collector, worth: float) -> None:
    said = [
        text
        for header, text in row.cells.items()
        if text and not re.search(rf"{REASON}|^(?:#|id|source|date|status)$", header)
    ]
    worth -= 0 if row.cell(CHOICE) else 30
    collector.decision(
        row.line, row.text, worth, choice=": ".join(said[:2]), reason=row.cell(REASON)
    )


def _with_reasons(blocks: list[Block]) -> list[Block]:
    """A reason on a line of its own joins the decision above it."""
    joined: list[Block] = []
    for block in blocks:
        if joined and re.fullmatch(REASON, block.label, re.IGNORECASE):
            last = joined.pop()
            block = Block(last.line, f"{last.text} Why: {block.body}", last.is_item)
        joined.append(block)
    return joined

"""Reads a list, table or run of paragraphs that records decisions."""

import re

from knowledge.consolidation.extraction.blocks import Block, Part
from knowledge.consolidation.extraction.candidates import Collector
from knowledge.consolidation.extraction.topics import Topic, is_aspect, topics
from knowledge.consolidation.extraction.wording import cleaned, is_reason, split_reason
from knowledge.subsystems.entries import Entry, Section

CHOICE = r"decision|choice|chosen|what"
REASON = r"why|reason|rationale"
_VISUAL = re.compile(
    r"\b(?:visuals?|density|spacing|colou?rs|typography|look and feel|styling|animations?)\b", re.I
)
_EFFECT = re.compile(r"(?:ensures|prevents|avoids|allows|enables|keeps|reduces|because) ", re.I)
_MIN_STATEMENT_WORDS = 4
_MAX_POINT = 110  # A longer bullet has a subject of its own.
_POINTS_PER_ROW = 4


def read_decisions(part: Part, collector: Collector, worth: float) -> None:
    for topic in topics(part):
        plain = [block for block in topic.blocks if not is_aspect(block)]
        is_one = topic.title and not any(block.cells or block.label for block in plain)
        if is_one and (topic.is_statement or (topic.blocks and not plain)):
            _read_statement(topic, plain, collector, worth)
        elif is_one and plain == topic.blocks and _are_points(plain):
            _read_points(topic, collector, worth)
        elif is_one and len(topic.blocks) == 1 and not plain[0].is_item:
            _read_paragraph(topic, collector, worth)
        else:
            _read_each(_with_reasons(topic.blocks), collector, worth)


def _read_statement(topic: Topic, plain: list[Block], collector: Collector, worth: float) -> None:
    """The lead-in is the decision, and the best of what follows it is the reason."""
    choice = topic.title
    if stated := topic.aspect(CHOICE):
        choice = f"{cleaned(choice)}: {stated}"
    best = sorted((block.text for block in plain), key=lambda text: not is_reason(text))[:2]
    reason = topic.aspect(f"{REASON}|reasoning", "issue|problem", "benefits?", "context")
    reason = reason or ". ".join(text.rstrip(".") for text in best)
    collector.decision(topic.line, topic.passage, worth, choice=choice, reason=reason)


def _read_paragraph(topic: Topic, collector: Collector, worth: float) -> None:
    title, text = cleaned(topic.title), topic.blocks[0].text
    if len(title.split()) >= _MIN_STATEMENT_WORDS:
        collector.decision(topic.line, topic.passage, worth, choice=title, reason=text)
    else:
        collector.decision(topic.line, topic.passage, worth, choice=f"{title}: {cleaned(text)}")


def _are_points(blocks: list[Block]) -> bool:
    """Short bullets that lean on their topic, and do not each give a reason."""
    is_short = all(block.is_item and len(block.text) <= _MAX_POINT for block in blocks)
    reasoned = sum(bool(split_reason(block.text.split(" (")[0])[1]) for block in blocks)
    return len(blocks) > 1 and is_short and reasoned * 2 <= len(blocks)


def _read_points(topic: Topic, collector: Collector, worth: float) -> None:
    points = [cleaned(block.text).rstrip(".") for block in topic.blocks]
    reason = "; ".join(filter(_EFFECT.match, points))
    points = [point for point in points if not _EFFECT.match(point)]
    for start in range(0, len(points), _POINTS_PER_ROW):
        text = f"{cleaned(topic.title)}: {'; '.join(points[start : start + _POINTS_PER_ROW])}"
        if _VISUAL.search(topic.title):
            entry = Entry(section=Section.DESIGN, text=text)
        else:
            source = collector.artifact.source
            entry = Entry(section=Section.DECISIONS, text=text, rationale=reason, source=source)
        collector.add(topic.line, topic.passage, worth, entry)


def _read_each(blocks: list[Block], collector: Collector, worth: float) -> None:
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
    """A reason on a line of its own joins the decision above it. Its other aspects go."""
    joined: list[Block] = []
    for block in blocks:
        if joined and re.fullmatch(REASON, block.label, re.IGNORECASE):
            last = joined.pop()
            joined.append(Block(last.line, f"{last.text} Why: {block.body}", last.is_item))
        elif not is_aspect(block) or re.fullmatch(CHOICE, block.label, re.IGNORECASE):
            joined.append(block)
    return joined

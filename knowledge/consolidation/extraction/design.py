"""A DESIGN.md or UI-SPEC.md as a short Design section: the values and rules that a next screen needs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from itertools import chain, groupby, zip_longest

from knowledge.consolidation.contract import Artifact, Finding
from knowledge.consolidation.notes.blocks import Block, read_blocks
from knowledge.consolidation.notes.pitfalls import opening, tidied
from knowledge.consolidation.notes.records import Record, found_in, read_records
from knowledge.subsystems.entries import Entry, Section

SHARE = 0.08
MIN_CHARS = 600  # A short file is already compact.
_FIRST_TABLES = 3  # Spacing, type and colour.
_LIST_CHARS = 220
_SENTENCE_CHARS = 240

_BOILERPLATE = (
    r"(\d+\W+)?(registry|checker|sign-?off|sources?|references|open questions|out of scope)"
)
_TOKENS = re.compile(r"token|colou?r|palette|spacing|typograph|type scale|radi|shadow|motion", re.I)
_COLOUR = re.compile(r"#[0-9a-f]{3,8}\b|\b(?:rgba?|hsla?|oklch)\(", re.I)
_MEASURE = re.compile(r"\d ?(?:px|r?em|ms|pt|dp)\b")
_NOTHING = re.compile(r"\W*(none|n/a|no new|not (applicable|used)|unchanged)\b|\W*$", re.I)
_COMMENT_COLUMNS = re.compile(r"usage|use\b|source|note|where|purpose|rationale|description")
_KEY_COPY = re.compile(r"cta|primary|empty|error|destructive|confirm", re.I)
_LABEL = re.compile(r"\*\*([^*]{1,40}?):?\*\*:?")


class _Topic(Enum):
    """In the order that they take turns at the budget."""

    TOKENS = auto()
    COLOURS = auto()
    BEHAVIOUR = auto()
    STATES = auto()
    COPY = auto()
    OTHER = auto()


_TOPICS = {
    "cop(y|ywriting)": _Topic.COPY,
    "states?": _Topic.STATES,
    "interactions?|behaviou?rs?|flows?|accessibility|responsive|direction": _Topic.BEHAVIOUR,
}


def read_design(artifact: Artifact) -> list[Finding]:
    queues: defaultdict[_Topic, list[tuple[int, str, Record]]] = defaultdict(list)
    for record in read_records(artifact.text)[1]:
        if record.level > 1 and not record.is_under(_BOILERPLATE):
            for rank, (topic, text, place) in enumerate(_candidates(record)):
                queues[topic].append((rank, text, place))
    # Every heading gets its first say before any gets a second, and token tables go before all.
    tokens, *others = (sorted(queues[topic], key=lambda each: each[0]) for topic in _Topic)
    *main, rest = others
    turns = chain(tokens[:_FIRST_TABLES], *zip_longest(*main, tokens[_FIRST_TABLES:]))
    room = max(MIN_CHARS, SHARE * len(artifact.text))
    kept: dict[str, Record] = {}
    for _, text, place in filter(None, chain(turns, rest)):
        if len(text) <= room and text not in kept:
            kept[text] = place
            room -= len(text)
    return [
        found_in(artifact, place, Entry(section=Section.DESIGN, text=text), *place.trail[1:])
        for text, place in sorted(kept.items(), key=lambda each: each[1].line)
    ]


def _candidates(record: Record) -> Iterator[tuple[_Topic, str, Record]]:
    name = _name(record.heading)
    topic = _topic(" ".join(record.trail[1:] or record.trail))
    is_tokens = bool(_TOKENS.search(" ".join(record.trail[1:] or record.trail)))
    label = ""
    for is_table, blocks in groupby(read_blocks(record), lambda block: bool(block.cells)):
        if is_table:
            rows = list(blocks)
            own = (
                _Topic.TOKENS
                if is_tokens
                else _topic(f"{label} {next(iter(rows[0].cells))}", topic)
            )
            place = replace(rows[0].record, body="\n".join(row.record.body for row in rows))
            for listed in _lists([_row(row, own) for row in rows]):
                yield own, f"{name} {label}".strip() + f": {listed}", place
            continue
        for block in blocks:
            text = block.text
            if not block.is_item and (bold := _LABEL.match(text)):
                label, text = bold[1].lower(), text[bold.end() :]
            sentence = opening(tidied(text), 0).rstrip(".:")
            is_lead_in = text.endswith(":") and len(sentence) < 50
            if is_lead_in or _NOTHING.match(sentence) or len(sentence) > _SENTENCE_CHARS:
                continue
            if _COLOUR.search(sentence):
                yield _Topic.COLOURS, f"{name}: {sentence}", block.record
            elif is_tokens:
                if _MEASURE.search(sentence):
                    own = _Topic.OTHER if "|" in record.body else _Topic.TOKENS
                    yield own, f"{name}: {sentence}", block.record
            elif topic is not _Topic.COPY or block.is_item:
                yield (
                    _topic(label, topic),
                    f"{name} {label}".strip() + f": {sentence}",
                    block.record,
                )


def _topic(words: str, default: _Topic = _Topic.OTHER) -> _Topic:
    found = (topic for names, topic in _TOPICS.items() if re.search(rf"\b({names})\b", words, re.I))
    return next(found, default)


def _name(heading: str) -> str:
    """Without its number, the word "Contract", or a reference in brackets."""
    return re.sub(
        r"^(?:screen )?[\d.]+:? | ?\([^()]*\)| contracts?$", "", tidied(heading), flags=re.I
    )


def _row(row: Block, topic: _Topic) -> str:
    name, *cells = map(tidied, row.cells.values())
    columns = list(row.cells)[1:]
    values = [
        cell
        for column, cell in zip(columns, cells, strict=True)
        if topic is not _Topic.TOKENS or not _COMMENT_COLUMNS.search(column)
    ]
    is_unused = any(re.match("not used|unused", cell, re.I) for cell in cells)
    values = [value for value in values if not _NOTHING.match(value)]
    if is_unused or not values or (topic is _Topic.COPY and not _KEY_COPY.search(name)):
        return ""
    if topic is _Topic.TOKENS:
        return f"{re.sub(r' ?[(][0-9]+%[)]', '', name)} {'/'.join(values)}"
    return f"{name} → {', '.join(values)}"


def _lists(rows: list[str]) -> list[str]:
    """A long table as several entries, so that the budget can hold a part of it."""
    lists: list[str] = []
    for row in filter(None, rows):
        if lists and len(lists[-1]) + len(row) <= _LIST_CHARS:
            lists[-1] += f"; {row}"
        else:
            lists.append(row)
    return lists

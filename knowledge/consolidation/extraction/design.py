"""A DESIGN.md or UI-SPEC.md as a short Design section: what the next screen must match."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from itertools import chain, groupby, zip_longest

from knowledge.consolidation.contract import Artifact, Finding
from knowledge.consolidation.extraction.blocks import Block
from knowledge.consolidation.extraction.wording import cleaned, sentences
from knowledge.consolidation.notes.records import Record, found_in, read_records
from knowledge.subsystems.entries import Entry, Section

SHARE = 0.08
MIN_CHARS = 600  # A short file is already compact.
_FIRST_TABLES = 3  # Spacing, type and colour.
_LIST_CHARS = 220
_SENTENCE_CHARS = range(12, 240)

_BOILERPLATE = (
    r"(\d+\W+)?(registry|checker|sign-?off|sources?|references|open questions|out of scope)"
)
_TOKENS = re.compile(r"token|colou?r|palette|spacing|typograph|type scale|radi|shadow|motion", re.I)
_COLOUR = re.compile(r"#[0-9a-f]{3,8}\b|\b(?:rgba?|hsla?|oklch)\(", re.I)
_MEASURE = re.compile(r"\d ?(?:px|r?em|ms|pt|dp)\b")
_NOTHING = re.compile(r"\W*(none|n/a|no new|not (applicable|used)|unchanged)\b|\W*$", re.I)
# What leads into a list, unless it is a rule in its own right.
_FRAGMENT = re.compile(
    r"(?:.{0,45}|(?:when|if) .*|.* (?:for|are|is|order|following|follows)):$", re.I
)
_COMMENT_COLUMNS = re.compile(r"usage|use\b|source|note|where|purpose|rationale|description")
_KEY_COPY = re.compile(r"cta|primary|empty|error|destructive|confirm", re.I)
_HEADING_CLUTTER = re.compile(r"^(?:new:|screen \d+:|\d+\.[\d.]*) | ?\([^()]*\)| contracts?$", re.I)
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
    "states|state$": _Topic.STATES,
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
    headings = " ".join(record.trail[1:] or record.trail)
    topic = _Topic.TOKENS if _TOKENS.search(headings) else _topic(headings)
    has_table = any(block.cells for block in record.blocks)
    label = ""
    for is_table, run in groupby(record.blocks, lambda block: bool(block.cells)):
        blocks = list(run)
        if is_table:
            own = _topic(f"{label} {next(iter(blocks[0].cells))}", topic)
            for listed in _lists([_row(row, own) for row in blocks]):
                yield own, _named(record, label, listed), record.narrowed(*blocks)
            continue
        for block in blocks:
            text = block.text
            if not block.is_item and (bold := _LABEL.match(text)):
                label, text = bold[1].lower(), text[bold.end() :]
            sentence = sentences(cleaned(text))[0].rstrip(".")
            if kept := _worth(sentence, _topic(label, topic), has_table=has_table):
                yield kept, _named(record, label, sentence.rstrip(":")), record.narrowed(block)


def _worth(sentence: str, topic: _Topic, *, has_table: bool) -> _Topic | None:
    """The queue that a sentence joins, if any. Beside a table, prose is mostly commentary."""
    if (
        _FRAGMENT.match(sentence)
        or _NOTHING.match(sentence)
        or len(sentence) not in _SENTENCE_CHARS
    ):
        return None
    if _COLOUR.search(sentence):
        return _Topic.COLOURS
    if topic is _Topic.TOKENS and not _MEASURE.search(sentence):
        return None
    return _Topic.OTHER if has_table and topic in (_Topic.TOKENS, _Topic.COPY) else topic


def _topic(words: str, default: _Topic = _Topic.OTHER) -> _Topic:
    found = (topic for names, topic in _TOPICS.items() if re.search(rf"\b({names})\b", words, re.I))
    return next(found, default)


def _named(record: Record, label: str, text: str) -> str:
    name = _HEADING_CLUTTER.sub("", cleaned(record.heading))
    return f"{name} {label}".strip() + f": {text}"


def _row(row: Block, topic: _Topic) -> str:
    name, *cells = map(cleaned, row.cells.values())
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

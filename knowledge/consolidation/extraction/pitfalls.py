"""Reads traps: those that research foresaw, and those that the work ran into."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from knowledge.consolidation.contract import Kind
from knowledge.consolidation.extraction.blocks import Block, Part, with_lists_folded
from knowledge.consolidation.extraction.candidates import BULLET_LENGTH, Collector, Worth
from knowledge.consolidation.extraction.wording import (
    advice,
    cleaned,
    has_remedy,
    lead,
    split_title,
)

_PROBLEM = r"what goes wrong|issue|problem|risk|symptom|trap|bug|description"
_CAUSE = r"root cause|cause|why"
_REMEDY = r"how to avoid|avoid|fix|solution|resolution|prevent|mitigation|workaround|instead"
_BOOKKEEPING = r"found|files|commit|verif|total|impact|warning|source|detect|confidence|status"
_BOLD_LINE = re.compile(r"\*\*((?:(?!\*\*).)+)\*\*:?")
_INNER_LABEL = re.compile(r"(?:; | )(?=\*\*[^*]{1,30}:\*\*)")
_SCENE = re.compile(r"(?<=\. )(?:\w+ )?[Ww]orks? (?:fine )?(?:during|with|in) [^.]{0,60}\. ")
_PART_LENGTH = 150
_MIN_REMEDY = 40
_NO_REMEDY = 48  # What a trap is worth less when it shows no way out.


def read_pitfalls(part: Part, collector: Collector, worth: float) -> None:
    for title, blocks in _stories(part):
        problem, cause, remedy = (_labelled(blocks, each) for each in (_PROBLEM, _CAUSE, _REMEDY))
        plain = [each for each in blocks if not re.match(_BOOKKEEPING, each.label, re.IGNORECASE)]
        if title and (problem or cause or remedy):
            text = _told(problem or cause, remedy, cause)
            passage = "\n".join([title.text, *(block.text for block in blocks)])
            lack = 0 if remedy or has_remedy(text) else _NO_REMEDY
            collector.pitfall(title.line, passage, worth - lack, title=title.text, text=text)
        elif title and plain and not plain[0].cells and not plain[0].is_item:
            passage = " ".join(block.body for block in plain)
            text = advice(cleaned(passage), BULLET_LENGTH)
            lack = 15 if has_remedy(text) else _NO_REMEDY
            collector.pitfall(title.line, passage, worth - lack, title=title.text, text=text)
        else:
            for block in plain:
                read_remark(block, collector, worth - 15)


def read_remark(block: Block, collector: Collector, worth: float = Worth.USEFUL) -> None:
    """A trap told in one bullet, paragraph or row."""
    if block.cells:
        title, text = next(iter(block.cells.values())), cleaned(block.cell(_REMEDY))
    else:
        title, text = split_title(block.text)
    text = advice(text, BULLET_LENGTH)
    # What research warns against is advice in itself.
    if collector.artifact.kind is not Kind.RESEARCH and not has_remedy(f"{title}. {text}"):
        worth -= _NO_REMEDY - 15
    collector.pitfall(block.line, block.text, worth, title=title, text=text)


def _told(problem: str, remedy: str, cause: str) -> str:
    if not remedy or (remedy.endswith(":") and len(remedy) < _MIN_REMEDY):
        remedy = cause  # A short one only introduced code.
    problem = _SCENE.sub("", problem)
    if problem and remedy and problem != remedy:
        return f"{lead(problem, _PART_LENGTH)}. {lead(remedy, _PART_LENGTH)}"
    return advice(problem or remedy, BULLET_LENGTH)


def _stories(part: Part) -> Iterator[tuple[Block | None, list[Block]]]:
    """Blocks under their title: a line in bold, or else a heading that names one trap."""
    is_general = len(part.headings) < 2 or re.search(
        r"(?:issues|pitfalls|patterns|deviations|fixes|risks|avoid|auto-fixed)(?: \(.*\))?$",
        part.heading,
        re.IGNORECASE,
    )
    title = None if is_general else Block(part.line, part.heading)
    blocks: list[Block] = []
    for block in with_lists_folded(part.blocks):
        first, *inner = _INNER_LABEL.split(block.text)
        bold = _BOLD_LINE.fullmatch(first.rstrip("."))
        if bold and not re.fullmatch(f"{_PROBLEM}|{_CAUSE}|{_REMEDY}|example", block.label, re.I):
            yield title, blocks
            title, blocks = Block(block.line, bold[1]), [Block(block.line, each) for each in inner]
        else:
            pieces = [first, *inner] if block.label else [block.text]
            blocks += [replace(block, text=piece) for piece in pieces]
    yield title, blocks


def _labelled(blocks: Sequence[Block], label: str) -> str:
    found = (block for block in blocks if re.match(label, block.label, re.IGNORECASE))
    return next((cleaned(block.body) for block in found), "")

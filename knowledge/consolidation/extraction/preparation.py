"""Reads what was written before the work: CONTEXT, RESEARCH and PLAN."""

import re

from knowledge.consolidation.contract import Artifact
from knowledge.consolidation.extraction.blocks import Part, read_parts, with_lists_folded
from knowledge.consolidation.extraction.candidates import Candidate, Collector, Worth
from knowledge.consolidation.extraction.decisions import read_decisions
from knowledge.consolidation.extraction.fields import split_fields
from knowledge.consolidation.extraction.pitfalls import read_pitfalls
from knowledge.consolidation.extraction.wording import cleaned

_UNDECIDED = r"discretion|deferred|todos|out of scope|open questions|references|^sources"
_TRAPS = r"pitfall|landmine|gotcha|\brisks?\b"


def read_context(artifact: Artifact) -> list[Candidate]:
    collector = Collector(artifact)
    for part in _parts(artifact):
        collector.headings = part.headings
        if part.is_under("decision|locked|constraints"):
            read_decisions(part, collector, Worth.IMPORTANT + 5)
        elif part.is_under("specific|nailed|essential"):
            read_decisions(part, collector, Worth.USEFUL - 5)
        elif part.is_under("established patterns|should work"):
            for block in with_lists_folded(part.blocks):
                collector.bullet(block.line, block.text, Worth.USEFUL)
    return collector.candidates


def read_research(artifact: Artifact, *, has_context: bool, done: str) -> list[Candidate]:
    """`done` is all that the phase's summaries say, in lower case."""
    collector = Collector(artifact)
    for part in _parts(artifact):
        collector.headings = part.headings
        if part.is_under("user constraints|locked decisions"):
            if not has_context:
                read_decisions(part, collector, Worth.IMPORTANT)
        elif part.is_under("anti-?pattern"):
            read_pitfalls(part, collector, Worth.USEFUL + 10)
        elif part.is_under(_TRAPS):
            read_pitfalls(part, collector, Worth.IMPORTANT + 12)
        elif part.is_under("standard stack|hand-roll"):
            _read_libraries(part, collector, done)
        elif re.match(r"pattern \w+[:.]", part.heading, re.IGNORECASE):
            _read_pattern(part, collector)
        else:
            _read_recommendations(part, collector)
    return collector.candidates


def read_plan(artifact: Artifact) -> list[Candidate]:
    """Only why its approach was taken: the rest is instructions."""
    collector = Collector(artifact)
    for part in _parts(artifact):
        for block in part.blocks:
            name = block.label or part.heading
            if not block.is_item and re.match(r"(?:why this )?approach", name, re.IGNORECASE):
                collector.decision(block.line, block.text, Worth.USEFUL, choice=block.body)
    return [each for each in collector.candidates if each.finding.entry.rationale][:1]


def _parts(artifact: Artifact) -> list[Part]:
    _, body = split_fields(artifact.text)
    return [part for part in read_parts(body) if not part.is_under(_UNDECIDED)]


def _read_pattern(part: Part, collector: Collector) -> None:
    prose = (each for each in with_lists_folded(part.blocks) if each.label.lower() in ("", "what"))
    if (block := next(prose, None)) and not block.cells and not block.text.endswith(":"):
        text = f"{cleaned(part.heading)}: {block.body}"
        collector.bullet(block.line, block.text, Worth.IMPORTANT - 5, text=text)


def _read_libraries(part: Part, collector: Collector, done: str) -> None:
    """A recommendation counts only if the work took it up."""
    for row in part.blocks:
        name = cleaned(row.cell("^library|use instead"))
        purpose, reason = row.cell("purpose|problem"), row.cell("why")
        if name and purpose and reason and (not done or name.strip("`").lower() in done):
            choice = f"{purpose}: {name}"
            collector.decision(row.line, row.text, Worth.USEFUL, choice=choice, reason=reason)


def _read_recommendations(part: Part, collector: Collector) -> None:
    for block in part.blocks:
        if re.search("recommendation|^decision", block.label, re.IGNORECASE):
            collector.decision(block.line, block.text, Worth.USEFUL - 5, choice=block.body)

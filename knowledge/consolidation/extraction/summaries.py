"""Reads what was done: the summary of a plan, or of quick work."""

import re
from collections.abc import Iterator, Sequence

from knowledge.consolidation.contract import Artifact
from knowledge.consolidation.extraction.blocks import Block, Part, read_parts, with_lists_folded
from knowledge.consolidation.extraction.candidates import Candidate, Collector, Worth
from knowledge.consolidation.extraction.decisions import CHOICE, REASON, read_decisions
from knowledge.consolidation.extraction.fields import Field, split_fields
from knowledge.consolidation.extraction.key_files import named_paths, read_key_files
from knowledge.consolidation.extraction.pitfalls import read_pitfalls, read_remark
from knowledge.consolidation.extraction.wording import cleaned, first_clause, says_nothing

_JOINT = re.compile(
    r"^(?:## Phase (\d[\w.]*)\b.*|### \d[\w.]*-\w.*(?=\n\s*+---\n\w))\n", re.MULTILINE
)
_MAX_TAGS = 50
_PROCESS = (
    r"^(?:performance|(?:task )?commits|self-check|verification|test|acceptance|tdd|threat|files"
    r"|user setup|next|known stubs|requirements|metrics|deferred|follow-up)"
)
_TROUBLE = r"deviation|issues|bug|problem|pitfalls|gotcha|footgun|lesson|learning|caveat|limitation"


def subsystem_values(text: str) -> list[str]:
    """As they were written. Joined summaries give those of all."""
    fields = (each for _, _, piece in _pieces(text) for each in split_fields(piece)[0])
    values = (each.text for each in fields if each.keys in {("subsystem",), ("subsystems",)})
    return [*dict.fromkeys(value for value in values if not says_nothing(value))]


def read_summary(artifact: Artifact) -> list[Candidate]:
    candidates = []
    for phase, offset, text in _pieces(artifact.text):
        source = f"{artifact.source} phase {phase}" if phase else artifact.source
        for candidate in _read_one(artifact.model_copy(update={"text": text, "source": source})):
            candidate.finding.passage.line += offset
            candidates.append(candidate)
    return candidates


def _pieces(text: str) -> Iterator[tuple[str, int, str]]:
    """Each summary of a PHASE-SUMMARIES.md with its phase and the lines above it, or the one."""
    joints = [*_JOINT.finditer(text)]
    phase, start, offset = "", 0, 0
    if not text.lstrip().startswith("---") and any(joint[1] for joint in joints):
        for joint in joints:
            yield phase, offset, text[start : joint.start()]
            phase = re.sub(r"^0+(?=\d)", "", joint[1] or phase)
            offset += text.count("\n", start, joint.end())
            start = joint.end()
    yield phase, offset, text[start:]


def _read_one(artifact: Artifact) -> list[Candidate]:
    fields, body = split_fields(artifact.text)
    tags = [each.text for each in fields if each.keys == ("tags",)][:_MAX_TAGS]
    collector = Collector(artifact, subsystem_values(artifact.text), [*tags, *named_paths(fields)])
    parts = read_parts(body)
    _read_fields(fields, collector)
    read_key_files(fields, parts, collector, title=_title(body))
    for part in parts:
        _read_part(part, collector)
    return collector.candidates


def _read_fields(fields: Sequence[Field], collector: Collector) -> None:
    for field in fields:
        key = field.keys[-1] if field.keys else ""
        if any(each.endswith("decisions") for each in field.keys):
            choice, reason = _member(field, CHOICE), _member(field, f"{REASON}|outcome")
            choice = choice or _member(field, "key|title|summary|text|description")
            collector.decision(
                field.line, field.text, Worth.ESSENTIAL, choice=choice, reason=reason
            )
        elif key == "patterns-established":
            collector.bullet(field.line, field.text, Worth.IMPORTANT)
        elif key.startswith("patterns") and " " in field.text:
            collector.bullet(field.line, field.text, Worth.IMPORTANT - 3)
        elif key == "learnings":
            block = Block(field.line, field.text)
            before = len(collector.candidates)
            read_remark(block, collector, Worth.ESSENTIAL)
            if len(collector.candidates) == before:
                collector.bullet(field.line, field.text, Worth.ESSENTIAL)


def _read_part(part: Part, collector: Collector) -> None:
    collector.headings = part.headings
    outer = Part(part.line, part.headings[:1])
    if not part.headings:
        for block in part.blocks[:1]:
            if block.text.startswith("**") and re.match("$|one-liner", block.label, re.I):
                collector.bullet(block.line, block.text, Worth.USEFUL, text=block.body)
    elif outer.is_under("decision|choice"):
        read_decisions(part, collector, Worth.IMPORTANT + 1)
    elif outer.is_under(_TROUBLE):
        read_pitfalls(part, collector, Worth.IMPORTANT + 10)
    elif not outer.is_under(_PROCESS):
        is_known = outer.is_under("accomplish|^what|architecture|pattern|implementation|summary")
        for block in with_lists_folded(part.blocks):
            if not block.cells and not block.text.rstrip("*").endswith(":"):
                # Under a subheading it leans on that for its subject.
                subject = f"{cleaned(part.heading)}: " if len(part.headings) > 1 else ""
                worth = Worth.PASSING + 8 * is_known
                collector.bullet(block.line, block.text, worth, text=subject + cleaned(block.text))


def _member(field: Field, names: str) -> str:
    return next((text for name, text in field.members.items() if re.fullmatch(names, name)), "")


def _title(body: str) -> str:
    """What the work was, from its heading or, if that is only a name, its opening line."""
    heading = re.search(r"^# (?:(?:Phase|Plan|Quick)[^:\n]{0,60}: )?(.+)", body, re.MULTILINE)
    title = first_clause(cleaned(heading[1])).removesuffix(" Summary") if heading else ""
    opening = re.search(r"^\*\*(?:One-liner:)?(.+)", body, re.MULTILINE)
    return first_clause(cleaned(opening[1])) if opening and " " not in title else title

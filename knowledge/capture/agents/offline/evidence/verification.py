"""Whether anything showed that the fix worked."""

import re

from knowledge.capture.agents.offline.evidence import prompts
from knowledge.capture.agents.offline.evidence.commands import (
    Purpose,
    essence,
    failure_of,
    is_check,
    passed,
    program,
    purposes,
)
from knowledge.capture.agents.offline.evidence.findings import Symptom, Verification
from knowledge.capture.agents.offline.evidence.rounds import is_slip
from knowledge.capture.agents.offline.evidence.said import sentences
from knowledge.capture.agents.offline.language import cues
from knowledge.capture.agents.offline.language.words import terms
from knowledge.capture.transcripts.conversation import Entry


def find_verification(after: list[Entry], symptom: Symptom) -> Verification:
    """`after` holds the entries that followed the last step of the fix."""
    ran = _until_next_edit(after)
    passing = [entry for entry in ran if passed(entry)]
    telling = _telling_purposes(symptom)
    same = [e for e in passing if symptom.command and program(e.text) == program(symptom.command)]
    named = terms(" ".join(passage.text for passage in symptom.report))
    same = [e for e in same if essence(e.text) == symptom.command] or same
    tried = [
        e
        for e in passing
        if "run" in purposes(e.text)
        and " " in program(e.text)
        and terms(program(e.text).split("/")[-1]) <= named
    ]
    tests = [entry for entry in passing if purposes(entry.text) & telling]
    for entry in (same or tests or tried)[-1:]:
        if not any(
            failure_of(later) and later.text == entry.text for later in ran if later.id > entry.id
        ):
            return Verification("check", essence(entry.text), entry.id)
    for entry in after:
        if entry.kind == "prompt" and prompts.confirms(entry):
            said = next(p.text for p in sentences(entry) if cues.CONFIRMATION.search(p.text))
            return Verification("person", said, entry.id)
    for entry in [entry for entry in ran if is_check(entry)][-1:]:
        if passed(entry) or failure_of(entry):
            return Verification(
                "unrelated" if passed(entry) else "failing", essence(entry.text), entry.id
            )
    return Verification()


def _until_next_edit(entries: list[Entry]) -> list[Entry]:
    """The commands of the same turn; what runs later checks other work."""
    end = next(
        (i for i, e in enumerate(entries) if e.kind == "prompt" and not _only_asks_to_check(e)),
        None,
    )
    return [entry for entry in entries[:end] if entry.kind == "command"]


def _only_asks_to_check(prompt: Entry) -> bool:
    return prompt.text.startswith("/") or prompts.is_go_ahead(prompt)


def _telling_purposes(symptom: Symptom) -> set[Purpose]:
    """A linter that passes proves something only if a linter had complained."""
    told = " ".join(passage.text for passage in symptom.report)
    if symptom.command and (kinds := purposes(symptom.command) & {"lint", "build"}):
        return set(kinds)
    if (symptom.failure and is_slip(symptom.failure)) or re.search(
        r"(?i)\b(?:lint|build|compil)", told
    ):
        return {"lint", "build", "test"}
    return {"test"}

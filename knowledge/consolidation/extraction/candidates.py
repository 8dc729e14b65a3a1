"""Entries that may deserve a place in a knowledge file, each with what it is worth."""

import re
from dataclasses import dataclass, field
from enum import IntEnum

from knowledge.consolidation.contract import Artifact, Finding, Kind, Passage
from knowledge.consolidation.extraction.ids import without_ids
from knowledge.consolidation.extraction.narration import is_narration, own_reason
from knowledge.consolidation.extraction.wording import (
    MAX_PASSAGE,
    cleaned,
    lead,
    says_nothing,
    split_reason,
)
from knowledge.subsystems.entries import Entry, Section

CHOICE_LENGTH = 150
REASON_LENGTH = 150
BULLET_LENGTH = 190
_MIN_LENGTH = 20


class Worth(IntEnum):
    """By where it was written down. Curation adjusts it by what it says."""

    PASSING = 30
    USEFUL = 50
    IMPORTANT = 70
    ESSENTIAL = 90


@dataclass
class Candidate:
    finding: Finding
    worth: float


@dataclass
class Collector:
    """Gathers the candidates of one document."""

    artifact: Artifact
    hints: list[str] = field(default_factory=list)
    topics: list[str] = field(default_factory=list)
    headings: tuple[str, ...] = ()  # Of the part being read.
    candidates: list[Candidate] = field(default_factory=list)

    def decision(
        self, line: int, passage: str, worth: float, *, choice: str = "", reason: str = ""
    ) -> None:
        choice, reason = cleaned(choice or passage), cleaned(reason)
        if says_nothing(choice):
            return
        if not reason:
            choice, reason = split_reason(choice)
        reason = own_reason(reason)
        entry = Entry(
            section=Section.DECISIONS,
            text=lead(choice, CHOICE_LENGTH if reason else CHOICE_LENGTH + REASON_LENGTH),
            rationale=lead(reason, REASON_LENGTH + max(0, CHOICE_LENGTH - len(choice))),
            source=self.artifact.source,
        )
        self.add(line, passage, worth, entry)

    def bullet(self, line: int, passage: str, worth: float, *, text: str = "") -> None:
        text = lead(cleaned(text or passage), BULLET_LENGTH)
        if not says_nothing(text):
            self.add(line, passage, worth, Entry(section=Section.ARCHITECTURE, text=text))

    def pitfall(self, line: int, passage: str, worth: float, *, title: str, text: str) -> None:
        title = cleaned(title).rstrip(".:")
        if self.artifact.kind is not Kind.RESEARCH:
            title = re.sub(r"^Fix(?:ed)? (?=\S+ \S)", "", title)  # The trap, and not the commit.
        text = text.lstrip("—– ")
        if text and not says_nothing(title):
            self.add(line, passage, worth, Entry(section=Section.PITFALLS, title=title, text=text))

    def add(self, line: int, passage: str, worth: float, entry: Entry) -> None:
        if len(entry.words) < _MIN_LENGTH and entry.section is not Section.KEY_FILES:
            return
        if is_narration(entry):
            return
        told = {name: without_ids(getattr(entry, name)) for name in ("text", "rationale")}
        finding = Finding(
            entry=entry.model_copy(update=told),
            passage=Passage(path=self.artifact.path, line=line, text=passage[:MAX_PASSAGE]),
            kind=self.artifact.kind,
            source=self.artifact.source,
            hints=self.hints,
            topics=[*self.headings[1:], *self.topics],
        )
        self.candidates.append(Candidate(finding, worth))

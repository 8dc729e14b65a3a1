"""All that a doc is written from, whether it came from a dialogue or from a told story."""

from dataclasses import dataclass, field
from typing import Literal

from knowledge.capture.agents.offline.evidence.diffs import FileChange
from knowledge.capture.agents.offline.language.errors import Failure
from knowledge.capture.agents.offline.language.passages import Passage, Snippet


@dataclass
class Symptom:
    report: list[Passage] = field(default_factory=list)  # The problem in words.
    failure: Failure | None = None
    command: str = ""  # What printed the failure.
    sources: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Attempt:
    action: str
    result: str
    sources: list[int]
    kept: bool = False  # Not enough alone, but part of the final fix.


@dataclass
class Remedy:
    notes: list[Passage] = field(default_factory=list)
    changes: list[FileChange] = field(default_factory=list)
    snippets: list[Snippet] = field(default_factory=list)  # Commands run, or code given in a reply.


@dataclass(frozen=True)
class Verification:
    """`unrelated` is a check that passed but cannot show the problem, such as a linter."""

    kind: Literal["check", "person", "unrelated", "failing", "none"] = "none"
    detail: str = ""  # The command, or the words.
    source: int = 0

    @property
    def verified(self) -> bool:
        return self.kind in ("check", "person")


@dataclass
class Findings:
    symptom: Symptom
    attempts: list[Attempt]
    cause: list[Passage]
    remedy: Remedy
    verification: Verification
    advice: list[str]
    heading: str = ""  # A name that the conversation itself gave the problem.
    references: list[str] = field(default_factory=list)
    steps: int = 0  # Commands and look-ups before the fix.

    @property
    def paths(self) -> list[str]:
        return [change.path for change in self.remedy.changes if change.path]

    @property
    def prose(self) -> str:
        return " ".join(p.text for p in (*self.symptom.report, *self.cause, *self.remedy.notes))

"""What the rules of a retrospective are given, and what they say. Needs no database."""

from dataclasses import dataclass, field
from typing import NamedTuple

from django.db import models


class Group(models.TextChoices):
    SUCCESSES = "successes"
    FAILURES = "failures"
    LEARNINGS = "learnings"
    IMPROVEMENTS = "improvements"


class Outcome(NamedTuple):
    """Something that a client reported about a task or milestone."""

    group: str
    text: str


@dataclass(frozen=True)
class Trouble:
    """One learning's errors in the period."""

    learning: int
    title: str
    root_cause: str = ""
    prevention: list[str] = field(default_factory=list)
    errors: int = 1
    firsts: int = 0
    repeats: int = 0
    severe: int = 0
    roles: list[str] = field(default_factory=list)
    context: str = ""  # The commonest one,
    in_context: int = 0  # and how many of the errors had it.
    was_ever_applied: bool = False
    error_ids: list[int] = field(default_factory=list)

    @property
    def clustered(self) -> int:
        return self.errors - self.firsts - self.repeats


@dataclass(frozen=True)
class Use:
    """One learning's applications in the period."""

    learning: int
    title: str
    times: int
    roles: list[str]
    evidence: str
    action_ids: list[int]
    relapse_ids: list[int]  # Its errors within seven days of an application.
    came_back_later: bool = False


@dataclass(frozen=True)
class Facts:
    subject: str  # Such as `Task T-7` or `The period`.
    errors: int = 0
    repeats: int = 0
    actions: int = 0
    applications: int = 0
    action_ids: list[int] = field(default_factory=list)
    troubles: list[Trouble] = field(default_factory=list)  # The worst first.
    uses: list[Use] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)


@dataclass(frozen=True)
class Finding:
    group: str
    rule: str
    text: str
    about: int | None = None
    step: str = ""  # What accepting it adds to that learning's prevention.
    error_ids: list[int] = field(default_factory=list)
    action_ids: list[int] = field(default_factory=list)

from dataclasses import dataclass
from enum import StrEnum


class PatternKind(StrEnum):
    ROOT_CAUSE = "root_cause"
    CONTEXT = "context"
    BEHAVIOURAL = "behavioural"


@dataclass(frozen=True)
class Diagnosis:
    """Plain text, in which only `backticks` mean something."""

    title: str
    root_cause: str
    prevention: list[str]
    situation: str  # The context pattern: when this error strikes.
    behaviour: str  # The behavioural pattern: the habit that leads to it. May be empty.

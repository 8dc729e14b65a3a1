"""How a part describes its jobs to core."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from core.jobs.models import Job, Step


class StepFailed(Exception):
    """An expected failure; the message is shown to people."""


class StepSkipped(Exception):
    """This step has nothing to do; the job goes on."""


class JobSkipped(Exception):
    """The whole job has nothing to do, and ends."""


@dataclass(frozen=True)
class Result:
    detail: str
    output: Any = None  # JSON, for the steps that follow.


@dataclass(frozen=True)
class StepKind:
    """`run` may be called again after a crash, so it must be safe to repeat."""

    name: str
    label: str
    run: Callable[[Step], Result]
    needs: tuple[str, ...] = ()
    critical: bool = True  # If not, the job goes on when this step fails.
    calls_model: bool = False  # In a job that uses one.


@dataclass(frozen=True)
class JobKind:
    name: str
    label: str
    steps: tuple[StepKind, ...]
    success: Job.Status = Job.Status.PROPOSED
    actions_template: str = ""  # Included in the job's page, for the part's own controls.

    def step(self, name: str) -> StepKind:
        return next(step for step in self.steps if step.name == name)


JOB_KINDS: dict[str, JobKind] = {}


def register_job_kind(kind: JobKind) -> None:
    JOB_KINDS[kind.name] = kind

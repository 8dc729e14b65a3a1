"""A check that someone asked for. It reads every doc and its history, too much for a request."""

from django.db import transaction

from core.jobs.kinds import JobKind, Result, StepKind
from core.jobs.lifecycle import start_job
from core.jobs.models import Job, Step
from core.projects.access import Actor
from core.projects.models import Access
from core.text import counted
from knowledge.freshness.checking import check_project
from knowledge.freshness.concerns import CHECK


@transaction.atomic
def start_check(*, actor: Actor) -> Job:
    """One that has not begun will see all that a new one would, so it is returned instead."""
    actor.require(Access.CONTRIBUTOR)
    project = actor.project
    project.lock()
    waiting = project.jobs.filter(kind=CHECK, status=Job.Status.QUEUED).first()
    return waiting or start_job(
        CHECK_JOB, project=project, title="Check the library", started_by=actor.name
    )


def check(step: Step) -> Result:
    numbers = [f"#{proposal.pk}" for proposal in check_project(step.job.project)]
    if not numbers:
        return Result("No new proposals.")
    return Result(f"{counted(len(numbers), 'new proposal')} in the inbox: {', '.join(numbers)}.")


CHECK_JOB = JobKind(
    CHECK,
    "Library check",
    steps=(StepKind("check", "Comparing docs with the workspace", check),),
    success=Job.Status.DONE,
)

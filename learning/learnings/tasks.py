from celery import shared_task

from core.queue import turn
from learning.learnings.chores import do_chores, kinds_due

# Less than the time between sweeps, so that a backlog leaves the processor to ingest too.
SECONDS_PER_SWEEP = 1.5


@shared_task
def sweep_chores() -> None:
    for name in kinds_due():
        work_on_chores.delay(name)


@shared_task
def work_on_chores(name: str) -> None:
    with turn(f"chore {name}") as ours:
        if ours:
            do_chores(name, seconds=SECONDS_PER_SWEEP)

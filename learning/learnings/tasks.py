from celery import shared_task
from django.core.cache import cache

from core.queue import turn
from learning.errors.models import ErrorEvent
from learning.learnings.chores import CHORE_KINDS, do_chores, kinds_due

# Less than the time between sweeps, so that a backlog leaves room for other writers.
SECONDS_PER_SWEEP = 1.5
# More events than this between two sweeps are a flood. Chores then wait, but not for ever.
# It is low because chores slow ingest down, which must not then pass for the flood's end.
FLOOD_EVENTS = 30
LONGEST_WAIT_SECONDS = 30


@shared_task
def sweep_chores() -> None:
    if _is_flooded() and cache.get("chores-ran"):
        return
    cache.set("chores-ran", True, LONGEST_WAIT_SECONDS)
    for name in kinds_due():
        work_on_chores.apply_async((name,), queue=CHORE_KINDS[name].queue)


@shared_task
def work_on_chores(name: str) -> None:
    with turn(f"chore {name}") as ours:
        if ours:
            do_chores(name, seconds=SECONDS_PER_SWEEP)


def _is_flooded() -> bool:
    newest = ErrorEvent.objects.values_list("pk", flat=True).last() or 0
    before: int = cache.get("newest-error", newest)
    cache.set("newest-error", newest)
    return newest - before > FLOOD_EVENTS

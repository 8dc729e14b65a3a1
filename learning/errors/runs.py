"""Which events belong to a run in which their learning has already been judged."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Q

from learning.errors.fairness import SDK_RUN_GAP, continues_spell
from learning.errors.models import ErrorEvent, Run


class Runs:
    """The stored runs that these events could be part of."""

    def __init__(self, events: Sequence[ErrorEvent]) -> None:
        self._runs: defaultdict[tuple[int, str], list[Run]] = defaultdict(list)
        self._changed: dict[int, Run] = {}  # By identity, as a new one has no key yet.
        for run in _stored([event for event in events if event.run or event.is_from_sdk]):
            self._runs[run.learning_id, run.name].append(run)

    def join(self, event: ErrorEvent) -> bool:
        """Adds the event to its run, and says whether that run had begun before."""
        if not event.run and not event.is_from_sdk:
            return False
        moment, runs = event.occurred_at, self._runs[event.learning_id, event.run]
        if event.run and runs:
            return True
        # Newest first: that is nearly always the one.
        for run in reversed(runs):
            if continues_spell(moment, started_at=run.started_at, ended_at=run.ended_at):
                run.started_at, run.ended_at = (
                    min(run.started_at, moment),
                    max(run.ended_at, moment),
                )
                self._changed[id(run)] = run
                return True
        run = Run(learning_id=event.learning_id, name=event.run, started_at=moment, ended_at=moment)
        runs.append(run)
        self._changed[id(run)] = run
        return False

    def save(self) -> None:
        Run.objects.bulk_create(
            self._changed.values(),
            update_conflicts=True,
            unique_fields=["id"],
            update_fields=["started_at", "ended_at"],
        )


def _stored(events: Sequence[ErrorEvent]) -> list[Run]:
    if not events:
        return []
    wanted = Q(name__in={event.run for event in events if event.run})
    if moments := [event.occurred_at for event in events if not event.run]:
        earliest, latest = min(moments) - SDK_RUN_GAP, max(moments) + SDK_RUN_GAP
        wanted |= Q(name="", ended_at__gt=earliest, started_at__lt=latest)
    return list(Run.objects.filter(wanted, learning__in={event.learning_id for event in events}))

"""Whether an applied lesson kept its error away. Derived from the events, so never out of date."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import Case, Exists, OuterRef, QuerySet, TextChoices, Value, When

from learning.actions.models import Application
from learning.errors.models import ErrorEvent

PREVENTION_PERIOD = timedelta(days=7)


class Outcome(TextChoices):
    PREVENTED = "prevented"
    RECURRED = "recurred"
    PENDING = "pending"


class Effectiveness(NamedTuple):
    applications: int
    preventions: int
    recurred: int
    pending: int
    score: float


def with_outcome(applications: QuerySet[Application], now: datetime) -> QuerySet[Any]:
    """Adds `outcome`. It is "recurred" as soon as the error is back, before the period ends."""
    recurrences = ErrorEvent.objects.filter(
        learning=OuterRef("learning"),
        is_unscored=False,
        occurred_at__gt=OuterRef("occurred_at"),
        occurred_at__lte=OuterRef("occurred_at") + PREVENTION_PERIOD,
    )
    return applications.annotate(
        outcome=Case(
            When(Exists(recurrences), then=Value(Outcome.RECURRED.value)),
            When(occurred_at__lte=now - PREVENTION_PERIOD, then=Value(Outcome.PREVENTED.value)),
            default=Value(Outcome.PENDING.value),
        )
    )


def effectiveness(preventions: int, applications: int) -> float:
    """The extra application keeps one lucky week from reading as a perfect record."""
    return preventions / (applications + 1)


def effectiveness_of(learning_ids: Iterable[int], now: datetime) -> dict[int, Effectiveness]:
    """Has an entry for every id, also for a learning that was never applied."""
    ids = list(learning_ids)
    judged = with_outcome(Application.objects.filter(learning__in=ids), now)
    counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for learning_id, outcome in judged.values_list("learning_id", "outcome"):
        counts[learning_id][outcome] += 1
    return {learning_id: _summed(counts[learning_id]) for learning_id in ids}


def _summed(outcomes: Counter[str]) -> Effectiveness:
    applications, preventions = outcomes.total(), outcomes[Outcome.PREVENTED]
    return Effectiveness(
        applications=applications,
        preventions=preventions,
        recurred=outcomes[Outcome.RECURRED],
        pending=outcomes[Outcome.PENDING],
        score=effectiveness(preventions, applications),
    )

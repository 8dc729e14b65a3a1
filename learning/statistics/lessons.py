"""How the lessons that were applied in a period have held."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from django.db.models import Count, QuerySet

from core.projects.models import Project
from learning.actions.models import Application
from learning.actions.outcomes import PREVENTION_PERIOD, effectiveness, with_outcome
from learning.learnings.models import Learning
from learning.statistics.figures import Prevention
from learning.statistics.patterns import TOP, Pattern
from learning.statistics.periods import Period

PERSISTENT = 3  # Repeats in a period, from which a lesson that is not gaining ground has failed.


class Record(NamedTuple):
    """A lesson's applications whose seven days ended in the period, or still run."""

    learning_id: int
    preventions: int = 0
    recurred: int = 0
    pending: int = 0

    @property
    def applications(self) -> int:
        return self.preventions + self.recurred + self.pending

    @property
    def score(self) -> float | None:
        if not self.preventions and not self.recurred:
            return None
        return effectiveness(self.preventions, self.applications)


class Outcomes(NamedTuple):
    current: Prevention
    previous: Prevention
    records: list[Record]  # The most applied first.


class Failure(NamedTuple):
    learning: Learning
    record: Record
    pattern: Pattern | None

    @property
    def failed_in_use(self) -> bool:
        return self.record.recurred > self.record.preventions


def outcomes(project: Project, period: Period, role: str, now: datetime) -> Outcomes:
    applications = project.applications.filter(**{"role": role} if role else {})
    # An application belongs to the period in which its seven days end.
    earliest = period.before.start(project.zone) - PREVENTION_PERIOD
    first, last = period.start(project.zone) - PREVENTION_PERIOD, now - PREVENTION_PERIOD
    before = applications.filter(occurred_at__gte=earliest, occurred_at__lt=first)
    ended = _by_lesson(applications.filter(occurred_at__range=(first, last)), now)
    running = _by_lesson(applications.filter(occurred_at__gt=last), now)

    by_lesson: defaultdict[int, dict[str, int]] = defaultdict(dict)
    for pk, outcome, count in ended + running:
        by_lesson[pk][outcome] = by_lesson[pk].get(outcome, 0) + count
    records = [
        Record(pk, counts.get("prevented", 0), counts.get("recurred", 0), counts.get("pending", 0))
        for pk, counts in by_lesson.items()
    ]
    records.sort(key=lambda record: (-record.applications, record.learning_id))
    now_ended = _totals(ended)
    was = Counter(dict(with_outcome(before, now).values_list("outcome").annotate(Count("pk"))))
    return Outcomes(
        Prevention(now_ended["prevented"], now_ended.total(), _totals(running)["pending"]),
        Prevention(was["prevented"], was.total()),
        records,
    )


def not_working(records: Sequence[Record], patterns: Sequence[Pattern]) -> list[Failure]:
    """Lessons that failed more often than they held, then top patterns that are not falling."""
    by_id = {record.learning_id: record for record in records}
    pattern_of = {pattern.learning.pk: pattern for pattern in patterns}
    failed = [record for record in records if record.recurred > record.preventions]
    failed.sort(key=lambda record: record.preventions - record.recurred)
    persistent = [
        pk
        for pk, pattern in pattern_of.items()
        if pattern.repeats >= max(PERSISTENT, pattern.previous_repeats)
    ]
    # More than are shown, since some may have been archived or marked as expected.
    ids = [*dict.fromkeys([record.learning_id for record in failed[: TOP * 10]] + persistent)]
    learnings = Learning.objects.in_bulk(ids)
    return [
        Failure(learning, by_id.get(pk, Record(pk)), pattern_of.get(pk))
        for pk in ids
        if (learning := learnings.get(pk))
        and learning.status == Learning.Status.ACTIVE
        and not learning.is_expected
    ][:TOP]


def _by_lesson(applications: QuerySet[Application], now: datetime) -> list[tuple[int, str, int]]:
    judged = with_outcome(applications, now)
    return list(judged.values_list("learning_id", "outcome").annotate(Count("pk")))


def _totals(rows: Sequence[tuple[int, str, int]]) -> Counter[str]:
    totals: Counter[str] = Counter()
    for _, outcome, count in rows:
        totals[outcome] += count
    return totals

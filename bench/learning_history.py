"""A year of errors in one project, for benchmarks. Django must be set up first.

Each learning is made by the real ingest. Its repeats are written straight into the tables, with
the ledger entries and sums that ingest would write, which is some ten times faster.
"""

import random
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db import connection, transaction
from django.db.models import Max, Model, OuterRef, Subquery, Sum
from django.utils import timezone

from bench.synthetic_errors import ROLES, error
from core.projects.models import Project
from learning.actions.models import Action, Application
from learning.counters import Counters
from learning.errors.ingest import record_errors
from learning.errors.models import ErrorEvent, LearningDay
from learning.errors.reports import make_report
from learning.learnings.models import Chore
from learning.scores.ledger import book
from learning.scores.models import LedgerEntry, Tally

YEAR = timedelta(days=365)
BATCH_SIZE = 1_000
PENALTY = 2_000
CLUSTERED_SHARE = 0.6


def add_learnings(project: Project, count: int) -> None:
    chance, start = random.Random(1), timezone.now() - YEAR
    for first in range(0, count, BATCH_SIZE):
        numbers = range(first, min(first + BATCH_SIZE, count))
        record_errors(
            project,
            [make_report(**error(n, chance), timestamp=start + YEAR * n / count) for n in numbers],
        )
    Chore.objects.filter(learning__project=project).delete()


@transaction.atomic
def add_repeats(project: Project, count: int) -> None:
    chance, now = random.Random(2), timezone.now()
    firsts = [*project.errors.values_list("learning", "variant", "message", "occurred_at")]
    # A few errors make most of the noise, as in any real project.
    weights = [1 / rank for rank in chance.sample(range(1, len(firsts) + 1), len(firsts))]
    repeats = sorted(
        (learned + (now - learned) * chance.random(), *rest)
        for *rest, learned in chance.choices(firsts, weights, k=count)
    )
    days, tallies, charged = Counters(LearningDay), Counters(Tally), Counter()
    events, entries = [], []
    for moment, learning, variant, message in repeats:
        role, day = chance.choice(ROLES), moment.date()
        is_repeat = chance.random() > CLUSTERED_SHARE
        is_charged = int(is_repeat and charged[learning, day, role] < 3)
        charged[learning, day, role] += is_charged
        verdict, cost = "PENALIZED" if is_repeat else "CLUSTERED", PENALTY * is_charged
        at = connection.ops.adapt_datetimefield_value(moment)
        events.append((learning, variant, message, role, at, day, verdict, verdict, cost))
        entries += [(learning, role, day, at)] * is_charged
        counts = {"errors": 1, "repeats": int(is_repeat)}
        days.add(learning, day, role, project.pk, charges=is_charged, **counts)
        sums = {"p": -cost, "penalties": cost, "penalty_count": is_charged}
        tallies.add(project.pk, day, role, events=1, **counts, **sums)

    columns = "learning_id variant_id message role occurred_at day verdict first_verdict penalty"
    _insert(ErrorEvent(project=project, severity="medium"), columns, events)
    penalty = LedgerEntry(project=project, kind="penalty", amount=-PENALTY)
    _insert(penalty, "learning_id role day created_at", entries)
    days.save()
    tallies.save()
    of_learning = {"learning": OuterRef("pk")}
    sums_of = LearningDay.objects.filter(**of_learning).values("learning")
    events_of = ErrorEvent.objects.filter(**of_learning).values("learning")
    project.learnings.update(
        occurrences=Subquery(sums_of.annotate(total=Sum("errors")).values("total")),
        repeats=Subquery(sums_of.annotate(total=Sum("repeats")).values("total")),
        last_seen_at=Subquery(events_of.annotate(last=Max("occurred_at")).values("last")),
    )


@transaction.atomic
def add_applications(project: Project, count: int) -> None:
    chance, now = random.Random(3), timezone.now()
    made = []
    for learning, learned in chance.choices(
        [*project.learnings.values_list("pk", "learned_at")], k=count
    ):
        moment = learned + (now - learned) * chance.random()
        shared = {"project": project, "role": chance.choice(ROLES)}
        action = Action(**shared, content="Applied the lesson.", occurred_at=moment)
        entry = LedgerEntry(
            **shared, kind="bonus", amount=500, day=moment.date(), learning_id=learning
        )
        made.append(
            Application(
                **shared,
                action=action,
                entry=entry,
                learning_id=learning,
                kind=Application.Kind.IMPLICIT,
                relevance=1,
                occurred_at=moment,
            )
        )
    Action.objects.bulk_create(each.action for each in made)
    book([each.entry for each in made])
    Application.objects.bulk_create(made)


def _insert(like: Model, columns: str, rows: Sequence[tuple[Any, ...]]) -> None:
    """The other columns get the values of `like`."""
    named = columns.split()
    others = [each for each in like._meta.fields if each.column not in ("id", *named)]
    fixed = [each.get_db_prep_save(getattr(like, each.attname), connection) for each in others]
    names = ", ".join(map(connection.ops.quote_name, [*named, *(each.column for each in others)]))
    table = f"{like._meta.db_table} ({names})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row((*row, *fixed))
        else:
            marks = ", ".join(["%s"] * (len(named) + len(others)))
            cursor.executemany(
                f"INSERT INTO {table} VALUES ({marks})", ((*row, *fixed) for row in rows)
            )

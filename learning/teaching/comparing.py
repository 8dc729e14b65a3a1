"""Looks for lessons that contradict one that has just been written."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Q

from core.projects.models import Project
from learning.learnings.chores import queue_chore
from learning.learnings.models import Learning, Relation
from learning.scores.models import ScoringRules
from learning.teaching.adapting import ORIGINALS
from learning.teaching.contradictions import raise_contradiction
from learning.teaching.models import Position
from learning.teaching.stances import Stance, clash, stances_of

CHORE = "compare"
MAX_NEAREST = 10  # For each stance, and of related lessons.


def queue_written(learnings: Sequence[Learning], **kwargs: Any) -> None:
    queue_chore(CHORE, filter(_is_authored, learnings))


def compare(project: Project, learnings: list[Learning]) -> None:
    for learning in learnings:
        with transaction.atomic():
            ScoringRules.locked(project)
            Position.objects.filter(learning=learning).delete()
            if current := project.learnings.filter(pk=learning.pk, status="active").first():
                _compare(current)


def _is_authored(learning: Learning) -> bool:
    """The catalogue's advice does not contradict itself, and it is nearly all there is."""
    if learning.kind == Learning.Kind.ERROR:
        return bool(learning.edited_by) or learning.engine != Learning.OFFLINE
    return learning.kind in ORIGINALS


def _compare(learning: Learning) -> None:
    stances = _stances(learning)
    Position.objects.bulk_create(
        Position(project=learning.project, learning=learning, subject=subject, is_for=is_for)
        for subject, is_for in {(each.subject, each.is_for) for each in stances}
    )
    for other in _nearest(learning, stances):
        statements = clash(_stances(other), stances)
        if statements and _share_a_role(learning, other) and not _were_raised(learning, other):
            raise_contradiction(other, learning, statements)


def _stances(learning: Learning) -> list[Stance]:
    # An error's title states the fault; any other lesson's may be the advice itself.
    title = [] if learning.error_line else [learning.title]
    return stances_of([*learning.prevention, *title])


def _nearest(learning: Learning, stances: list[Stance]) -> list[Learning]:
    """Those that take the other side on one of its subjects, and those about similar errors."""
    related = Q(kind=Relation.Kind.RELATED)
    found = {
        *learning.outgoing.filter(related).values_list("target", flat=True)[:MAX_NEAREST],
        *learning.incoming.filter(related).values_list("source", flat=True)[:MAX_NEAREST],
    }
    for stance in stances:
        opposed = Position.objects.filter(
            project=learning.project, subject=stance.subject, is_for=not stance.is_for
        )
        found.update(opposed.order_by("-pk").values_list("learning", flat=True)[:MAX_NEAREST])
    nearest = Learning.objects.filter(pk__in=found - {learning.pk}).order_by("pk")
    return [each for each in nearest if each.status == "active" and each.kind in ORIGINALS]


def _share_a_role(one: Learning, other: Learning) -> bool:
    return one.role == other.role or not (one.is_role_specific and other.is_role_specific)


def _were_raised(one: Learning, other: Learning) -> bool:
    either_way = Q(source=one, target=other) | Q(source=other, target=one)
    return Relation.objects.filter(either_way, kind=Relation.Kind.CONTRADICTS).exists()

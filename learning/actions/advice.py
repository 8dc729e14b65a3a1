"""Warns of the lessons that bear on what someone is about to do."""

from collections.abc import Sequence
from typing import NamedTuple

from core.limits import MAX_ERROR_CONTEXT_LENGTH
from core.projects.models import Project
from learning.actions.cues import candidates, subject
from learning.actions.detection import is_meant_for
from learning.actions.relevance import MATCHING_ABOVE, match
from learning.actions.vocabulary import without_labels
from learning.learnings.models import Learning, Relation
from learning.text import cleaned
from learning.timing import timed

CANDIDATES = 40
MAX_ADVICE = 10


class Advice(NamedTuple):
    learning: Learning
    score: float
    prevention: list[str]


@timed("matching patterns")
def advise(project: Project, *, context: str, role: str = "") -> list[Advice]:
    """Best first. With a role, other roles' own lessons are left out."""
    context = without_labels(cleaned(context)[:MAX_ERROR_CONTEXT_LENGTH])
    scores = {
        learning: match(context, subject(learning), situation=learning.situation)
        for learning in candidates(project, context, context=context, limit=CANDIDATES)
        if not role or is_meant_for(learning, role)
    }
    matching = [learning for learning, score in scores.items() if score > MATCHING_ABOVE]
    matching.sort(key=lambda each: (scores[each], each.recurrences, each.pk), reverse=True)
    best = matching[:MAX_ADVICE]
    copies = _copies_for(role, best) if role else {}
    return [Advice(each, scores[each], _prevention(each, copies.get(each.pk))) for each in best]


def _copies_for(role: str, learnings: Sequence[Learning]) -> dict[int, Learning]:
    links = Relation.objects.filter(target__in=learnings, kind=Relation.Kind.ADAPTED)
    return {
        link.target_id: link.source
        for link in links.select_related("source")
        if link.source.role == role and link.source.status == Learning.Status.ACTIVE
    }


def _prevention(original: Learning, copy: Learning | None) -> list[str]:
    if copy is None:
        return original.advice
    # Recurrences are counted on the original, and they strengthen the copy's wording too.
    copy.repeats, copy.confirmations = original.repeats, original.confirmations
    return copy.advice

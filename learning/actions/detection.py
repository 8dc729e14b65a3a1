"""Finds the lessons that an action applied. It only reads."""

from collections.abc import Collection
from typing import NamedTuple

from core.projects.models import Project
from learning.actions.claims import Claim, claims_in
from learning.actions.cues import candidates, is_lesson, subject
from learning.actions.relevance import RELEVANT_ABOVE, relevance
from learning.actions.subjects import remedy_of
from learning.learnings.models import Learning, Relation
from learning.timing import timed

CANDIDATES = 16


class Finding(NamedTuple):
    learning: Learning
    claim: Claim
    relevance: float


@timed("detecting bonuses")
def detect_applications(
    project: Project, *, role: str, content: str, context: str = ""
) -> list[Finding]:
    """A sentence that quotes no name counts for one lesson at most: the most relevant."""
    claims = claims_in(content)
    names = {name for claim in claims for name in claim.names}
    named = _named(project, names) if names else {}
    unnamed = " ".join(f"{claim.citation} {claim.deed}" for claim in claims if not claim.names)
    nearby = candidates(project, unnamed, context=context, limit=CANDIDATES) if unnamed else []

    findings = []
    for claim in claims:
        lessons = [named[name] for name in claim.names if name in named] if claim.names else nearby
        scored = [
            Finding(lesson, claim, _relevance(claim, lesson, context))
            for lesson in lessons
            if is_meant_for(lesson, role)
        ]
        relevant = [each for each in scored if each.relevance > RELEVANT_ABOVE]
        relevant.sort(key=lambda each: (each.relevance, each.learning.last_seen_at), reverse=True)
        findings += relevant if claim.names else relevant[:1]
    return findings


def is_meant_for(learning: Learning, role: str) -> bool:
    return not learning.is_role_specific or role == learning.role


def _relevance(claim: Claim, learning: Learning, context: str) -> float:
    remedy = remedy_of(tuple(learning.prevention))
    return relevance(claim, subject(learning), remedy=remedy, context=context)


def _named(project: Project, names: Collection[str]) -> dict[str, Learning]:
    found = project.learnings.filter(name__in=names)
    standing = {learning.name: _standing_for(learning) for learning in found}
    return {name: learning for name, learning in standing.items() if is_lesson(learning)}


def _standing_for(learning: Learning) -> Learning:
    """A role's copy counts for its original, and a merged learning for the one it went into."""
    if learning.kind == Learning.Kind.ADAPTED:
        link = learning.outgoing.filter(kind=Relation.Kind.ADAPTED).first()
        learning = link.target if link else learning
    while learning.merged_into:
        learning = learning.merged_into
    return learning

"""Finds another proposal for the same problem, which a search of the files cannot."""

from datetime import datetime

from django.db.models import Q

from core.review.models import Proposal
from core.search.indexing import read_text
from knowledge.capture import drafts
from knowledge.capture.agents.contract import Candidate
from knowledge.capture.agents.offline.engine import OfflineEngine
from knowledge.capture.lesson import CAPTURE, Lesson
from knowledge.capture.models import Capture
from knowledge.capture.plans import contents_of
from knowledge.capture.routing import AlreadyKnown, Coverage, Route, adds_something
from knowledge.library.docs import read_doc
from knowledge.library.models import Library

Status = Proposal.Status

# Bounds the time under the project's lock. Older ones are still matched by fingerprint.
MAX_COMPARED = 200


def refuse_twin(capture: Capture, lesson: Lesson, *, since: datetime) -> None:
    """Raises AlreadyKnown. `since` is when the lesson's search of the files may have been made."""
    others = capture.job.project.proposals.filter(kind=CAPTURE).exclude(job=capture.job)
    unwritten = Q(status__in=[*Proposal.WAITING, Status.PUBLISHING])
    for twin in others.filter(job__capture__fingerprint=capture.fingerprint):
        if twin.is_waiting or twin.status == Status.PUBLISHING or _is_still_published(twin):
            raise AlreadyKnown(_reason(twin))

    unseen = others.filter(unwritten | Q(status=Status.PUBLISHED, decided_at__gte=since))
    rivals = list(unseen.order_by("-pk")[:MAX_COMPARED])
    relations = OfflineEngine().relate(lesson.summary, list(map(_candidate, rivals)), "")
    for relation in relations.relations:
        if relation.same_problem:
            raise AlreadyKnown(_reason(rivals[relation.candidate]))


def amending_namesake(proposal: Proposal, lesson: Lesson) -> Lesson:
    """If a doc on the same problem has taken the lesson's name, amend it. Raises AlreadyKnown."""
    path = contents_of(lesson, Library.of(proposal.project).solutions_dir).doc_path
    text = read_text(proposal.project, path) if path and lesson.route.creates_doc else None
    if not path or not text:
        return lesson
    doc = Coverage(kind="doc", path=path, title=read_doc(text, path=path).title, text=text)
    found = OfflineEngine().relate(lesson.summary, [Candidate(**doc.model_dump())], "").relations
    if not any(relation.same_problem for relation in found):
        return lesson
    if not adds_something(lesson.draft, doc):
        raise AlreadyKnown(f"Nothing new: {path} now covers this problem.")
    return lesson.routed(Route.AMEND_EXISTING).model_copy(update={"amend_path": path})


def _is_still_published(proposal: Proposal) -> bool:
    """People delete docs by hand, and may then capture the problem again."""
    if proposal.status != Status.PUBLISHED:
        return False
    change = proposal.changes.all()[0]
    current = proposal.project.workspace.read(change.path)
    heading = change.appended.partition("\n")[0].encode()
    return current is not None and heading in current


def _candidate(proposal: Proposal) -> Candidate:
    lesson = Lesson.of(proposal)
    text = drafts.render_doc(lesson.draft, lesson.category or "")
    return Candidate(kind="doc", path="", title=proposal.title, text=text)


def _reason(twin: Proposal) -> str:
    state = "is waiting for review" if twin.is_waiting else "is already published"
    return f"Nothing new: proposal {twin.pk}, “{twin.title}”, covers this problem and {state}."

"""Follows the search index: reads each doc that changed, and links the errors that it quotes."""

from collections.abc import Collection, Sequence
from datetime import datetime, time
from typing import Any

from django.db import transaction
from django.db.models import Min, Q
from django.utils import timezone

from core.projects.models import Project
from core.review.models import Change, Proposal
from core.search.models import Entry
from learning.scores.models import ScoringRules
from learning.signatures import signing
from learning.solutions import quoting
from learning.solutions.matching import Quotes, errors_like, link
from learning.solutions.models import DocLink, Quote, Solution

DOC = "doc"  # The library's kind of entry.
# Docs to a transaction. Ingest waits for it.
BATCH_SIZE = 20


def read_changed_docs(*, project: Project, only: Collection[str] | None, **kwargs: Any) -> None:
    """Compares stamps, so whatever a crash or a race left behind is done the next time."""
    scope = Q() if only is None else Q(path__in=only)
    read = dict(project.solutions.filter(scope).values_list("path", "stamp"))
    docs = project.entries.filter(scope, kind=DOC)
    stamps = {path: _stamp(digest) for path, digest in docs.values_list("path", "digest")}
    changed = sorted(path for path in read | stamps if read.get(path) != stamps.get(path))
    for start in range(0, len(changed), BATCH_SIZE):
        _read(project, changed[start : start + BATCH_SIZE])


def _stamp(digest: str) -> str:
    return f"{quoting.VERSION}:{signing.VERSION}:{digest}"


def _read(project: Project, paths: Sequence[str]) -> None:
    entries = [each for each in project.entries.filter(path__in=paths) if each.kind == DOC]
    approved = _approvals(project, paths)
    solutions = [
        Solution(
            project=project,
            path=entry.path,
            stamp=_stamp(entry.digest),
            title=entry.title,
            is_archived=quoting.is_archived(entry.path, entry.body),
            published_at=approved.get(entry.path) or _written_by(project, entry),
        )
        for entry in entries
    ]
    quotes = [(e.path, each) for e in entries for each in quoting.errors_quoted(e.title, e.body)]
    _store(project, paths, solutions, quotes)


@transaction.atomic
def _store(
    project: Project, paths: Sequence[str], solutions: Sequence[Solution], quotes: Quotes
) -> None:
    ScoringRules.locked(project)
    before = project.solutions.filter(path__in=paths)
    published = dict(before.values_list("path", "published_at"))
    before.delete()
    for solution in solutions:
        solution.published_at = published.get(solution.path, solution.published_at)
    saved = {each.path: each for each in Solution.objects.bulk_create(solutions)}
    Quote.objects.bulk_create(
        Quote(project=project, solution=saved[path], opening=quote.opening, **quote._asdict())
        for path, quote in quotes
    )
    project.doc_links.filter(path__in=paths, status=DocLink.Status.AUTOMATIC).delete()
    link(project, errors_like(project, quotes), quotes)


def _approvals(project: Project, paths: Sequence[str]) -> dict[str, datetime]:
    """When a reviewer approved the proposal that created each file."""
    creations = Change.objects.filter(
        proposal__project=project,
        proposal__status__in=[Proposal.Status.PUBLISHING, Proposal.Status.PUBLISHED],
        path__in=paths,
        before__isnull=True,
    )
    return dict(creations.order_by().values_list("path").annotate(Min("proposal__decided_at")))


def _written_by(project: Project, entry: Entry) -> datetime:
    """The end of the day that it is dated, as an error earlier that day may be its cause."""
    now = timezone.now()
    if entry.date is None or entry.date.year < 1970:
        return now
    return min(now, datetime.combine(entry.date, time.max, project.zone))

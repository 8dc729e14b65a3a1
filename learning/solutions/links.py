"""The docs that solve a learning's error, and a reviewer's corrections to them."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import connection, transaction
from django.db.models import Exists, OuterRef, QuerySet, Subquery

from core.audit.log import record_act
from core.projects.access import Actor
from core.projects.models import Project
from core.search.sources import PAGE_URLS
from learning.learnings.corrections import begin_correction
from learning.learnings.models import Learning
from learning.solutions.models import DocLink, Solution
from learning.solutions.reading import DOC

# An answer is read in a hurry, and often by an agent that pays for each line.
MAX_OFFERED = 5


class LinkedDoc(NamedTuple):
    path: str
    title: str
    url: str  # Of its page, without the host.


class Link(NamedTuple):
    path: str
    title: str
    url: str
    status: str
    decided_by: str


def linked_solution() -> QuerySet[Solution]:
    """For a subquery of links: the link's doc, unless that is gone or archived."""
    return Solution.objects.filter(
        project=OuterRef("project"), path=OuterRef("path"), is_archived=False
    )


def standing_links() -> QuerySet[DocLink]:
    return DocLink.objects.exclude(status=DocLink.Status.REMOVED).filter(Exists(linked_solution()))


def docs_of(project: Project, learning_ids: Collection[int]) -> dict[int, list[LinkedDoc]]:
    """In one query: confirmed docs first, then the newest. A learning with none is left out."""
    if not learning_ids:
        return {}
    # Every posted error asks this, and the ORM takes as long to write it as to record the error.
    # By learning alone: given the project too, SQLite may walk all of its links.
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT link.project_id, link.learning_id, link.path, doc.title"
            f" FROM {DocLink._meta.db_table} link CROSS JOIN {Solution._meta.db_table} doc"
            f" WHERE link.learning_id IN ({', '.join(['%s'] * len(learning_ids))})"
            " AND link.status <> %s AND NOT doc.is_archived"
            " AND doc.project_id = link.project_id AND doc.path = link.path"
            " ORDER BY link.status DESC, doc.published_at DESC, link.path",
            [*learning_ids, DocLink.Status.REMOVED.value],
        )
        rows = cursor.fetchall()
    docs: dict[int, list[LinkedDoc]] = defaultdict(list)
    for owner, learning, path, title in rows:
        if owner == project.pk and len(docs[learning]) < MAX_OFFERED:
            docs[learning].append(LinkedDoc(path, title, _url(project, path)))
    return dict(docs)


def doc_links_of(learning: Learning) -> list[Link]:
    """Removed ones too, so that a reviewer can take that back."""
    links = learning.doc_links.annotate(title=Subquery(linked_solution().values("title")))
    rows = links.order_by("path").values_list("path", "title", "status", "decided_by")
    return [
        Link(path, title, _url(learning.project, path), status, decided_by)
        for path, title, status, decided_by in rows
        if title is not None
    ]


@transaction.atomic
def decide_link(learning: Learning, *, path: str, solves: bool, actor: Actor) -> None:
    """Adds or confirms a link, or removes it for good. Only a reviewer changes it afterwards."""
    begin_correction(learning, actor)
    if not actor.project.solutions.filter(path=path, is_archived=False).exists():
        raise ValidationError({"path": f"The library has no doc at {path}, or it is archived."})
    status = DocLink.Status.CONFIRMED if solves else DocLink.Status.REMOVED
    learning.doc_links.update_or_create(
        path=path, defaults={"project": actor.project, "status": status, "decided_by": actor.name}
    )
    record_act(actor, "linked a doc" if solves else "unlinked a doc", learning, path)


def _url(project: Project, path: str) -> str:
    return PAGE_URLS[DOC](project, path, "")

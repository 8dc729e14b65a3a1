from collections.abc import Sequence
from typing import Any

from rest_framework.request import Request

from core.projects.models import Project
from learning.solutions.links import docs_of


def add_docs(request: Request, project: Project, learnings: Sequence[dict[str, Any]]) -> None:
    """Fills in `docs` of learnings that have been serialized, with one query for them all."""
    docs = docs_of(project, {learning["id"] for learning in learnings})
    for learning in learnings:
        learning["docs"] = [
            doc._asdict() | {"url": request.build_absolute_uri(doc.url)}
            for doc in docs.get(learning["id"], [])
        ]

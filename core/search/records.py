"""Indexes what lives in the database and not in a file. Its part says when it changes."""

from collections.abc import Mapping

from django.db import transaction

from core.projects.models import Project
from core.search.entries import analyse, replace_entries
from core.search.sources import Document


def index_records(project: Project, records: Mapping[str, Document | None]) -> None:
    """Each key is a path that no Markdown file can have. None takes its record out."""
    analysed = {
        path: [analyse(project, path, document)] if document else []
        for path, document in records.items()
    }
    with transaction.atomic():
        project.lock()
        for path, documents in analysed.items():
            replace_entries(project, path, documents)

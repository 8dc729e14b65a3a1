"""Writes documents into the word index."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from core.projects.models import Project
from core.search.bm25 import term_levels
from core.search.fulltext import tokens_for
from core.search.models import Embedding, Entry, Tag, Wording
from core.search.sources import Document


@dataclass(frozen=True)
class Analysed:
    """A document with the slow work done, so that none is left for a transaction."""

    document: Document
    digest: str
    tokens: str


def analyse(project: Project, path: str, document: Document) -> Analysed:
    digest = hashlib.sha256(repr(document).encode()).hexdigest()
    return Analysed(document, digest, tokens_for(project.pk, term_levels(path, document)))


def replace_entries(project: Project, path: str, documents: Sequence[Analysed]) -> None:
    """Make these the entries at a path. The caller holds the project's lock."""
    stored = {entry.anchor: entry for entry in project.entries.filter(path=path).defer("body")}
    for analysed in documents:
        anchor = analysed.document.anchor
        entry = stored.pop(anchor, None) or Entry(project=project, path=path, anchor=anchor)
        is_new = entry.pk is None
        if entry.digest != analysed.digest:
            _save(entry, analysed)
        Wording(entry=entry, tokens=analysed.tokens).save(force_insert=is_new)
    for entry in stored.values():
        entry.delete()


def _save(entry: Entry, analysed: Analysed) -> None:
    if entry.pk:
        entry.tags.all().delete()
        Embedding.objects.filter(entry=entry).delete()
    for field in ("kind", "title", "summary", "body", "category", "date"):
        setattr(entry, field, getattr(analysed.document, field))
    entry.digest = analysed.digest
    entry.save()
    Tag.objects.bulk_create(Tag(entry=entry, name=name) for name in analysed.document.tags)

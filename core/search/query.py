"""The one search."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.projects.models import Project
from core.search.question import read_question
from core.search.snippets import snippet
from core.search.sources import PAGE_URLS
from core.search.words import score_words


@dataclass(frozen=True)
class Hit:
    kind: str
    path: str
    title: str
    body: str
    snippet: str
    url: str
    similarity: float | None


def search(project: Project, text: str, *, kinds: Sequence[str] = (), limit: int = 10) -> list[Hit]:
    words = score_words(project, read_question(text))
    ranked = words.ids[np.argsort(-words.scores)].tolist()[:500]
    scope = project.entries.filter(kind__in=kinds) if kinds else project.entries.all()
    entries = scope.in_bulk(ranked)
    return [
        Hit(
            entry.kind,
            entry.path,
            entry.title,
            entry.body,
            snippet(entry.body, entry.summary, words.rarities),
            PAGE_URLS[entry.kind](project, entry.path, entry.anchor),
            None,
        )
        for entry in [entries[pk] for pk in ranked if pk in entries][:limit]
    ]

"""The one search, by words and by meaning, over everything that a project has indexed."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from core.projects.models import Project
from core.search.meaning import read_meaning
from core.search.question import read_question
from core.search.ranking import rank, shortlist
from core.search.snippets import snippet
from core.search.sources import PAGE_URLS
from core.search.words import TermMatch, score_words


@dataclass(frozen=True)
class Hit:
    kind: str
    path: str
    title: str
    body: str
    snippet: str
    url: str
    similarity: float | None  # The cosine of its nearest passage; None without the model.
    category: str = ""
    date: datetime.date | None = None
    anchor: str = ""
    # For each of the query's terms that some entry holds.
    matches: Mapping[str, TermMatch] = field(default_factory=dict)


def search(
    project: Project,
    text: str,
    *,
    kinds: Sequence[str] = (),
    category: str | None = None,
    tag: str | None = None,
    limit: int = 10,
) -> list[Hit]:
    """The best matches first. Any text is a valid query."""
    question = read_question(text)
    if not question.terms and not question.unfinished:
        return []
    total = project.entries.count()
    words = score_words(project, question, total=total)
    meaning = read_meaning(project, question.text, total=total)
    among = None
    if kinds or category is not None or tag is not None:
        scope = project.entries.matching(kinds=kinds, category=category, tag=tag)
        among = np.array(scope.values_list("pk", flat=True), np.int64)
    ids = shortlist(words, meaning, among=among, limit=limit)
    near = meaning.nearness(ids) if meaning else {}
    entries = rank(ids, question, words, near, limit)
    matches = words.matches_in([entry.pk for entry in entries])
    return [
        Hit(
            kind=entry.kind,
            path=entry.path,
            title=entry.title,
            body=entry.body,
            snippet=snippet(
                body=entry.body,
                summary=entry.summary,
                weights=words.weights,
            ),
            url=PAGE_URLS[entry.kind](project, entry.path, entry.anchor),
            similarity=near[entry.pk].best_passage if entry.pk in near else None,
            category=entry.category,
            date=entry.date,
            anchor=entry.anchor,
            matches=matches[entry.pk],
        )
        for entry in entries
    ]

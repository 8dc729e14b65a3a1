"""Scores a project's entries by the words that they share with a query."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.projects.models import Project
from core.search import bm25, fulltext
from core.search.fulltext import Lookup
from core.search.question import Question

# A word that only starts with what was typed counts for less than that word itself.
COMPLETION_WEIGHT = 0.7


@dataclass(frozen=True)
class WordScores:
    ids: NDArray[np.int64]
    scores: NDArray[np.float64]
    rarities: dict[str, float]  # Of the query's terms that some entry holds.


def score_words(project: Project, question: Question) -> WordScores:
    weights = {Lookup(term): weight for term, weight in question.terms.items()}
    if question.unfinished:
        weights[Lookup(question.unfinished, prefix=True)] = COMPLETION_WEIGHT
    found = fulltext.find(project.pk, list(weights))
    total = project.entries.count()

    ids, scores, rarities = [np.empty(0, np.int64)], [np.empty(0)], {}
    for lookup, by_level in found.items():
        if not by_level:
            continue
        if lookup.prefix and found.get(Lookup(question.unfinished_term)):
            weights[lookup] *= 0.2
        matching, strengths = _strongest(by_level)
        rarity = bm25.rarity(matching=len(matching), total=total)
        rarities.setdefault(lookup.term, rarity)
        ids.append(matching)
        scores.append(strengths * rarity * weights[lookup])
    distinct, positions = np.unique(np.concatenate(ids), return_inverse=True)
    return WordScores(distinct, np.bincount(positions, np.concatenate(scores)), rarities)


def _strongest(by_level: Mapping[int, str]) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Each entry once, at its highest level: a prefix can match several terms of one entry."""
    levels = sorted(by_level, reverse=True)
    groups = [np.fromstring(by_level[level], np.int64, sep=",") for level in levels]
    strengths = np.repeat([bm25.strength(level) for level in levels], list(map(len, groups)))
    ids, first = np.unique(np.concatenate(groups), return_index=True)
    return ids, strengths[first]

"""Scores a project's entries by the words that they share with a query."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.projects.models import Project
from core.search import bm25, fulltext
from core.search.fulltext import Lookup
from core.search.question import Question
from core.search.terms import stem

# What was typed counts for most. Its completions count for little once it is a word itself.
COMPLETION_WEIGHT = 0.8
COMPLETION_WEIGHT_OF_A_WORD = 0.15


@dataclass(frozen=True)
class WordScores:
    ids: NDArray[np.int64]
    scores: NDArray[np.float64]  # The share of `weights` that each of those entries earns.
    weights: dict[str, float]  # Of the query's terms that some entry holds, adding up to 1.


def score_words(project: Project, question: Question) -> WordScores:
    asked = {Lookup(term): weight for term, weight in question.terms.items()}
    completion = Lookup(question.unfinished, prefix=True)
    found = fulltext.find(project.pk, [*asked, completion] if question.unfinished else [*asked])
    is_word = Lookup(stem(question.unfinished)) in found
    asked[completion] = COMPLETION_WEIGHT_OF_A_WORD if is_word else COMPLETION_WEIGHT
    if not found or not question.makes_sense({lookup.term for lookup in found}):
        return WordScores(np.empty(0, np.int64), np.empty(0), {})

    total = project.entries.count()
    ids, scores = [], []
    weights: dict[str, float] = {}
    for lookup, by_level in found.items():
        matching, strengths = _strongest(by_level)
        weight = asked[lookup] * bm25.rarity(matching=len(matching), total=total)
        weights[lookup.term] = weights.get(lookup.term, 0) + weight
        ids.append(matching)
        scores.append(strengths * weight)
    distinct, positions = np.unique(np.concatenate(ids), return_inverse=True)
    whole = sum(weights.values())
    return WordScores(
        distinct,
        np.bincount(positions, np.concatenate(scores) / whole).astype(np.float64),
        {term: weight / whole for term, weight in weights.items()},
    )


def _strongest(by_level: Mapping[int, str]) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Each entry once, at its highest level: a prefix can match several terms of one entry."""
    levels = sorted(by_level, reverse=True)
    groups = [np.fromstring(by_level[level], np.int64, sep=",") for level in levels]
    strengths = np.repeat([bm25.strength(level) for level in levels], list(map(len, groups)))
    ids, first = np.unique(np.concatenate(groups), return_index=True)
    return ids, strengths[first]

"""Fuses words and meaning: roughly over all entries, then closely over the best few.

Scores are added, not ranks. Both run from 0 to 1 whatever the query, so an exact error message
wins by its words, and a paraphrase that shares few of them is left to its meaning.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from core.search.closeness import Phrases, densest
from core.search.meaning import Meaning, Nearness
from core.search.models import Entry
from core.search.passages import MAX_READ_LENGTH
from core.search.question import Question
from core.search.vectors import Ids
from core.search.words import WordScores

WORDS = 0.6  # Against 1 for meaning.
BM25_SHARE, PROXIMITY_SHARE, PHRASE_SHARE = 0.7, 0.3, 0.3
BEST_PASSAGE_SHARE, GIST_SHARE = 0.7, 0.3

PROXIMITY_WIDTH = 400
MAX_CLOSE_TERMS = 16
# Without a word in common, this cosine is needed. Gibberish reaches about 0.3.
MIN_SIMILARITY = 0.38


def shortlist(
    words: WordScores, meaning: Meaning | None, *, among: Ids | None, size: int
) -> list[int]:
    ids, scores = words.ids, WORDS * words.scores
    if meaning:
        ids, positions = np.unique(np.concatenate([ids, meaning.ids]), return_inverse=True)
        scores = np.bincount(positions, np.concatenate([scores, meaning.cosines])).astype(float)
    # The best by words are always in: a doc published a moment ago has no vectors yet.
    by_words = _best(words.ids, words.scores, among)[: size // 3].tolist()
    return list(dict.fromkeys(by_words + _best(ids, scores, among)[:size].tolist()))


def rank(
    entries: Sequence[Entry], question: Question, words: WordScores, near: Mapping[int, Nearness]
) -> list[Entry]:
    by_words = _word_scores(entries, question, words)
    by_meaning = {
        pk: BEST_PASSAGE_SHARE * each.best_passage + GIST_SHARE * each.gist
        for pk, each in near.items()
    }
    # An entry with no vectors yet is taken to be as near in meaning as it is in words.
    guess = max(by_meaning.values(), default=0) / (max(by_words.values(), default=0) or 1)

    def score(entry: Entry) -> float:
        worded = by_words.get(entry.pk, 0)
        return WORDS * worded + by_meaning.get(entry.pk, max(guess, 0) * worded)

    similar = {pk for pk, each in near.items() if each.best_passage >= MIN_SIMILARITY}
    found = [entry for entry in entries if entry.pk in by_words or entry.pk in similar]
    return sorted(found, key=lambda entry: (-score(entry), entry.path, entry.anchor))


def heaviest(weights: Mapping[str, float]) -> dict[str, float]:
    return dict(sorted(weights.items(), key=lambda item: -item[1])[:MAX_CLOSE_TERMS])


def _best(ids: Ids, scores: NDArray[np.float64], among: Ids | None) -> Ids:
    ordered = ids[np.argsort(-scores, kind="stable")]
    return ordered if among is None else ordered[np.isin(ordered, among)]


def _word_scores(
    entries: Sequence[Entry], question: Question, words: WordScores
) -> dict[int, float]:
    listed = np.isin(words.ids, [entry.pk for entry in entries])
    bm25 = dict(zip(words.ids[listed].tolist(), words.scores[listed].tolist(), strict=True))
    phrases, terms = Phrases(question.text, words.weights), heaviest(words.weights)
    texts = {e.pk: f"{e.title}\n{e.body[:MAX_READ_LENGTH]}" for e in entries if e.pk in bm25}
    return {
        pk: BM25_SHARE * bm25[pk]
        + PROXIMITY_SHARE * densest(text, terms, width=PROXIMITY_WIDTH).weight
        + PHRASE_SHARE * phrases.weight_in(text)
        for pk, text in texts.items()
    }

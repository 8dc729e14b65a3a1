"""The line under a knowledge file's title: what the subsystem is about, and its approach."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

from knowledge.consolidation.merging.words import CROSS_REFERENCE, likeness, terms_of
from knowledge.subsystems.entries import Entry, Section

TOPICS = 3
MAX_APPROACH_LENGTH = 130

_WORD = re.compile(r"[^\W\d_]{3,}")
_PHRASE_BREAK = re.compile(r"`[^`]*`|\S*[\d_/.=]\w\S*|[^\w -]| - |\b\w{1,2}\b")


def summary_line(name: str, entries: Sequence[Entry]) -> str:
    own = [entry for entry in entries if not CROSS_REFERENCE.search(entry.text)] or entries
    topics = _listed(_topics(own)) or name.replace("-", " ")
    line = ": ".join(filter(None, [topics, "; ".join(_approach(own))]))
    return f"{line[0].upper()}{line[1:]}."


def _topics(entries: Sequence[Entry]) -> list[str]:
    """The pairs of words that most entries use."""
    spellings: dict[frozenset[str], str] = {}
    counts: Counter[frozenset[str]] = Counter()
    for entry in entries:
        phrases = _PHRASE_BREAK.split(f"{entry.title}; {entry.text}")
        pairs = [" ".join(pair) for each in phrases for pair in pairwise(_WORD.findall(each))]
        for terms, pair in {terms_of(pair): pair for pair in pairs}.items():
            if len(terms) == 2:
                counts[terms] += 1
                spellings[terms] = max(pair, spellings.get(terms, ""))  # Lower case if it occurs.
    chosen: list[frozenset[str]] = []
    for terms, count in counts.most_common():
        if count > 1 and len(chosen) < TOPICS and not any(terms & other for other in chosen):
            chosen.append(terms)
    return [spellings[terms] for terms in chosen]


def _approach(entries: Sequence[Entry]) -> list[str]:
    """The short statements that have most in common with the rest."""
    uses = Counter(chain.from_iterable(terms_of(entry.words) for entry in entries))

    def centrality(text: str) -> float:
        terms = terms_of(text)
        return float(sum(uses[term] ** 0.5 for term in sorted(terms)) / (len(terms) + 3))

    statements = [
        entry.text.rstrip(".")
        for entry in entries
        if entry.section in (Section.DECISIONS, Section.ARCHITECTURE) and entry.text
    ]
    chosen: list[str] = []
    for text in sorted(statements, key=centrality, reverse=True):
        is_new = all(likeness(terms_of(text), terms_of(other)) < 0.25 for other in chosen)
        if is_new and len(text) + sum(map(len, chosen)) <= MAX_APPROACH_LENGTH:
            chosen.append(text)
        if len(chosen) == 2:
            break
    return chosen


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))

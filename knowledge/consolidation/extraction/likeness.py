"""Tells when two findings of a phase say the same, and when the work overruled the research."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from py_rust_stemmers import SnowballStemmer

from knowledge.consolidation.contract import Finding, Kind
from knowledge.consolidation.extraction.candidates import Candidate
from knowledge.consolidation.extraction.wording import sentences
from knowledge.subsystems.entries import Section

# The share of an entry's terms that another must hold to be the same fact. A summary's body
# rewords its frontmatter freely, so less is asked there.
_RETOLD = 0.65
_REWORDED = 0.5
_REPEATED = 0.8
_MIN_CLAIM_TERMS = 4

_STEMMER = SnowballStemmer("english")
_WORD = re.compile(r"[a-z0-9_]+|[^\W\d_a-z]{1,2}")
_FILLER = re.compile(
    "an?|the|of|to|in|on|for|and|or|with|is|are|was|be|as|at|by|its?|this|that|from|use[ds]?|using"
    "|via|so|when|all"
)
_REJECTED = re.compile(
    r"\b(?:over|instead of|rather than|replaced|removed|not) (?:the )?`?([\w.@/-]{3,})"
)
_NEGATION = re.compile(r"\b(?:not|never|no|cannot|disabled?|without)\b|n't", re.IGNORECASE)

Terms = frozenset[str]


@dataclass(eq=False)
class Fact:
    finding: Finding
    worth: float
    origin: float  # Its worth before curation, which differs from one part of a file to the next.
    terms: Terms

    @classmethod
    def of(cls, candidate: Candidate, worth: float) -> Self:
        return cls(candidate.finding, worth, candidate.worth, _terms(candidate.finding.entry.words))


def is_same(fact: Fact, kept: Fact) -> bool:
    one, other = fact.finding, kept.finding
    sections = {one.entry.section, other.entry.section}
    if Section.KEY_FILES in sections:
        return one.entry.title == other.entry.title
    if Section.PITFALLS in sections:
        return _share(fact.terms, kept.terms) >= _RETOLD
    overlap = max(_share(fact.terms, kept.terms), _share(kept.terms, fact.terms))
    if one.passage.path == other.passage.path and fact.origin != kept.origin:
        if sections != {Section.DECISIONS}:
            return overlap >= _RETOLD
        return overlap >= _REWORDED or _overlap(one.entry.text, other.entry.text) >= _RETOLD
    return overlap >= _RETOLD and not (sections == {Section.DECISIONS} and _may_differ(one, other))


def is_better_told(fact: Fact, kept: Fact) -> bool:
    """It says the same in the same document, and gives the reason too."""
    one, other = fact.finding, kept.finding
    return (
        one.passage.path == other.passage.path
        and other.entry.section is Section.DECISIONS
        and bool(one.entry.rationale and not other.entry.rationale)
        and _share(kept.terms, fact.terms) >= _RETOLD
    )


def is_told(finding: Finding, others: Sequence[Finding]) -> bool:
    terms = _terms(finding.entry.words)
    return any(_share(terms, _terms(other.entry.words)) >= _RETOLD for other in others)


def without_overruled(facts: Sequence[Fact]) -> list[Fact]:
    """Drops research that recommends what a summary turned down, or found impossible."""
    choices = [
        fact.finding.entry.text.lower()
        for fact in facts
        if fact.finding.kind is Kind.SUMMARY and fact.finding.entry.section is Section.DECISIONS
    ]
    rejected = {name for choice in choices for name in _REJECTED.findall(choice)}
    denials = (_terms(_NEGATION.sub(" ", each)) for each in choices if _NEGATION.search(each))
    denied = [claim for claim in denials if len(claim) >= _MIN_CLAIM_TERMS]

    def is_overruled(finding: Finding) -> bool:
        text = finding.entry.text.lower()
        named = re.findall(r"[\w.@/-]+", _REJECTED.sub("", text))
        if finding.entry.section is Section.DECISIONS and not rejected.isdisjoint(named):
            return True
        claims = [_terms(each) for each in sentences(text) if not _NEGATION.search(each)]
        return any(_share(denial, claim) >= _REPEATED for denial in denied for claim in claims)

    return [
        it for it in facts if it.finding.kind is not Kind.RESEARCH or not is_overruled(it.finding)
    ]


def _may_differ(one: Finding, other: Finding) -> bool:
    """A reversal shares most of its words with what it reverses. Merging settles those."""
    first, second = one.entry.text.lower(), other.entry.text.lower()
    return (
        set(re.findall(r"\d+", first)) != set(re.findall(r"\d+", second))
        or bool(_NEGATION.search(first)) != bool(_NEGATION.search(second))
        or _REJECTED.findall(first) != _REJECTED.findall(second)
        or _share(_terms(first), _terms(other.entry.words)) < _REPEATED
    )


def _terms(text: str) -> Terms:
    words = [word for word in _WORD.findall(text.lower()) if not _FILLER.fullmatch(word)]
    return frozenset(_STEMMER.stem_words(words))


def _overlap(one: str, other: str) -> float:
    first, second = _terms(one), _terms(other)
    return max(_share(first, second), _share(second, first))


def _share(terms: Terms, others: Terms) -> float:
    return len(terms & others) / max(1, len(terms))

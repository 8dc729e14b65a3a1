"""Keeps each fact once, and of those the ones most worth their space."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from py_rust_stemmers import SnowballStemmer

from knowledge.consolidation.contract import Finding, Kind
from knowledge.consolidation.extraction.candidates import Candidate
from knowledge.subsystems.entries import Entry, Section

MAX_CANDIDATES = 2000  # Of one phase. Each is compared with all that are kept.
_MIN_WORTH = 25
_RETOLD = 0.6  # The share of an entry's terms that another must hold to be the same fact.
_USUAL_SIZE = 170

_STEMMER = SnowballStemmer("english")
_WORD = re.compile(r"[a-z0-9]+|[^\W\d_a-z]{1,2}")
_FILLER = frozenset(
    ["a", "an", "the", "of", "to", "in", "on", "for", "and", "or", "with", "is", "are", "was", "be", "as", "at", "by", "it", "its", "this", "that", "from", "use", "used", "uses", "using", "via", "so", "when", "all"]
)
_REJECTED = re.compile(
    r"\b(?:over|instead of|rather than|replaced|removed|not) (?:the )?`?([\w.@/-]{3,})", re.I
)
_NEGATION = re.compile(r"\b(?:not|never|no|cannot|disabled?|without)\b|n't", re.IGNORECASE)
_SIGNALS = [
    (re.compile(pattern, re.IGNORECASE), factor)
    for pattern, factor in (
        (r"\b(?:never|must|cannot|always|only|not|no|instead of|rather than|over)\b", 1.1),
        (r"\b(?:silent\w*|race|deadlock|leaks?|crash\w*|corrupt\w*|security|requires?)\b", 1.08),
        (r"\btests?\b|\btest_|\btest[A-Z]|\bmock|\bfixture|\bassert", 0.8),
        (r"\b(?:ruff|eslint|prettier|lint\w*|mypy|pre-commit|docstrings?|formatt\w+|typo)\b", 0.55),
        (r"\b(?:unused|missing) (?:\S+ )?(?:import|variable)|\bacceptance (?:criteri|grep)", 0.5),
        (r"\b(?:worktree|checkpoint|executor|orchestrator|planner|TDD|this plan|deferred)\b", 0.55),
        (r"\b(?:STATE|ROADMAP|REQUIREMENTS|SUMMARY|PLAN)\.md|\b(?:task|wave) \d", 0.6),
        (r"\b\d+(?:/\d+)? (?:[\w-]+ ){0,3}(?:tests|cases)\b|\btests? pass|\bcommitted\b", 0.35),
        (r"^(?:this|these|it|they|both|same|also|all \d|verified|confirmed)\b", 0.6),
    )
]


@dataclass
class _Fact:
    order: int
    finding: Finding
    worth: float
    terms: frozenset[str]


def size(entry: Entry) -> int:
    """In a knowledge file, with the marks around it."""
    return len(entry.words) + len(entry.source) + (10 if entry.source else 7)


def curated(candidates: Sequence[Candidate], *, budget: float) -> list[Finding]:
    """In the order that they came in, and no more than `budget` characters of them."""
    facts = [
        _Fact(order, each.finding, _worth(each), _terms(each.finding.entry))
        for order, each in enumerate(candidates)
    ]
    rejected = _rejected(facts)
    facts = [
        each for each in facts if each.worth >= _MIN_WORTH and not _is_overruled(each, rejected)
    ]
    facts.sort(key=lambda fact: -fact.worth)
    kept: list[_Fact] = []
    for fact in facts[:MAX_CANDIDATES]:
        cost = size(fact.finding.entry)
        twin = next((each for each in kept if _is_same(fact, each)), None)
        if twin is None and cost <= budget:
            kept.append(fact)
            budget -= cost
        elif twin and _is_better_told(fact, twin):
            if (extra := cost - size(twin.finding.entry)) <= budget:
                kept[kept.index(twin)] = fact
                budget -= extra
    return [fact.finding for fact in sorted(kept, key=lambda fact: fact.order)]


def is_told(finding: Finding, others: Sequence[Finding]) -> bool:
    terms = _terms(finding.entry)
    return any(_share(terms, _terms(other.entry)) >= _RETOLD for other in others)


def _worth(candidate: Candidate) -> float:
    entry, worth = candidate.finding.entry, candidate.worth
    if entry.section is Section.KEY_FILES:
        return worth
    for signal, factor in _SIGNALS:
        worth *= factor if signal.search(entry.words) else 1
    return float(worth * min(1.05, _USUAL_SIZE / size(entry)) ** 0.2)


def _terms(entry: Entry) -> frozenset[str]:
    words = [word for word in _WORD.findall(entry.words.lower()) if word not in _FILLER]
    return frozenset(_STEMMER.stem_words(words))


def _share(terms: frozenset[str], others: frozenset[str]) -> float:
    return len(terms & others) / max(1, len(terms))


def _is_same(fact: _Fact, kept: _Fact) -> bool:
    one, other = fact.finding, kept.finding
    if Section.KEY_FILES in (one.entry.section, other.entry.section):
        return one.entry.title == other.entry.title
    if one.entry.section is Section.PITFALLS and other.entry.section is not Section.PITFALLS:
        return _share(fact.terms, kept.terms) >= _RETOLD
    if _share(fact.terms, kept.terms) < _RETOLD and _share(kept.terms, fact.terms) < _RETOLD + 0.1:
        return False
    if one.entry.section is other.entry.section is Section.DECISIONS:
        return not _may_differ(one, other)
    return True


def _may_differ(one: Finding, other: Finding) -> bool:
    """A reversal shares most of its words with what it reverses. Merging settles those."""
    if one.passage.path == other.passage.path and one.kind is not Kind.CONTEXT:
        return False
    first, second = one.entry.text, other.entry.text
    return (
        set(re.findall(r"\d+", first)) != set(re.findall(r"\d+", second))
        or bool(_NEGATION.search(first)) != bool(_NEGATION.search(second))
        or _REJECTED.findall(first.lower()) != _REJECTED.findall(second.lower())
        or _share(_terms(Entry(section=Section.DECISIONS, text=first)), _terms(other.entry)) < 0.85
    )


def _is_better_told(fact: _Fact, kept: _Fact) -> bool:
    """It says the same in the same document, and gives the reason too."""
    one, other = fact.finding, kept.finding
    return (
        one.passage.path == other.passage.path
        and other.entry.section is Section.DECISIONS
        and bool(one.entry.rationale and not other.entry.rationale)
        and _share(kept.terms, fact.terms) >= _RETOLD + 0.1
    )


def _rejected(facts: Sequence[_Fact]) -> set[str]:
    """What the summaries decided against, unless they also chose it."""
    choices = [
        fact.finding.entry.text.lower()
        for fact in facts
        if fact.finding.kind is Kind.SUMMARY and fact.finding.entry.section is Section.DECISIONS
    ]
    return {name for choice in choices for name in _REJECTED.findall(choice)}


def _is_overruled(fact: _Fact, rejected: set[str]) -> bool:
    """Research recommended what the work then turned down."""
    finding = fact.finding
    if finding.kind is not Kind.RESEARCH or finding.entry.section is not Section.DECISIONS:
        return False
    advice = _REJECTED.sub("", finding.entry.text.lower())
    return not rejected.isdisjoint(re.findall(r"[\w.@/-]+", advice))

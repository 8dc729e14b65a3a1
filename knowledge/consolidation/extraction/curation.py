"""Keeps each fact once, and of those the ones most worth their space."""

import re
from collections.abc import Sequence

from knowledge.consolidation.contract import Finding
from knowledge.consolidation.extraction.candidates import Candidate
from knowledge.consolidation.extraction.likeness import (
    Fact,
    is_better_told,
    is_same,
    without_overruled,
)
from knowledge.subsystems.entries import Entry, Section

MAX_CANDIDATES = 1000  # Of one phase. Each is compared with all that are kept.
_MIN_WORTH = 41  # Below it an entry is left out, whatever room there is.
_USUAL_SIZE = 170
_MIN_EXPLANATION = 62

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
        (r"^`?test|\bskipped on\b|\bnpm install\b|\binstalled missing\b|\bgsd\b", 0.6),
        (r"^(?:this|these|it|they|both|same|also|all \d|verified|confirmed)\b", 0.6),
        (r"^(?:complete|\d+) \w|\bready for\b|\bunchanged$", 0.6),
        (r"\bplan spec\b|\bnice-to-have\b", 0.5),
    )
]


def size(entry: Entry) -> int:
    """In a knowledge file, with the marks around it."""
    return len(entry.words) + len(entry.source) + (10 if entry.source else 7)


def curated(candidates: Sequence[Candidate], *, budget: float) -> list[Finding]:
    """In the order that they came in, and no more than `budget` characters of them."""
    facts = [Fact.of(each, _worth(each)) for each in candidates]
    ranked = sorted((fact for fact in facts if fact.worth >= _MIN_WORTH), key=lambda it: -it.worth)
    kept: list[Fact] = []
    for fact in without_overruled(ranked[:MAX_CANDIDATES]):
        twin = next((each for each in kept if is_same(fact, each)), None)
        cost = size(fact.finding.entry) - (size(twin.finding.entry) if twin else 0)
        if cost <= budget and (twin is None or is_better_told(fact, twin)):
            kept = [*(each for each in kept if each is not twin), fact]
            budget -= cost
    chosen = set(kept)
    return [fact.finding for fact in facts if fact in chosen]


def _worth(candidate: Candidate) -> float:
    entry, worth = candidate.finding.entry, candidate.worth
    if entry.section is Section.KEY_FILES:
        return worth
    if entry.section is Section.ARCHITECTURE and len(entry.text) < _MIN_EXPLANATION:
        worth *= 0.5  # It names a pattern without saying where it applies.
    for signal, factor in _SIGNALS:
        worth *= factor if signal.search(entry.words) else 1
    return float(worth * min(1.05, _USUAL_SIZE / size(entry)) ** 0.2)

"""Chooses each finding's subsystem: by its summary's hint, and by what it talks of."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import chain

from knowledge.consolidation.merging.index import Known, New
from knowledge.consolidation.merging.lexicon import BEHIND_THE_UI, UI, family_of, is_mentioned
from knowledge.consolidation.merging.vocabulary import resolved
from knowledge.consolidation.merging.words import parts_of, terms_of
from knowledge.subsystems.entries import Section

# What each sign adds to a subsystem's score.
SHARED_WORDS = 1.5  # At most.
HINTED = 0.6
IN_PHASE = 0.25  # Named by a summary of its phase; up to twice that if all of them do.
NAMED = 0.35
IN_TOPICS = 0.15
CUE, MAX_CUES = 0.15, 3
DESIGN_IN_UI = 2
SIDE = 0.4  # For each cue, up to two, by which an entry leans towards the interface or away.

MIN_ENTRIES_OF_A_FILE = 3
SMALL_BATCH = 10


class Router:
    def __init__(self, names: Sequence[str], known: Sequence[Known], new: Sequence[New]) -> None:
        self.names = names
        hints = {tuple(item.finding.hints) for item in new}
        meant = {each: resolved(each, names) for each in hints}
        self._hinted = {item: meant[tuple(item.finding.hints)] for item in new}
        self._phases: defaultdict[str, Counter[str]] = defaultdict(Counter)
        taught: dict[str, list[frozenset[str]]] = {name: [] for name in names}
        for old in known:
            taught[old.subsystem].append(old.terms)
        for item, hinted in self._hinted.items():
            self._phases[item.finding.source].update(hinted)
            for name in hinted:
                taught[name].append(item.terms)
        tags = {(n, t) for item in new for n in self._hinted[item] for t in item.finding.topics}
        for name, topic in tags:
            taught[name].append(terms_of(topic))
        self._counts = {name: Counter(chain.from_iterable(each)) for name, each in taught.items()}
        # Dividing by the whole size would hand every common word to the smallest subsystem.
        self._sizes = {name: (len(each) + 10) ** 0.7 for name, each in taught.items()}

    def route(self, items: Sequence[New], *, filled: Collection[str]) -> dict[New, str]:
        """`filled` are the subsystems that have entries anyway."""
        scores = {item: self.scores(item) for item in items}
        open_names = [*self.names]
        while True:
            homes = {item: max(open_names, key=scores[item].__getitem__) for item in items}
            groups: defaultdict[str, list[New]] = defaultdict(list)
            for item, name in homes.items():
                groups[name].append(item)
            strays = [n for n in groups if n not in filled and self._is_stray(n, groups[n])]
            if not strays or len({*groups, *filled}) == 1:
                return homes
            stray = min(strays, key=lambda name: len(groups[name]))
            open_names = [n for n in open_names if n != stray and (n in groups or n in filled)]

    def scores(self, item: New) -> dict[str, float]:
        scores = self._by_words(item)
        parts, topics = parts_of(item.entry.words), parts_of(" ".join(item.finding.topics))
        phase = self._phases[item.finding.source]
        # A summary whose own name was folded in has said that it differs from its neighbours.
        prior = IN_PHASE / 4 if item.finding.hints and not self._hinted[item] else IN_PHASE
        for name in self.names:
            scores[name] += HINTED * (name in self._hinted[item])
            scores[name] += prior * (name in phase) * (1 + phase[name] / (phase.total() or 1))
            scores[name] += NAMED * is_mentioned(name, parts)
            scores[name] += IN_TOPICS * is_mentioned(name, topics)
            if family := family_of(name):
                scores[name] += CUE * min(len(family.cues & parts), MAX_CUES)
            if family is UI:
                scores[name] += _pull_of_ui(item, parts, is_hinted=self._hinted[item] == [name])
        return scores

    def _by_words(self, item: New) -> dict[str, float]:
        scores = dict.fromkeys(self.names, 0.0)
        hinted = self._hinted[item]
        telling = 2  # So that one shared word decides little.
        for term in sorted(item.terms):
            rates = {
                name: count / self._sizes[name]
                for name, counts in self._counts.items()
                if (count := counts.get(term, 0) - (name in hinted)) > 0
            }
            total = sum(rates.values())
            telling += bool(rates)
            for name, rate in rates.items():
                scores[name] += (rate / total) ** 2
        return {name: SHARED_WORDS * score / telling for name, score in scores.items()}

    def _is_stray(self, name: str, items: list[New]) -> bool:
        is_asked_for = any(name in self._hinted[item] for item in items)
        if family := family_of(name):
            is_asked_for |= all(family.cues & item.terms for item in items)
        if is_asked_for and len(self._hinted) < SMALL_BATCH:
            return False
        fewest = 2 if is_asked_for else MIN_ENTRIES_OF_A_FILE
        return len(items) < fewest or all(item.is_file for item in items)


def _pull_of_ui(item: New, parts: frozenset[str], *, is_hinted: bool) -> float:
    """The interface talks of every feature, so shared words alone would send it everything."""
    if item.entry.section is Section.DESIGN:
        return DESIGN_IN_UI
    shown, behind = len(UI.cues & parts), len(BEHIND_THE_UI & parts)
    if not shown and not is_hinted:
        behind += 1
    # One cue is often a word in another sense: a page of results, a rendered template.
    lean = shown - behind
    return 0 if lean == 1 else SIDE * max(-2, min(lean, 2))

"""Holds settled findings against the knowledge files: what is news, and what it outdates."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from knowledge.consolidation.contract import Kind
from knowledge.consolidation.merging.comparing import Conflict, resembles
from knowledge.consolidation.merging.index import Index, Known, New
from knowledge.consolidation.merging.settling import clash, has_authority, repeats
from knowledge.consolidation.merging.sources import is_before, is_same_phase, names_an_artifact
from knowledge.consolidation.merging.words import CROSS_REFERENCE, share
from knowledge.subsystems.entries import Section

_REASONS = {
    Conflict.TURNED_DOWN: "Superseded: {source} turns this down",
    Conflict.NEW_VALUE: "Superseded: {source} changes the value",
    Conflict.OPPOSITE: "Contradicted: {source} says the opposite",
    Conflict.MOVED: "Superseded: {source} moves it",
}
_REPLACED = "Superseded in {source}"
_FULLER = "Merged: {source} says the same, and more"


@dataclass
class News:
    new: New
    outdated: dict[Known, str] = field(default_factory=dict)  # With the reason.

    @property
    def predecessor(self) -> Known | None:
        """The one whose place it takes."""
        peers = (old for old in self.outdated if old.entry.section is self.new.entry.section)
        return next(peers, None)


class Reconciliation:
    def __init__(self, known: Sequence[Known], findings: Sequence[New]) -> None:
        self.news: list[News] = []
        self.outranked: dict[New, Known] = {}  # Findings that a later phase has overturned.
        self._sources = Counter(item.entry.source for item in known)
        self._index: Index[Known] = Index()
        # The findings have been settled among themselves, so none is held against another
        # that is already in a file. That is what makes a second merge change nothing.
        settled = {new.key for new in findings if not new.is_file}
        present = {item.key for item in known} & settled
        for item in known:
            if item.key not in present:
                self._index.add(item)
        self._reconcile([new for new in findings if new.key not in present])
        outdated = {old for news in self.news for old in news.outdated}
        for new in findings:
            new.rival = None if new.rival in outdated else new.rival

    def _reconcile(self, waiting: list[New]) -> None:
        while waiting:
            before = len(self.news)
            waiting = [new for new in waiting if not self._admit(new)]
            # An entry that stood in for a finding may just have been outdated by another.
            if not any(news.outdated for news in self.news[before:]):
                break

    def _admit(self, new: New) -> bool:
        news = self._key_file(new) if new.is_file else self._statement(new)
        if news:
            self.news.append(news)
            self.outranked.pop(new, None)
            for old in news.outdated:
                self._index.remove(old)
                self._sources[old.entry.source] -= 1
        return bool(news)

    def _key_file(self, new: New) -> News | None:
        listed = self._index.by_key.get(new.key, [])
        if listed and (not new.stored.text or any(old.entry.text for old in listed)):
            return None
        return News(new, dict.fromkeys(listed[:1], "Now with its purpose, from {source}"))

    def _statement(self, new: New) -> News | None:
        news = News(new, self._named_by(new))
        near = [old for old in self._index.near(new) if old not in news.outdated]
        if not news.outdated and any(self._stands_in(old, new) for old in near):
            return None
        for old in near:
            if (found := clash(new, old)) and found.is_certain and self._is_later(old, new):
                self.outranked[new] = old
                return None
        for old in near:
            found = clash(old, new)
            if found and found.is_certain and self._may_replace(new, old):
                news.outdated[old] = _REASONS[found]
            elif _says_more(new, old) and not self._is_later(old, new):
                news.outdated[old] = _FULLER
            elif found and not isinstance(new.rival, Known) and not _is_facet(old):
                new.rival = old
        return news

    def _named_by(self, new: New) -> dict[Known, str]:
        """Those that the engine, or the settling of the findings, found it to overturn."""
        keys = [old.key for old in new.overturned]
        if new.finding.replaces:
            keys.append(Known(new.finding.replaces, "").key)
        named = [old for key in keys for old in self._index.by_key.get(key, ())]
        named = [old for old in named if not is_before(new.finding.source, old.entry.source)]
        # What a person decided is for a person to overturn.
        new.rival = next(filter(_is_by_hand, named), new.rival)
        return {old: _REPLACED for old in named if not _is_by_hand(old)}

    def _stands_in(self, old: Known, new: New) -> bool:
        if repeats(old, new) and not (new.entry.rationale and _says_more(new, old)):
            return True
        # Once a phase is in the files, whatever resembles its entries is a person's edit of them.
        return (
            resembles(old.claim, new.claim)
            and (old.entry.section is new.entry.section or new.finding.kind is not Kind.UAT)
            and any(is_same_phase(new.finding.source, source) for source in self._sources_of(old))
            and clash(old, new) is not Conflict.TURNED_DOWN
        )

    def _is_later(self, old: Known, new: New) -> bool:
        """Only decisions have a source; a bullet may be as late as the latest of them."""
        if new.finding.kind in (Kind.DECISIONS, Kind.LEARNINGS):
            return True
        return any(is_before(new.finding.source, source) for source in self._sources_of(old))

    def _sources_of(self, old: Known) -> list[str]:
        return [old.entry.source] if old.entry.source else [*+self._sources]

    def _may_replace(self, new: New, old: Known) -> bool:
        return has_authority(new) and not _is_by_hand(old) and not self._is_later(old, new)


def _says_more(new: New, old: Known) -> bool:
    return (
        new.entry.section is old.entry.section
        and new.terms > old.terms
        and share(new.claim.said, old.terms) >= 0.5
        and not _is_by_hand(old)
        and not _is_facet(old)
        and repeats(new, old)
    )


def _is_by_hand(old: Known) -> bool:
    return old.entry.section is Section.DECISIONS and not names_an_artifact(old.entry.source)


def _is_facet(old: Known) -> bool:
    return bool(CROSS_REFERENCE.search(old.entry.text)) and not old.entry.source

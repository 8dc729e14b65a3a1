"""Finds the few entries worth comparing with one, so that no merge compares every pair."""

import heapq
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Generic, TypeVar

from knowledge.consolidation.contract import MAX_SUBSYSTEMS, Finding
from knowledge.consolidation.merging.claims import Claim, claim_of
from knowledge.consolidation.merging.scanning import scan_entries
from knowledge.consolidation.merging.words import terms_of
from knowledge.subsystems.entries import Entry, Section
from knowledge.subsystems.writing import TABLE_HEAD, entry_line

NEIGHBOURS = 12
MIN_SHARED_TERMS = 3  # Or half of a short entry's.


class Item:
    """An entry, with what is worked out about it."""

    def __init__(self, entry: Entry, *, stored: Entry | None = None) -> None:
        self.entry = entry
        self.stored = stored or entry  # As its file gives it back.
        self.is_file = entry.section is Section.KEY_FILES and bool(self.stored.title)
        words = self.stored.words
        self.key = self.stored.title.removeprefix("./") if self.is_file else words.casefold()
        self.terms = terms_of(words)

    @cached_property
    def claim(self) -> Claim:
        return claim_of(self.stored)


class Known(Item):
    """It stands in a knowledge file."""

    def __init__(self, entry: Entry, subsystem: str) -> None:
        super().__init__(entry)
        self.subsystem = subsystem


class New(Item):
    """It comes from an artifact."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.entry, stored=_as_stored(finding.entry))
        self.finding = finding
        self.overturned: list[New] = []  # Earlier findings that gave way to it.
        self.rival: Item | None = None


T = TypeVar("T", bound=Item)


@dataclass
class Index(Generic[T]):
    by_key: dict[str, list[T]] = field(default_factory=dict)
    holders: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def add(self, item: T) -> None:
        self.by_key.setdefault(item.key, []).append(item)
        if not item.is_file:
            for term in item.terms:
                self.holders[term].add(item.key)

    def remove(self, item: T) -> None:
        self.by_key[item.key].remove(item)
        if not self.by_key[item.key]:
            del self.by_key[item.key]
            for term in item.terms:
                self.holders[term].discard(item.key)

    def near(self, item: Item) -> list[T]:
        """The closest first, whatever the order that they were added in."""
        shared: Counter[str] = Counter()
        for term in item.terms:
            shared.update(self.holders.get(term, ()))
        fewest = min(MIN_SHARED_TERMS, (len(item.claim.said) + 1) // 2)
        closest = heapq.nlargest(NEIGHBOURS, [(n, key) for key, n in shared.items() if n >= fewest])
        if rejected := item.claim.rejected:
            named = set.intersection(*(self.holders[term] for term in rejected))
            closest += heapq.nlargest(NEIGHBOURS, ((shared[key], key) for key in named))
        if (placement := item.claim.placement) and placement.is_move:
            moved = terms_of(min(placement.things))
            named = set(self.by_key).intersection(*(self.holders[term] for term in moved))
            closest += heapq.nlargest(NEIGHBOURS, ((shared[key], key) for key in named))
        keys = dict.fromkeys(key for _, key in closest)
        return [each for key in keys for each in self.by_key[key]]


@lru_cache(maxsize=2 * MAX_SUBSYSTEMS)
def known_in(subsystem: str, text: str) -> tuple[Known, ...]:
    """A phase changes few files, so a worker that sees the next one need not read the rest."""
    return tuple(Known(entry, subsystem) for entry in scan_entries(text))


def _as_stored(entry: Entry) -> Entry:
    head = TABLE_HEAD if entry.section is Section.DECISIONS else []
    text = "\n".join([f"## {entry.section}", "", *head, entry_line(entry)])
    return next(iter(scan_entries(text)), entry)

"""Which of the entries that exist a model is shown, so that it can overturn them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from knowledge.subsystems.entries import Entry

KNOWN_CHARS = 12_000
_ENTRY_CHARS = 400


@dataclass(frozen=True)
class Known:
    subsystem: str
    entry: Entry

    @cached_property
    def line(self) -> str:
        return f"{self.subsystem or 'unfiled'}, {self.entry.section}: {self.entry.words}"[
            :_ENTRY_CHARS
        ]

    @cached_property
    def terms(self) -> set[str]:
        return _terms(self.entry.words)


def nearest(known: Sequence[Known], text: str) -> list[Known]:
    """As many as fit, those most about `text` first: a grown project costs no more per call."""
    terms = _terms(text)
    ranked = sorted(known, key=lambda each: -len(each.terms & terms) / (len(each.terms) + 1))
    room = KNOWN_CHARS
    return [each for each in ranked if (room := room - len(each.line)) >= 0]


def _terms(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.casefold()))

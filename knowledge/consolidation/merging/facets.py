"""Tells a subsystem of the few entries in other files that bear on it."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from knowledge.consolidation.contract import Revision
from knowledge.consolidation.merging.lexicon import is_mentioned
from knowledge.consolidation.merging.words import CROSS_REFERENCE, parts_of
from knowledge.subsystems.entries import Entry, Section

MAX_SHARE_OF_TEXT = 0.03
MAX_PER_PAIR = 1
MIN_WORDS = 5  # Fewer make no sense away from their file.

_CODE = re.compile(r"`[^`]*`|(?<!\S)\S*[/_.]\w\S*")  # A folder in a path is no mention.


def facets(revisions: Sequence[Revision], names: Collection[str]) -> list[Revision]:
    added = [(each, each.after) for each in revisions if each.after and not each.is_dropped]
    budget = MAX_SHARE_OF_TEXT * sum(len(entry.words) for _, entry in added)
    pairs: Counter[tuple[str, str]] = Counter()
    found = []
    for revision, entry in sorted(added, key=lambda pair: len(pair[1].text)):
        if revision.rival or not _can_stand_alone(entry):
            continue
        home, parts = revision.subsystem, parts_of(_CODE.sub(" ", entry.text))
        text = f"{entry.text.rstrip('.')} (see {home} subsystem)"
        for name in names:
            is_wanted = name != home and pairs[home, name] < MAX_PER_PAIR and len(text) <= budget
            if is_wanted and is_mentioned(name, parts):
                budget -= len(text)
                pairs[home, name] += 1
                found.append(
                    Revision(
                        id=0,
                        subsystem=name,
                        after=Entry(section=Section.ARCHITECTURE, text=text),
                        reason=f"It belongs to {home}, and bears on {name} too.",
                        passage=revision.passage,
                    )
                )
    return found


def _can_stand_alone(entry: Entry) -> bool:
    return (
        entry.section in (Section.DECISIONS, Section.ARCHITECTURE)
        and len(entry.text.split()) >= MIN_WORDS
        and not CROSS_REFERENCE.search(entry.text)
    )

"""The line under a knowledge file's title: what the subsystem is about, and its approach."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

from knowledge.consolidation.merging.claims import claim_of
from knowledge.consolidation.merging.vocabulary import names_in
from knowledge.consolidation.merging.words import CROSS_REFERENCE, likeness, terms_of
from knowledge.subsystems.entries import Entry, Section

TOPICS = 4
MAX_APPROACH_LENGTH = 130

_TAG = re.compile(r"[a-z][a-z-]+")
_DETAIL = re.compile(r"[`_=(:/]|\d|\b(?:tests?|updated|added|check|fixed)\b", re.I)


def summary_line(name: str, entries: Sequence[Entry], topics: Iterable[str]) -> str:
    own = [entry for entry in entries if not CROSS_REFERENCE.search(entry.text)] or entries
    line = f"Covers {_listed(_main_topics(name, own, topics)) or name.replace('-', ' ')}"
    return ": ".join(filter(None, [line, "; ".join(_approach(own))])) + "."


def _main_topics(name: str, entries: Sequence[Entry], topics: Iterable[str]) -> list[str]:
    """The tags that most entries bear out. One of two words says more than one of one."""
    said = [terms_of(entry.words) for entry in entries]
    tags = {
        tag: terms_of(tag) for tag in sorted({*topics}) if _TAG.fullmatch(tag) and names_in(tag)
    }
    weights = {tag: sum(terms <= each for each in said) * len(terms) for tag, terms in tags.items()}
    rejected = {claim_of(entry).rejected for entry in entries}
    chosen: list[str] = []
    for tag in sorted(tags, key=weights.__getitem__, reverse=True):
        is_new = tag != name and not any(tags[tag] & tags[other] for other in chosen)
        if weights[tag] > 1 and is_new and tags[tag] not in rejected:
            chosen.append(tag)
    return [tag.replace("-", " ") for tag in chosen[:TOPICS]]


def _approach(entries: Sequence[Entry]) -> list[str]:
    """Short choices, in plain words, that have most in common with the rest."""
    uses = Counter(chain.from_iterable(terms_of(entry.words) for entry in entries))

    def merit(entry: Entry) -> float:
        claim = claim_of(entry)
        centrality = sum(uses[term] ** 0.5 for term in sorted(claim.said)) / (len(claim.said) + 3)
        choice = 1 + 0.4 * bool(claim.rejected) + 0.2 * bool(claim.scope)
        return float(centrality * choice / (1 + 0.3 * len(_DETAIL.findall(entry.text))))

    sections = (Section.DECISIONS, Section.ARCHITECTURE)
    statements = [entry for entry in entries if entry.section in sections and entry.text]
    chosen: list[str] = []
    for text in (entry.text.rstrip(".") for entry in sorted(statements, key=merit, reverse=True)):
        is_new = all(likeness(terms_of(text), terms_of(other)) < 0.25 for other in chosen)
        if is_new and len(text) + sum(map(len, chosen)) <= MAX_APPROACH_LENGTH:
            chosen.append(text)
        if len(chosen) == 2:
            break
    return chosen


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))

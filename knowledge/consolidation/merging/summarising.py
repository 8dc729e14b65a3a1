"""The line under a knowledge file's title. It quotes no entry, so no edit makes it untrue."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import PurePosixPath

from knowledge.consolidation.merging.claims import claim_of
from knowledge.consolidation.merging.lexicon import TESTING
from knowledge.consolidation.merging.vocabulary import names_in, synonym
from knowledge.consolidation.merging.words import CROSS_REFERENCE, parts_of, terms_of
from knowledge.subsystems.entries import Entry, Section

TOPICS = 4
MODULES = 3

_TAG = re.compile(r"[a-z][a-z-]+")
_NOUN = re.compile(r"[a-z]{4,}(?<!ed)(?<!ly)")
_MODULE = re.compile(r"(?!index\.)[^\W_][\w-]*\.(?!(?:md|json|lock|txt)$)\w+")


def summary_line(name: str, entries: Sequence[Entry], topics: Iterable[str]) -> str:
    own = [entry for entry in entries if not CROSS_REFERENCE.search(entry.text)] or entries
    subjects = _main_topics(name, own, topics)
    if len(subjects) < 2:
        subjects = _main_topics(name, own, [*subjects, *_recurring_phrases(own)])
    if len(subjects) < TOPICS and not terms_of(name) & terms_of(" ".join(subjects)):
        subjects.insert(0, name)
    line = f"Covers {_listed(subjects)}".replace("-", " ")
    modules = _listed([f"`{module}`" for module in _main_modules(name, own)])
    return f"{line}, with code in {modules}." if modules else f"{line}."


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
        is_name = tag == name or ("-" not in tag and synonym(tag, [name]))
        is_new = not is_name and not any(tags[tag] & tags[other] for other in chosen)
        if weights[tag] > 1 and is_new and tags[tag] not in rejected:
            chosen.append(tag)
    return chosen[:TOPICS]


def _recurring_phrases(entries: Sequence[Entry]) -> list[str]:
    """Stand-ins for tags: pairs of plain words that several entries use."""
    uses = Counter(
        pair for entry in entries for pair in dict.fromkeys(pairwise(entry.text.lower().split()))
    )
    return [
        "-".join(pair)
        for pair, count in uses.most_common()
        if count > 2 and all(_NOUN.fullmatch(word) and terms_of(word) for word in pair)
    ][:TOPICS]


def _main_modules(name: str, entries: Sequence[Entry]) -> list[str]:
    """The key files that are named after the subsystem, or talked of most."""
    paths = [entry.title for entry in entries if entry.section is Section.KEY_FILES]
    if name not in TESTING.names:
        paths = [path for path in paths if not parts_of(path) & parts_of("test spec")]
    files = dict.fromkeys(PurePosixPath(path).name for path in paths)
    uses = Counter(term for entry in entries for term in terms_of(entry.words))

    def weight(file: str) -> tuple[bool, int]:
        mentions = min((uses[term] for term in terms_of(PurePosixPath(file).stem)), default=0)
        return bool(parts_of(name) & parts_of(file)), mentions

    return sorted(filter(_MODULE.fullmatch, files), key=weight, reverse=True)[:MODULES]


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))

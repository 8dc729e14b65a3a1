"""Finds the passages of a long message or output that a section was written from."""

import re
from itertools import groupby
from typing import NamedTuple

from knowledge.capture.transcripts.conversation import Entry

# A text this short is shown whole.
SHORT = 240
# A sentence is a source if the section has this share of its words, and at least so many.
QUOTED_SHARE, QUOTED_WORDS = 0.7, 2
GAP = "[…]"

# A line or a sentence, with the space after it.
_SENTENCE = re.compile(r".+?(?:[.!?](?=\s)|[。！？]|(?=\n)|\Z)\s*+", re.DOTALL)
_WORD = re.compile(r"\w{3,}")


class Passage(NamedTuple):
    text: str
    is_source: bool = False


def passages(text: str, section: str) -> list[Passage]:
    """`text` with its sources marked and, unless it is short, the long stretches between cut."""
    sentences = _SENTENCE.findall(text)
    marked = zip(sentences, _sources(sentences, _words(section)), strict=True)
    runs = [
        Passage("".join(sentence for sentence, _ in run), is_source)
        for is_source, run in groupby(marked, key=lambda pair: pair[1])
    ]
    if len(text) <= SHORT:
        return runs
    if not any(run.is_source for run in runs):
        return [Passage(f"{text[:SHORT].rsplit(' ', 1)[0]} {GAP}")]
    return [run if run.is_source else _cut(run) for run in runs]


def closest_first(entries: list[Entry], section: str) -> list[Entry]:
    """Only the first few are in view, and the earliest is often a dead end."""
    words = _words(section)
    return sorted(entries, key=lambda entry: -len(words & _words(f"{entry.text} {entry.output}")))


def _sources(sentences: list[str], section: set[str]) -> list[bool]:
    own = [_words(sentence) for sentence in sentences]
    shared = [len(words & section) for words in own]
    quoted = [
        count >= max(QUOTED_WORDS, QUOTED_SHARE * len(words))
        for count, words in zip(shared, own, strict=True)
    ]
    if any(quoted):
        return quoted
    # A language model uses its own words, so the nearest sentence stands for its source.
    most = max([*shared, QUOTED_WORDS + 1])
    return [count == most for count in shared]


def _cut(run: Passage) -> Passage:
    if len(run.text.strip()) <= SHORT // 6:
        return run
    return Passage(GAP + ("\n" if run.text.endswith("\n") else " "))


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))

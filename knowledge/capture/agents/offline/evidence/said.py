"""The sentences of a conversation, as a doc would state them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from knowledge.capture.agents.offline.evidence.prompts import own_words
from knowledge.capture.agents.offline.language.passages import Passage, parse_message
from knowledge.capture.agents.offline.language.voice import instruction, statement
from knowledge.capture.agents.offline.language.words import says_the_same
from knowledge.capture.transcripts.conversation import Entry


def sentences(entry: Entry) -> tuple[Passage, ...]:
    if entry.kind == "prompt":
        return own_words(entry)
    return parse_message(entry.text, entry.id).passages if entry.kind == "reply" else ()


def statements(passages: Iterable[Passage]) -> Iterator[Passage]:
    return (replace(p, text=text) for p in passages if (text := statement(p.text)))


def instructions(passages: Iterable[Passage]) -> Iterator[Passage]:
    return (replace(p, text=text) for p in passages if (text := instruction(p.text)))


def fresh(passages: Iterable[Passage], known: Iterable[Passage] = ()) -> list[Passage]:
    """Only the passages that add to what is already known, and to each other."""
    seen = [passage.text for passage in known]
    kept = []
    for passage in passages:
        if not any(says_the_same(passage.text, text) for text in seen):
            kept.append(passage)
            seen.append(passage.text)
    return kept


def split_at_reason(passage: Passage) -> tuple[Passage, Passage] | None:
    """The effect and the reason of a sentence that gives both."""
    joint = re.search(r",? (?:because(?! of)|since(?= the ))\s", passage.text)
    if joint is None or passage.text[: joint.start()].count("`") % 2:
        return None
    effect, reason = passage.text[: joint.start()], passage.text[joint.end() :]
    return replace(passage, text=effect), replace(passage, text=reason)


def within(passages: Iterable[Passage], characters: int) -> list[Passage]:
    """The first passages that fit, not ending on a lead-in to something left out."""
    kept: list[Passage] = []
    for passage in passages:
        characters -= len(passage.text)
        if kept and characters < 0:
            break
        kept.append(passage)
    while len(kept) > 1 and kept[-1].text.endswith(":") and len(kept[-1].text) < 70:
        kept.pop()
    return kept

"""A message taken apart into sentences, each knowing where it stood."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from knowledge.capture.agents.offline.language.markup import unlink_files

MAX_SENTENCE = 700

_FENCE = re.compile(r"\s*(`{3,}|~{3,})\s*([\w+#-]*)[^`]*$")
_BULLET = re.compile(r"\s*(?:[-*•+]|\d{1,2}[.)])\s+(?:\[[ x]\] )?")
_HEADING = re.compile(r"#{1,6} +(.+)|\*\*([^*]{2,80})\*\*:?$|([A-Z][\w' ]{2,28}):$")
_LABEL = re.compile(
    r"\W{0,4}(?:the )?(root cause|cause|problem|issue|bug|symptoms?|fix|solution|resolution|why"
    r"|prevention|lesson|tried|error|result|summary|impact|before|after|note)(?:\*\*)?(?::"
    r"| [—-] )(?:\*\*)? *",
    re.IGNORECASE,
)
_BREAK = re.compile(r"`[^`]*`|(?<!e\.g)(?<!i\.e)(?<!\bvs)(?<!\betc)(?<!\.)([.!?][*\")]{0,2} +)")


@dataclass(frozen=True)
class Passage:
    """One sentence of a message."""

    text: str
    source: int  # The id of the entry.
    block: int = 0  # Sentences of one paragraph or list item share it.
    heading: str = ""  # The heading or label it stands under, in lower case.
    bullet: int = 0  # 1 for a list item, 2 for one that is nested.


@dataclass(frozen=True)
class Snippet:
    """A fenced block of a message."""

    text: str
    language: str
    source: int
    block: int


@dataclass(frozen=True)
class Message:
    passages: tuple[Passage, ...]
    snippets: tuple[Snippet, ...]


def split_sentences(text: str) -> Iterator[str]:
    start = 0
    for match in _BREAK.finditer(text):
        if match[1]:
            yield text[start : match.end()].strip()
            start = match.end()
    if rest := text[start:].strip():
        yield rest


@lru_cache(maxsize=512)
def parse_message(text: str, source: int) -> Message:
    passages: list[Passage] = []
    snippets: list[Snippet] = []
    heading, lasting = "", False
    for block, (language, body) in enumerate(_blocks(text)):
        if language is not None:
            snippets.append(Snippet(body, language, source, block))
            continue
        bullet = _BULLET.match(body)
        line = unlink_files(body[bullet.end() :] if bullet else body).strip().removeprefix("> ")
        if not bullet and (title := _HEADING.match(line)):
            heading, lasting = title[title.lastindex or 0].lower().strip("*: "), not title[3]
            if not title[3] or len(line.split()) < 3:
                continue
        elif not bullet and not lasting and passages and passages[-1].heading == heading:
            heading = ""
        depth = (2 if body.startswith("  ") else 1) if bullet else 0
        label = _LABEL.match(line)
        if label and not bullet:
            heading, lasting = label[1].lower(), False
        passages.extend(
            Passage(sentence, source, block, label[1].lower() if label else heading, depth)
            for sentence in split_sentences(line[label.end() :] if label else line)
            if len(sentence) <= MAX_SENTENCE
        )
    return Message(tuple(passages), tuple(snippets))


def _blocks(text: str) -> Iterator[tuple[str | None, str]]:
    """Each paragraph or list item as (None, text), and each fence as (language, text)."""
    lines = iter(text.splitlines())
    held: list[str] = []
    for line in lines:
        opening = _FENCE.match(line[:200])
        if held and (opening or not _continues(held[-1], line)):
            yield None, " ".join(held)
            held = []
        if opening:
            yield opening[2].lower(), "\n".join(_until_closed(lines, opening[1]))
        elif line.strip() and not line.lstrip().startswith(("|", "---", "│", "┌", "├", "└")):
            held.append(line.strip() if held else line.rstrip())
    if held:
        yield None, " ".join(held)


def _continues(previous: str, line: str) -> bool:
    """Whether the line is the rest of a sentence that was wrapped to fit a window."""
    if not 55 <= len(previous) <= 160 or previous.endswith((":", ".", "?", "!", "\\")):
        return False
    is_text = re.match(r"\s*[\w`(\"]", line) and not _BULLET.match(line)
    return bool(is_text) and not previous.startswith("#") and not re.match(r"\s*\S+:", line)


def _until_closed(lines: Iterator[str], opening: str) -> Iterator[str]:
    for line in lines:
        if line.strip().startswith(opening) and not line.strip().strip(opening[0]):
            return
        yield line

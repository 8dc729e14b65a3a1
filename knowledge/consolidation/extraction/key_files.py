"""Picks the few files of a summary that matter, each with its purpose."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import PurePosixPath

from knowledge.consolidation.extraction.blocks import Part
from knowledge.consolidation.extraction.candidates import Collector, Worth
from knowledge.consolidation.extraction.fields import Field
from knowledge.consolidation.extraction.wording import cleaned, first_clause, says_nothing
from knowledge.subsystems.entries import Entry, Section

MAX_FILES = 200  # Of one summary.

_PATH = re.compile(
    r"[*`]*((?:[\w@.\[\]+$-]|\(\w+\)/|/){1,240})[*`]*(?: \((?:new|created|modified)\))?", re.I
)
_INCIDENTAL = re.compile(
    r"^(?:\.planning|/|\.\.)|(?:^|/)(?:tests?|__tests__|spec|e2e|fixtures|dist)/|(?:^|/)test_"
    r"|[._-](?:test|spec)\.|lock\.(?:json|yaml)$|\.(?:lock|sum|png|jpe?g|svg|ico|snap)$"
    r"|(?:^|/)(?:\.gitignore|package\.json|CHANGELOG\.md)$"
)
_FILE_KEYS = {"key-files", "files-created", "files-modified", "files-changed"}
_TALLY = re.compile(r"(?:\S+ ){1,2}(?:lines|changes|edits|additions)\b.*", re.IGNORECASE)
_EDIT = re.compile(
    r"^(?:updated|modified|changed|removed|replaced|fixed|renamed)\b|^added .*\bimports?\b", re.I
)
_MAX_PURPOSE = 110
_LEADING = 2  # So many of a summary's files outrank its prose.


def named_paths(fields: Sequence[Field]) -> dict[str, Field]:
    files = [each for each in fields if _FILE_KEYS & {*each.keys} and "deleted" not in each.keys]
    listed = files[:MAX_FILES]
    return {
        path: each for each in listed if (path := _split(each.members.get("path", each.text))[0])
    }


def read_key_files(
    fields: Sequence[Field], parts: Sequence[Part], collector: Collector, *, title: str
) -> None:
    listed = named_paths(fields)
    told = {path: (each.line, each.text, _split(each.text)[1]) for path, each in listed.items()}
    for path, line, passage, purpose in islice(_described(parts), MAX_FILES):
        path = next((each for each in listed if each.endswith(f"/{path}")), path)
        if purpose and (path in told or not listed):
            told[path] = (line, passage, purpose)
    text = collector.artifact.text

    def prominence(path: str) -> int:
        is_new = path in listed and "created" in listed[path].keys
        return (
            text.count(PurePosixPath(path).name)
            + text.count(PurePosixPath(path).stem) // 3
            + 3 * is_new
        )

    paths = sorted(
        (each for each in told if not _INCIDENTAL.search(each)), key=prominence, reverse=True
    )
    for rank, path in enumerate(paths):
        line, passage, purpose = told[path]
        if not (purpose := _purpose(path, purpose)):
            if rank >= _LEADING:
                continue
            purpose = title
        worth = Worth.ESSENTIAL - 15 * rank if rank < _LEADING else Worth.USEFUL - 3 * rank
        collector.add(
            line, passage, worth, Entry(section=Section.KEY_FILES, title=path, text=purpose)
        )


def _purpose(path: str, told: str) -> str:
    """Empty if what is told of the file does not say what it is for."""
    clause = first_clause(cleaned(re.sub(rf"(?: at| in)? ?`{re.escape(path)}`", "", told)))
    clause = re.sub(r" (?:that|which|with)$", "", clause)
    if _EDIT.search(clause):
        return ""
    clause = re.sub(r"^(?:added|created|implemented|extended with) ", "", clause, flags=re.I)
    is_telling = " " in clause and len(clause) <= _MAX_PURPOSE and not _TALLY.fullmatch(clause)
    return clause if is_telling and not says_nothing(clause) else ""


def _described(parts: Sequence[Part]) -> Iterator[tuple[str, int, str, str]]:
    for part in parts:
        if (path := _split(part.heading)[0]) and part.blocks:
            yield path, part.line, part.blocks[0].text, part.blocks[0].body
        elif part.is_under(r"\bfiles\b"):
            for block in part.blocks:
                path, purpose = _split(block.text)
                if path:
                    purpose = [*block.cells.values()][-1] if block.cells else purpose
                    yield path, block.line, block.text, purpose


def _split(text: str) -> tuple[str, str]:
    match = _PATH.match(text)
    if not match or not re.search(r"\.[A-Za-z]\w*$|file$", match[1]):
        return "", ""
    rest = text[match.end() :].lstrip(" —–-:#|")
    return match[1].removeprefix("./"), rest[1:-1] if re.fullmatch(r"\([^()]*\)", rest) else rest

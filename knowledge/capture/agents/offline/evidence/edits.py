"""Which edits can be part of a fix."""

import re
from collections.abc import Iterator, Sequence

from knowledge.capture.agents.offline.language import cues
from knowledge.capture.transcripts.conversation import Entry

_NOTES = re.compile(
    r"(?:^|/)(?:MEMORY\.md|\.claude/(?:plans|projects)/|\.specstory/|tmp/|TODO\.md)"
)
_DOCUMENT = re.compile(r"\.(?:md|mdx|rst|adoc)$|(?:^|/)(?:CHANGELOG|README|LICENSE)[^/]*$")
_TEST = re.compile(
    r"(?:^|/)(?:tests?|__tests__|spec|testdata)/|(?:^|/)test_|[._](?:test|spec)\.|Tests?\.\w+$"
)
_DEBUG_PRINT = re.compile(
    r"(?i)(?:print\w*|console\.log|\.logf?|puts|dbg!)\(.{0,40}debug|\bdump\(|breakpoint\("
)


def is_document(path: str) -> bool:
    return bool(_DOCUMENT.search(path))


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_kept_change(entry: Entry) -> bool:
    return (
        entry.kind == "edit"
        and entry.outcome in ("ok", "unknown")
        and not _NOTES.search(entry.path)
    )


def added_lines(diff: str) -> list[str]:
    return [
        line[1:].strip() for line in diff.splitlines() if line.startswith("+") and line[1:].strip()
    ]


def without_instruments(entries: Sequence[Entry]) -> Iterator[Entry]:
    """The entries without edits that only added or removed logging and timing to look inside."""
    announced = False
    for entry in entries:
        if entry.kind in ("reply", "prompt"):
            announced = entry.kind == "reply" and _announces_instruments(entry.text)
        if entry.kind != "edit" or not (announced or _only_prints(entry.text)):
            yield entry


def _announces_instruments(reply: str) -> bool:
    ending = reply[-300:]
    return bool(cues.INSTRUMENTS.search(ending)) and not re.search(r"(?i)\bfix", ending)


def _only_prints(diff: str) -> bool:
    added = added_lines(diff)
    return bool(added) and 2 * sum(bool(_DEBUG_PRINT.search(line)) for line in added) >= len(added)

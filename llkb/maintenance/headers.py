"""The comments that say which journey, and which version of the store, a test was made from."""

import re
from datetime import datetime

from llkb.times import read_time, spell_time


def _tag(names: str, value: str) -> re.Pattern[str]:
    comment = r"^[\ufeff \t]*(?://|/?\*).*?"
    return re.compile(rf"({comment}(?:{names}))[ \t]*({value})", re.MULTILINE)


VERSION = _tag("@llkb-version|ARTK:LLKB_VERSION:", r"[^\s*]*")
ENTRIES = _tag("@llkb-entries", r"\d+")
# An id goes into commands and paths, so it can be neither an option nor a way out of a folder.
JOURNEY = _tag(r"@journey(?=\s)|\bJourney:", r"\w[\w.-]*")


def version_of(source: str) -> datetime | None:
    found = VERSION.search(source)
    return read_time(found[2]) if found else None


def journey_of(source: str) -> str | None:
    found = JOURNEY.search(source)
    return found[2] if found else None


def stamped(source: str, *, version: datetime, entries: int) -> str:
    """Keeps the header's form. A file with no version gains a first line."""
    source = ENTRIES.sub(rf"\1 {entries}", source, count=1)
    if VERSION.search(source):
        return VERSION.sub(rf"\1 {spell_time(version)}", source)
    body = source.removeprefix("\ufeff")
    newline = "\r\n" if "\r\n" in body else "\n"
    return f"{source.removesuffix(body)}/** @llkb-version {spell_time(version)} */{newline}{body}"

"""The stretch of a document that best shows why it was found."""

import re
from collections.abc import Mapping

LENGTH = 240
LEAD = 60
MAX_SCANNED = 100_000

_FRONTMATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_MARKUP = re.compile(r"^[ >]{0,8}(?:#{1,6} |[-*] |```.*|~~~.*)|\*\*|`|\]\([^)\s]{0,200}\)", re.M)


def snippet(body: str, summary: str, rarities: Mapping[str, float]) -> str:
    return _cut(summary or plain(_FRONTMATTER.sub("", body)[:2000]))


def plain(markdown: str) -> str:
    return " ".join(_MARKUP.sub("", markdown).split())


def _cut(text: str) -> str:
    return text if len(text) <= LENGTH else text[:LENGTH].rsplit(" ", 1)[0] + "…"

"""Cross-references between knowledge files: `(see api subsystem)` and `(see api)`."""

import re
from collections.abc import Callable

_NAME = r"(?:`[\w-]{1,40}+`|[\w-]{1,40}+)"
_NAMES = rf"{_NAME}(?:(?:,? and |,? or |, | & |/){_NAME}){{0,11}}"
_SEE = r"see:?\s++(?:also\s++)?(?:the\s++)?"
# Code is matched first, so that a reference inside it is passed over.
_REFERENCE = re.compile(
    r"^[ \t]*+(?P<fence>```|~~~)(?s:.*?)(?:^[ \t]*+(?P=fence)|\Z)|`[^`\n]*+`"
    rf"|\({_SEE}(?P<bare>{_NAMES})(?=\))"
    rf"|\b{_SEE}(?P<worded>{_NAMES})(?=\s++subsystems?\b)",
    re.IGNORECASE | re.MULTILINE,
)


def with_references(text: str, replace: Callable[[str], str | None]) -> str:
    """`replace` takes each name as it is written; None leaves it."""

    def name(match: re.Match[str]) -> str:
        return match[0] if match[0] in ("and", "or") else replace(match[0]) or match[0]

    def reference(match: re.Match[str]) -> str:
        if not (names := match["bare"] or match["worded"]):
            return match[0]
        return match[0].removesuffix(names) + re.sub(_NAME, name, names)

    return _REFERENCE.sub(reference, text)

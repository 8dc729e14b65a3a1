"""Text from clients, made fit to store."""

import re

from core.redaction import redact

# Postgres stores no NUL, and UTF-8 has no lone surrogate.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def cleaned(text: str) -> str:
    """Storable, and with no secrets."""
    return redact(storable(text)).text.strip() if text else ""


def clipped(text: str, limit: int, *, keep: str = "") -> str:
    """At most about `limit` characters: the start, the end and the passage around `keep`."""
    if len(text) <= limit:
        return text
    found = text.find(keep) if keep else -1
    size = limit // 3
    if not size <= found < len(text) - size:
        size = limit // 2
        return text[:size] + _gap(len(text) - 2 * size) + text[-size:]
    start = max(found - size // 2, size)
    end = min(start + size, len(text) - size)
    middle = _gap(start - size) + text[start:end] + _gap(len(text) - size - end)
    return text[:size] + middle + text[-size:]


def _gap(length: int) -> str:
    return f"\n[… {length:,} characters cut …]\n" if length else ""

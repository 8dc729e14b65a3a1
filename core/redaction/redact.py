"""Replaces what the finders point at, and nothing around it."""

from typing import NamedTuple

from core.redaction.assignments import assigned_secrets
from core.redaction.contexts import secrets_in_context
from core.redaction.keys import private_keys, provider_keys
from core.redaction.values import MARK


class Redacted(NamedTuple):
    text: str
    count: int  # type: ignore[assignment]  # Hides tuple.count, which has no use here.


def redact(text: str) -> Redacted:
    """`text` with each secret replaced by `[REDACTED]`. A second pass changes nothing."""
    # Searching a lower-case copy is several times faster than ignoring case. Positions in the two
    # agree, as "İ" is the only letter that grows when lowered.
    lowered = text.replace("İ", "i").lower()
    spans = [
        *provider_keys(text),
        *private_keys(text),
        *secrets_in_context(text, lowered),
        *assigned_secrets(text, lowered),
    ]
    kept: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if not kept or start > position:
            kept.append(text[position:start])
        position = max(position, end)
    return Redacted(MARK.join([*kept, text[position:]]), len(kept))

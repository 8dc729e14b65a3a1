"""An error's signature."""

import hashlib
import re
from collections.abc import Sequence

from learning.signatures.contract import Signature

# Raise this when any signature would change. Stored ones are then made again from their samples.
VERSION = 1


def sign(
    *, message: str, type: str = "", context: str = "", fingerprint: Sequence[str] = ()
) -> Signature:
    line = message.strip().rsplit("\n", 1)[-1][:500]
    template = re.sub(r"\S*/\S+|\b\d{4,}\b", "<*>", line)
    key = [*fingerprint] or [type, template]
    digest = hashlib.sha256(repr(key).encode()).hexdigest()[:32]
    return Signature(type[:100] or "Error", "other", context[:200], line, template, digest, digest)

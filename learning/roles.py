"""Roles are what is scored. Any name will do, and each has one spelling."""

import re

MAX_ROLE_LENGTH = 60
_IRREGULAR = "AI API CI DB DBA DevOps iOS ML PM QA SRE UI UX"
_SPELLINGS = {word.lower(): word for word in _IRREGULAR.split()}


def normalise_role(role: str) -> str:
    """`@qa engineer`, `QA_Engineer` and `qa-engineer` are all `QA-Engineer`."""
    words = re.findall(r"[^\s@_-]+", role.lower())
    return "-".join(_SPELLINGS.get(word, word.capitalize()) for word in words)[:MAX_ROLE_LENGTH]

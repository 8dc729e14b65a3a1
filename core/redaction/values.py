"""Whether a value found where a secret belongs is one, or only stands for one."""

import re

MARK = "[REDACTED]"

Span = tuple[int, int]

_REFERENCE = re.compile(
    r"\\?\$[{(]|\\?\$[A-Z_][A-Z\d_]*$|\$[a-z_]+$|\$\d$|\$env:|#?\{.*\}$|\{\{|<[^<>]*>?$|%[(\w]\w*[%)]|%\w$"
    r"|\[[\w ]*\]?$|![A-Z]\w+$|[A-Z]+(?:_[A-Z\d]+)+$|(?:op|vault|file|env):|~?\.{0,2}/[\w.-]+/[a-z._/-]+$"
)
_PLACEHOLDER = re.compile(
    r"[\W_]*$|(?:your|my|the)[-_ ]|.{0,20}(?:xxx|\*\*\*|\.\.\.|…)|.*[-_]here$|.*redacted"
    r"|(?:pass(?:word|wd)?|pwd?|secret|token|(?:api[-_]?)?key|value|true|false|null|nil|none|undefined"
    r"|required|optional|hidden|masked|unset|empty|yes|no|on|off|include|omit|same-origin)$",
    re.IGNORECASE,
)
_DIGIT = re.compile(r"\d")
_CASE_CHANGE = re.compile(r"[a-z][A-Z]")


def is_stand_in(value: str) -> bool:
    return MARK in value or bool(_REFERENCE.match(value) or _PLACEHOLDER.match(value))


def looks_generated(value: str) -> bool:
    """Too jumbled for a word or a name in code."""
    if _DIGIT.search(value):
        return len(value) >= 8 and not value.isdigit()
    return len(value) >= 16 and len(_CASE_CHANGE.findall(value)) * 4 >= len(value)

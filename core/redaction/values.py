"""Whether a value found where a secret belongs is one, or only stands for one."""

import re

MARK = "[REDACTED]"

Span = tuple[int, int]

_REFERENCE = re.compile(
    r"\\?\$(?:[{(]|env:|[A-Z_][A-Z\d_]*$|[a-z_]+$|\d$)|%[(\w]\w*[%)]|%\w$"  # Variables.
    r"|#?\{.*\}$|\{\{|<[^<>]*>?$|\[[\w ]*\]?$|![A-Z]\w+$|\+ ?[\w.]+ ?[(+]"  # Templates.
    r"|[A-Z]+(?:_[A-Z\d]+)+$|(?:op|vault|file|env):|~?\.{0,2}/[\w.-]+/[a-z._/-]+$"  # Locations.
)
_PLACEHOLDER = re.compile(
    r"[\W_]*$|your[-_ ]|.{0,20}(?:xxxx|\*\*\*|\.\.\.|…)|.*[-_]here$|.*redacted"
    r"|(?:pass(?:word|wd)?|pwd?|secret|token|(?:api[-_]?)?key|value|xxx|true|false|null|nil|none"
    r"|undefined|required|optional|hidden|masked|unset|empty|yes|no|on|off|include|same-origin)$",
    re.IGNORECASE,
)
_CALL = re.compile(r"[*&!+]?[A-Za-z_$][\w$]*+(?>(?:\??\.|::|->)[A-Za-z_$][\w$]*+)*+[(\[{<]")
_ATTRIBUTE = re.compile(r"[*&!]?[A-Za-z_$]++\d?(?>(?:\??\.|::|->)[A-Za-z_$]++\d?)++!?$")
_EXPRESSION = re.compile(r"[(\[{]|[*&][A-Za-z_]+$")
_DIGIT = re.compile(r"\d")
_CASE_CHANGE = re.compile(r"[a-z][A-Z]")


def is_stand_in(value: str) -> bool:
    return MARK in value or bool(_REFERENCE.match(value) or _PLACEHOLDER.match(value))


def is_code(value: str) -> bool:
    return bool(_CALL.match(value) or _ATTRIBUTE.match(value) or _EXPRESSION.match(value))


def looks_generated(value: str) -> bool:
    """Too jumbled for a word or a name in code."""
    if _DIGIT.search(value):
        return len(value) >= 8 and not value.isdigit()
    return len(value) >= 16 and len(_CASE_CHANGE.findall(value)) * 4 >= len(value)

"""Labelled values, as notes write them: `root_cause: …`, `**Root Cause:** …` or `- Fix: …`.

They only look like YAML. Values hold bare colons and code, and a formatter may have run several
keys into one line.
"""

import re

_LABEL = re.compile(
    r"^(?P<lead>[ \t]{0,12}(?:[-*+] )?)"
    r"(?:\*\*(?P<bold>[^*:\n]{1,40})(?::\*\*|\*\*:)"
    r"|(?P<plain>[a-z][a-z_-]{1,30}|root cause):(?=\s|$))",
    re.I | re.M,
)
_RUN_IN = re.compile(
    r"""`[^`\n]{0,200}`|"[^"]{0,2000}"|(?<=\s)(?P<key>result|reported|severity|status|reason"""
    r"|root_cause|fix_status|fix|artifacts|missing|debug_session|test(?=:\s+\d)):(?=\s)"
)
_FENCE = re.compile(r"^[ \t]*(?:```|~~~).*", re.M)


def read_fields(text: str) -> dict[str, str]:
    """By lower-case label, with spaces between its words. The first of a label counts."""
    text = text.replace("\\_", "_")
    labels: list[re.Match[str]] = []
    for label in _LABEL.finditer(text):
        # A line that is indented under a label goes on with its value.
        if not labels or len(label["lead"]) <= len(labels[-1]["lead"]) or _is_yaml_item(labels[-1]):
            labels.append(label)
    ends = [label.start() for label in labels[1:]] + [len(text)]
    values: dict[str, str] = {}
    for label, end in zip(labels, ends, strict=False):
        values.setdefault(_name(label["bold"] or label["plain"]), text[label.end() : end])
    fields = {}
    for name, value in values.items():
        start = 0
        for key in _RUN_IN.finditer(value):
            if key["key"] and _name(key["key"]) not in values:
                fields[name] = _unwrapped(value[start : key.start()])
                name, start = _name(key["key"]), key.end()
        fields[name] = _unwrapped(value[start:])
    return fields


def first_of(fields: dict[str, str], *names: str) -> str:
    return next(filter(None, map(fields.get, names)), "")


def _is_yaml_item(label: re.Match[str]) -> bool:
    """A formatter indents the keys that follow `- truth:` as it likes."""
    return label["plain"] == "truth"


def _name(label: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", label.lower()))


def _unwrapped(value: str) -> str:
    if len(_FENCE.findall(value)) % 2:  # The end of a fence around all the fields.
        value = _FENCE.split(value)[0]
    value = re.sub(r"\A[ \t]*[|>][+-]?[ \t]*\n", "", re.split(r"(?m)^---$", value)[0]).strip()
    if value in ("[]", "null", "~"):
        return ""
    if value[:1] in ('"', "'") and value.endswith(value[0]):
        return value[1:-1].replace('\\"', '"')
    return value

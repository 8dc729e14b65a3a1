"""JSON as people paste it: in a code fence, or under comments or a one-line caption."""

import re

from .records import Record, as_records, json_lines, parse_json

_COMMENTS = r"(?:(?://|#|/\*|\*|--|<!--)[^\n]*+\s*+){0,20}+"
_CAPTION = r"(?:(?![\[{]|```|~~~)[^\n]{1,120}+\n\s*+)?+"
_FENCE = r"(?:(?:```|~~~)[^\n]*+\s*+)?+"
_PREAMBLE = re.compile(rf"({_COMMENTS}{_CAPTION}{_FENCE}{_COMMENTS})(?=[\[{{])")


def wrapped_records(text: str) -> list[Record]:
    """Empty, unless `text` is such a wrapping around JSON and nothing else."""
    text = text.strip()
    preamble = _PREAMBLE.match(text)
    if not preamble or not preamble[1]:
        return []
    body = text[preamble.end() :].rstrip("`~")
    if (document := parse_json(body)) is not None:
        return as_records(document if isinstance(document, list) else [document])
    lines = list(json_lines(body))
    return lines if all(lines) else []

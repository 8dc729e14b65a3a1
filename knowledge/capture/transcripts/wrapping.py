"""JSON as people paste it: in a code fence, or under comments or a one-line caption."""

import re

from knowledge.capture.transcripts.records import json_lines, parse_json

_COMMENTS = r"(?>(?://|#|/\*|\*|--|<!--)[^\n]*+\s*+){0,20}+"
_CAPTION = r"(?>(?![\[{]|```|~~~)[^\n]{1,120}+\n\s*+)?+"
_FENCE = r"(?>(?:```|~~~)[^\n]*+\s*+)?+"
_PREAMBLE = re.compile(rf"({_COMMENTS}{_CAPTION}({_FENCE}){_COMMENTS})(?=[\[{{])")
_FENCE_LINE = re.compile(r"\n[ \t]*+(?:```|~~~)")


def unwrapped(text: str) -> str:
    """The JSON, or nothing unless `text` is such a wrapping around JSON and no more."""
    text = text.strip()
    preamble = _PREAMBLE.match(text)
    if not preamble or not preamble[1]:
        return ""
    body = text[preamble.end() :].rstrip("`~")
    # A fence shows where even broken JSON ends. Without one, only valid JSON does.
    fills_fence = preamble[2] and not _FENCE_LINE.search(body)
    return body if fills_fence or parse_json(body) is not None or all(json_lines(body)) else ""

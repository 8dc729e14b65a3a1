"""Reads a glossary module as data. AutoGen runs the file; Hardwon never does."""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

from llkb.consumer.core import plain
from llkb.errors import LLKBError
from llkb.store.disk import read_text
from llkb.store.shapes import Json
from llkb.times import read_time

# Comments, strings, numbers, words, and single marks. What is left open runs to its end.
_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?>[^"\\\n]|\\.)*+"?|'(?>[^'\\\n]|\\.)*+'?"""
    r"|-?\d[\d.e+-]*|[\w$]+|\S",
    re.DOTALL,
)
_DEPTH = {"[": 1, "{": 1, "]": -1, "}": -1}
_REQUOTED = {"\\'": "'", '"': '\\"'}


@dataclass(frozen=True)
class Glossary:
    phrases: dict[str, Json]
    exported_at: datetime | None = None


def read_glossary(file: Path) -> Glossary:
    text = read_text(file)
    if text is None:
        raise LLKBError(f"There is no glossary at {file}.")
    tokens = [token for token in _TOKEN.findall(text) if not token.startswith(("//", "/*"))]
    try:
        entries = dict(_constant("llkbGlossary", tokens))
        phrases = {plain(phrase): dict(primitive) for phrase, primitive in entries.items()}
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise LLKBError(
            f"{file} does not define `llkbGlossary` as a literal Map or object. Check its syntax."
        ) from None
    try:
        exported_at = _constant("llkbGlossaryMeta", tokens).get("exportedAt")
    except (ValueError, AttributeError, RecursionError):
        exported_at = None
    return Glossary(phrases, read_time(exported_at))


def _constant(name: str, tokens: list[str]) -> Any:
    """The first array or object in `const name = ...`. Raises ValueError unless it is a literal."""
    declared = [*pairwise(tokens)].index(("const", name))
    value = tokens[tokens.index("=", declared) + 1 :]
    if value[:2] == ["new", "Map"]:
        value = value[value.index("(") + 1 :]
        if value[:1] == [")"]:
            return []
    parts, depth = [], 0
    for token, following in pairwise([*value, ""]):
        parts.append(_as_json(token, following))
        depth += _DEPTH.get(token, 0)
        if depth == 0:
            break
    return json.loads(" ".join(parts), strict=False)


def _as_json(token: str, following: str) -> str:
    if token == "," and following in ("]", "}"):
        return ""
    if token.startswith("'"):
        return '"' + re.sub(r'\\.|"', lambda it: _REQUOTED.get(it[0], it[0]), token[1:-1]) + '"'
    return f'"{token}"' if following == ":" and token.isidentifier() else token

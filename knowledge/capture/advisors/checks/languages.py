"""Code that a reader could not paste, and each language's well-known traps."""

import ast
import json
import re
import textwrap
import tomllib
from collections.abc import Callable

import yaml

from knowledge.capture.advisors.checks.rules import PYTHON, SCRIPT, Check, Findings, LineRule
from knowledge.capture.advisors.doc import Fix, Snippet

# Deep nesting makes parsers slow, and nobody pastes a block longer than this.
MAX_PARSED_CHARS = 10_000


def _parse_yaml(source: str) -> object:
    """Syntax only: a fragment may use tags and anchors that are defined elsewhere."""
    return list(yaml.parse(source, yaml.CSafeLoader))


_PARSERS: dict[str, Callable[[str], object]] = {
    "py": ast.parse,
    "python": ast.parse,
    "json": json.loads,
    "toml": tomllib.loads,
    "yaml": _parse_yaml,
    "yml": _parse_yaml,
}
# Elisions, templates, placeholders and interpreter prompts are not meant to parse.
_ILLUSTRATIVE = re.compile(r"\.\.\.|…|\{\{|\{%|<[\w -]{1,40}>|>>>|(^|\s)//|(?i:\[redacted)")


def unparsable(fix: Fix) -> Findings:
    whole = [snippet for snippet in fix.snippets if _should_parse(snippet)]
    if not whole:
        return None
    return [
        f"A {snippet.language} block in {snippet.place} does not parse: {fault}"
        for snippet in whole
        if (fault := _syntax_fault(snippet))
    ]


def _should_parse(snippet: Snippet) -> bool:
    source = snippet.source
    if snippet.is_diff or snippet.language not in _PARSERS or len(source) > MAX_PARSED_CHARS:
        return False
    is_json_fragment = snippet.language == "json" and not source.lstrip().startswith(("{", "["))
    return not is_json_fragment and not _ILLUSTRATIVE.search(source)


def _syntax_fault(snippet: Snippet) -> str:
    try:
        _PARSERS[snippet.language](textwrap.dedent(snippet.source))
    except IndentationError:
        return ""  # A few lines lifted out of a function.
    except (RecursionError, MemoryError):
        return "it is nested too deeply"
    except (SyntaxError, ValueError, yaml.YAMLError) as error:
        return str(error).splitlines()[0]
    return ""


CHECKS: tuple[Check, ...] = (
    unparsable,
    LineRule(r"^(<{7}|>{7}) ", "is a merge conflict marker.", in_tests=True),
    LineRule(
        r"\bdef \w+\(.*=\s*(\[\]|\{\}|set\(\))\s*[,)]",
        "has a mutable default, which every call shares.",
        PYTHON,
    ),
    LineRule(
        r"""^\s*(if|elif|while|assert) [^"'#]* is (not )?(["']|\d)""",
        "compares identity with a literal. Use `==`.",
        PYTHON,
        in_tests=True,
    ),
    LineRule(r"^\s*except:", "also catches Ctrl-C and exit. Name the exception.", PYTHON),
    LineRule(
        r"\.forEach\(\s*async\b",
        "does not wait for its promises. Use `for…of` or `Promise.all`.",
        SCRIPT,
        in_tests=True,
    ),
    LineRule(r"[=!]==?\s*NaN\b", "has a constant result. Use `Number.isNaN`.", SCRIPT),
    LineRule(r"\bas any\b", "turns off type checking for that value.", SCRIPT),
    LineRule(
        r"\brm\s+-\w*r\w*\s+\$\{?\w+\}?/",
        "deletes from the root if the variable is empty. Quote it and use `${name:?}`.",
    ),
)

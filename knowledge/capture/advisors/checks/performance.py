"""Speed-ups that were never measured, and the usual ways of staying slow."""

import re
from collections.abc import Iterable, Iterator

from knowledge.capture.advisors.checks.rules import Check, Findings, LineRule, finding
from knowledge.capture.advisors.doc import Fix, is_comment

_MEASUREMENT = re.compile(
    r"\d ?(ns|[µu]s|ms|s|secs?|seconds?|min|minutes?|hours?|[kmg]i?b|%|x|×|queries|query|rps|qps"
    r"|req/s|fps)(?!\w)",
    re.I,
)
_LOOP = re.compile(r"\s*(async )?for\b.*[:{]\s*$")
_QUERY = re.compile(r"\.objects\.(get|filter|count)\(|\.(findOne|findUnique|findById)\(")


def unmeasured(fix: Fix) -> Findings:
    # Without a Fix section this is a memory entry, which has no room for figures.
    if not fix.prose:
        return None
    if _MEASUREMENT.search(fix.doc.markdown):
        return []
    return ["The doc gives no measurement. Add the time, memory or query count before and after."]


def query_in_loop(fix: Fix) -> Findings:
    if not fix.snippets:
        return None
    advice = "queries once per item of a loop. Fetch the rows together beforehand."
    findings = []
    for snippet in fix.snippets:
        added = set(snippet.added)
        queries = (line for line in _inside_loops(snippet.result) if _QUERY.search(line))
        findings += [finding(snippet, line, advice) for line in queries if line in added]
    return findings


def _inside_loops(lines: Iterable[str]) -> Iterator[str]:
    loop_indent = None
    for line in lines:
        if not line.strip() or is_comment(line):
            continue
        indent = len(line) - len(line.lstrip())
        if loop_indent is not None and indent > loop_indent:
            yield line
        else:
            loop_indent = indent if _LOOP.match(line) else None


CHECKS: tuple[Check, ...] = (
    unmeasured,
    query_in_loop,
    LineRule(
        r"lru_cache\((maxsize=)?None\)",
        "caches without a bound, so memory grows with every distinct argument.",
    ),
    LineRule(
        r"\blen\(\w+\.objects\.(all|filter)\(",
        "loads every row only to count them. Use `count()`.",
    ),
)

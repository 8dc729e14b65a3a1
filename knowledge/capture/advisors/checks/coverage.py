"""Fixes that no test holds in place, and tests that were weakened until they passed."""

import re
from collections.abc import Iterable

from knowledge.capture.advisors.checks.rules import PYTHON, SCRIPT, Check, Findings, LineRule
from knowledge.capture.advisors.checks.workflow import unverified
from knowledge.capture.advisors.doc import Fix, is_comment

_PROGRAMS = {*PYTHON, *SCRIPT, "c", "cpp", "cs", "go", "java", "kt", "php", "rb", "rs", "swift"}
_TEST = re.compile(r"\bdef test_|\bfunc Test|^\s*(it|test)(\.\w+)?[( ]['\"`]|@Test\b|#\[test\]")
_ASSERTION = re.compile(r"\bassert|\bexpect\(|\brequire\.[A-Z]|\bpytest\.raises\(")
_NAMES_A_TEST = re.compile(r"\b(regression|new|added an?) (test|spec)", re.I)


def untested(fix: Fix) -> Findings:
    if not any(snippet.is_diff and snippet.language in _PROGRAMS for snippet in fix.snippets):
        return None
    tested = any(snippet.is_test or _count(_TEST, snippet.added) for snippet in fix.snippets)
    if tested or _NAMES_A_TEST.search(fix.prose):
        return []
    return ["The fix changes code but no test. Unless one already fails without it, add one."]


def weakened_tests(fix: Fix) -> Findings:
    edits = [snippet for snippet in fix.snippets if snippet.is_diff and snippet.is_test]
    if not edits:
        return None
    # Counted over the whole fix, so that a test moved to another file is not a loss.
    for noun, pattern in (("tests", _TEST), ("assertions", _ASSERTION)):
        if sum(_count(pattern, edit.removed) - _count(pattern, edit.added) for edit in edits) > 0:
            return [f"The fix removes more {noun} than it adds. Say what covers them now."]
    return []


def _count(pattern: re.Pattern[str], lines: Iterable[str]) -> int:
    return sum(1 for line in lines if pattern.search(line) and not is_comment(line))


CHECKS: tuple[Check, ...] = (
    unverified,
    untested,
    weakened_tests,
    LineRule(
        r"\bmark\.(skip|xfail)\b|@(unittest\.)?skip\(|\b(it|test|describe)\.skip\(|\bt\.Skip\("
        r"|\bx(it|describe)\(|@(Disabled|Ignore)\b",
        "skips a test, which hides the failure rather than fixing it.",
        in_tests=True,
    ),
    LineRule(
        r"\b(it|test|describe)\.only\(",
        "stops the file's other tests from running.",
        in_tests=True,
    ),
    LineRule(
        r"\bmark\.flaky\b|--reruns\b|\bjest\.retryTimes\(|\bwaitForTimeout\(|\bcy\.wait\(\d",
        "waits or retries in the hope of passing. Wait for the condition itself.",
        in_tests=True,
    ),
    LineRule(
        r"^\s*assert True\s*$|expect\(true\)\.toBe\(true\)",
        "cannot fail.",
        in_tests=True,
    ),
)

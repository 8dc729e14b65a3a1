"""Reads the tests out of what Playwright's `json` reporter writes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from llkb.errors import LLKBError
from llkb.store.shapes import Json

JOURNEY = re.compile(r"(?<![a-z0-9])JRN-\d+", re.IGNORECASE)
COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}m")
FAILED = ("failed", "timedOut")
STATUSES = (*FAILED, "passed", "skipped", "interrupted")


@dataclass(frozen=True)
class Run:
    """One test in one Playwright project. A flaky one is its last failed attempt."""

    key: str
    started: str
    file: str
    title: str
    journey: str
    passed: bool
    annotations: list[tuple[str, str]]
    steps: list[str]  # If it failed, only the steps in which it did.
    error: str


def runs_of(report: Json) -> list[Run]:
    """Leaves out tests that were skipped, interrupted or meant to fail."""
    if not isinstance(report.get("suites"), list):
        raise LLKBError("This is not a Playwright report. Make one with `--reporter=json`.")
    try:
        return [run for suite in report["suites"] for run in _runs_in(suite, [])]
    except (AttributeError, TypeError, RecursionError) as error:
        raise LLKBError(f"The report is not as Playwright writes it: {error}.") from error


def _runs_in(suite: Json, outer_titles: list[str]) -> Iterator[Run]:
    titles = [suite.get("title") or "", *outer_titles]
    for spec in suite.get("specs") or []:
        for test in spec.get("tests") or []:
            if attempt := _telling_attempt(test):
                yield _run(spec, test, attempt, titles)
    for inner in suite.get("suites") or []:
        yield from _runs_in(inner, titles)


def _telling_attempt(test: Json) -> Json | None:
    attempts, expected = test.get("results") or [], test.get("expectedStatus", "passed")
    for status in [expected, *(each.get("status", "skipped") for each in attempts)]:
        if status not in STATUSES:
            raise LLKBError(f"The report has a status that Playwright does not write: {status!r}.")
    if test.get("status") == "skipped" or expected != "passed":
        return None
    failed = [each for each in attempts if each.get("status") in FAILED]
    telling = failed or [each for each in attempts if each.get("status") == "passed"]
    return telling[-1] if telling else None


def _run(spec: Json, test: Json, attempt: Json, suite_titles: list[str]) -> Run:
    notes = [*(test.get("annotations") or []), *(attempt.get("annotations") or [])]
    annotations = [(_text(each, "type").lower(), _text(each, "description")) for each in notes]
    title, file = _text(spec, "title"), _text(spec, "file")
    passed = attempt["status"] == "passed"
    errors = [attempt.get("error") or {}, *(attempt.get("errors") or [])]
    return Run(
        key=repr([spec.get("id"), file, suite_titles, title, test.get("projectName")]),
        started=_text(attempt, "startTime"),
        file=file,
        title=title,
        journey=_journey(annotations, [*(spec.get("tags") or []), title, *suite_titles, file]),
        passed=passed,
        annotations=annotations,
        steps=[*_steps(attempt, only_failed=not passed)],
        error="\n".join(_complaint(_text(error, "message")) for error in errors),
    )


def _journey(annotations: list[tuple[str, str]], labels: list[str]) -> str:
    stated = next((text for type, text in annotations if type == "journey" and text), "")
    found = JOURNEY.search(stated or " ".join(labels))
    return found[0].upper() if found else stated


def _steps(parent: Json, *, only_failed: bool) -> Iterator[str]:
    for step in parent.get("steps") or []:
        if bool(step.get("error")) == only_failed:
            yield _text(step, "title")
            yield from _steps(step, only_failed=only_failed)


def _complaint(message: str) -> str:
    """Without the excerpt of source, whose neighbouring lines hold locators that did not fail."""
    lines = COLOUR.sub("", message).split("\n")
    return "\n".join(line for line in lines if not re.match(r"[ >]{0,12}\d+ \|", line))


def _text(holder: Any, key: str) -> str:
    return str(holder.get(key) or "").strip()

"""The Prevention Strategist: habits and reminders that follow from this problem's own facts."""

import re
from pathlib import PurePosixPath

from knowledge.capture.agents.contract import (
    MAX_PREVENTION_ITEMS,
    MemoryBullet,
    Prevention,
    PreventionBrief,
)
from knowledge.capture.agents.offline.evidence.commands import purposes
from knowledge.capture.agents.offline.evidence.edits import is_test
from knowledge.capture.agents.offline.faults import faults_in, is_lint
from knowledge.capture.agents.offline.language.errors import message_of, weigh
from knowledge.capture.agents.offline.language.markup import clip, code, code_spans, inert

_SETTINGS = (".conf", ".ini", ".md", ".tf", ".toml", ".yaml", ".yml")
_SWAP = re.compile(
    r"(?P<new>`[^`]+`) (?:instead of|rather than) (?P<old>`[^`]+`)"
    r"|(?:from|[Rr]eplaced?) (?P<was>`[^`]+`) (?:to|with) (?P<by>`[^`]+`)"
)


def plan_prevention(brief: PreventionBrief) -> Prevention:
    files = _files(brief)
    place = code(files[0]) if files else "this code"
    # A long symptom is someone's description, which may mention other faults in passing.
    evidence = " ".join([*(s for s in brief.symptoms if len(s.split()) < 20), brief.root_cause])
    habits = [
        fault.habit.format(place=place)
        for fault in faults_in(evidence)[:2]
        if not (fault.habit.startswith("Test ") and files and is_test(files[0]))
    ]
    found = [*brief.stated_advice, *habits, _apply_fix(brief), _similar_code(brief)]
    items = [item for item in dict.fromkeys(found) if item]
    check = _check(brief, files, place)
    if check and (len(items) < 2 or any(map(is_test, files[1:]))):
        items.append(check)
    items = items or [_new_check(brief, files)]
    checklist = [inert(item) for item in items[:MAX_PREVENTION_ITEMS]]
    return Prevention(
        checklist=checklist, memory_bullets=_bullets(brief, [*brief.stated_advice, *habits])
    )


def _files(brief: PreventionBrief) -> list[str]:
    return [name for name in brief.components if PurePosixPath(name).suffix or "/" in name]


def _error(brief: PreventionBrief) -> str:
    first = next(iter(brief.symptoms), "")
    return code(clip(message_of(first), 90)) if weigh(first) else ""


def _apply_fix(brief: PreventionBrief) -> str:
    snippet = code(brief.key_snippet)
    is_command = re.fullmatch(r"[a-z][\w-]+ [a-z][\w-]+(?: [\w./-]+)*", brief.key_snippet)
    if "remedy" in purposes(brief.key_snippet) or (is_command and not _files(brief)):
        return f"If the problem comes back, start with {snippet}."
    if (swap := _SWAP.search(brief.fix_summary)) and not is_lint(" ".join(brief.symptoms)):
        new, old = swap["new"] or swap["by"], swap["old"] or swap["was"]
        return f"Look for other uses of {old} that need {new} too."
    return ""


def _similar_code(brief: PreventionBrief) -> str:
    """A library call that the cause blames is probably made elsewhere too."""
    calls = (
        span
        for span in code_spans(brief.cause_summary)
        if re.fullmatch(r"[a-z]\w+\.\w+(?:\(\))?", span)
        and f"`{span}` type" not in brief.cause_summary
    )
    call = next(
        (span for span in calls if span.endswith(")") or span.split(".")[1][0].isupper()), ""
    )
    return f"Review the other uses of {code(call)} for the same mistake." if call else ""


def _check(brief: PreventionBrief, files: list[str], place: str) -> str:
    tests = [name for name in files if is_test(name)]
    if brief.check and files:
        cover = (
            f"; {code(tests[0])} covers this case"
            if tests and tests[0] != files[0] and brief.verified
            else ""
        )
        return f"Run {code(brief.check)} before merging a change to {place}{cover}."
    if brief.check:
        return f"Use {code(brief.check)} to tell whether the problem is back."
    if tests and tests != files:
        return f"Keep the case in {code(tests[0])} that covers this."
    return ""


def _new_check(brief: PreventionBrief, files: list[str]) -> str:
    place = code(files[0]) if files else ""
    if files and PurePosixPath(files[0]).suffix in _SETTINGS:
        return f"Link to this doc beside the changed lines of {place}, so that nobody reverts them."
    if files and all(map(is_test, files)):
        return f"Run the tests in {place} before pushing a change to what they cover."
    error = _error(brief)
    symptom = error if error and "…" not in error else f"“{brief.title}”"
    if not files:
        return f"Add a test or an alert that would catch {symptom}."
    return f"Add a regression test for {place} that reproduces {symptom}."


def _bullets(brief: PreventionBrief, rules: list[str]) -> list[MemoryBullet]:
    bullets = []
    if brief.cause_summary:
        bullets.append(MemoryBullet(key="Cause", explanation=_bare(brief.cause_summary)))
    snippet = "" if brief.key_snippet in brief.fix_summary else brief.key_snippet
    bullets.append(MemoryBullet(key="Fix", explanation=_bare(brief.fix_summary), snippet=snippet))
    if rules:
        bullets.append(MemoryBullet(key="Rule", explanation=_bare(rules[0])))
    elif brief.dead_ends:
        bullets.append(MemoryBullet(key="Did not work", explanation=_bare(brief.dead_ends[0])))
    elif error := _error(brief):
        bullets.insert(0, MemoryBullet(key="Symptom", explanation=f"fails with {error}"))
    return bullets


def _bare(sentence: str) -> str:
    return inert(re.sub(r"\.$", "", clip(sentence, 240)))

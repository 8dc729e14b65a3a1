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

_SWAP = re.compile(
    r"(?P<new>`[^`]+`) (?:instead of|rather than) (?P<old>`[^`]+`)"
    r"|(?:from|[Rr]eplaced?) (?P<was>`[^`]+`) (?:to|with) (?P<by>`[^`]+`)"
)


def plan_prevention(brief: PreventionBrief) -> Prevention:
    files = [name for name in brief.components if PurePosixPath(name).suffix or "/" in name]
    place = code(files[0]) if files else "this code"
    evidence = " ".join([*brief.symptoms, brief.root_cause])
    habits = [fault.habit.format(place=place) for fault in faults_in(evidence)[:2]]
    found = [
        *brief.stated_advice,
        *habits,
        _apply_fix(brief, files),
        _similar_code(brief),
        _check(brief, files, place),
    ]
    items = [item for item in dict.fromkeys(found) if item]
    if len(items) < (1 if brief.check else 2):
        items.append(_new_check(brief, files))
    checklist = [inert(item) for item in items[:MAX_PREVENTION_ITEMS]]
    return Prevention(
        checklist=checklist, memory_bullets=_bullets(brief, [*brief.stated_advice, *habits])
    )


def _error(brief: PreventionBrief) -> str:
    first = next(iter(brief.symptoms), "")
    return code(clip(message_of(first), 90)) if weigh(first) else ""


def _apply_fix(brief: PreventionBrief, files: list[str]) -> str:
    snippet = code(brief.key_snippet)
    if "remedy" in purposes(brief.key_snippet):
        return f"If the problem comes back, start with {snippet}."
    if swap := _SWAP.search(brief.fix_summary):
        new, old = swap["new"] or swap["by"], swap["old"] or swap["was"]
        return f"Look for other uses of {old} that need {new} too."
    if not brief.key_snippet or len(brief.key_snippet) > 90 or is_lint(_error(brief)):
        return ""
    sources = [name for name in files if not is_test(name)] or files
    if len(sources) == 1:
        return f"When changing {code(sources[0])}, keep {snippet}: the fix depends on it."
    return f"Keep {snippet} in place: the fix depends on it."


def _similar_code(brief: PreventionBrief) -> str:
    """A library call that the cause blames is probably made elsewhere too."""
    calls = (
        span
        for span in code_spans(brief.cause_summary)
        if re.fullmatch(r"[a-z]\w+\.\w+(?:\(\))?", span)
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
    if tests:
        return (
            f"Run the tests in {code(tests[0])} before pushing a change to what they cover."
            if tests == files
            else f"Keep the case in {code(tests[0])} that covers this."
        )
    return ""


def _new_check(brief: PreventionBrief, files: list[str]) -> str:
    error = _error(brief)
    symptom = error if error and "…" not in error else f"“{brief.title}”"
    return (
        f"Add a check{f' of {code(files[0])}' if files else ''} that reproduces {symptom}, so "
        "that it cannot return unnoticed."
    )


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

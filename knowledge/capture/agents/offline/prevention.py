"""The Prevention Strategist: habits and reminders that follow from this problem's own facts."""

import re
from pathlib import PurePosixPath

from knowledge.capture.agents.contract import MAX_PREVENTION_ITEMS, MemoryBullet, Prevention, PreventionBrief
from knowledge.capture.agents.offline.evidence.commands import purposes
from knowledge.capture.agents.offline.evidence.edits import is_test
from knowledge.capture.agents.offline.faults import faults_in
from knowledge.capture.agents.offline.language.errors import message_of, weigh
from knowledge.capture.agents.offline.language.markup import clip, code, inert


def plan_prevention(brief: PreventionBrief) -> Prevention:
    files = [name for name in brief.components if PurePosixPath(name).suffix or "/" in name]
    place = code(files[0]) if files else "this code"
    evidence = " ".join([*brief.symptoms, brief.root_cause, brief.fix_summary])
    habits = [fault.habit.format(place=place) for fault in faults_in(evidence)[:2]]
    items = [*brief.stated_advice, *habits, _keep_fix(brief, files), _check(brief, files, place)]
    checklist = [inert(item) for item in dict.fromkeys(items) if item][:MAX_PREVENTION_ITEMS]
    return Prevention(checklist=checklist, memory_bullets=_bullets(brief, [*brief.stated_advice, *habits]))


def _error(brief: PreventionBrief) -> str:
    first = next(iter(brief.symptoms), "")
    return code(clip(message_of(first), 90)) if weigh(first) else ""


def _keep_fix(brief: PreventionBrief, files: list[str]) -> str:
    if not brief.key_snippet:
        return ""
    snippet, error = code(brief.key_snippet), _error(brief)
    if "remedy" in purposes(brief.key_snippet):
        return f"If {error or 'it'} comes back, start with {snippet}."
    if not files:
        return f"Use {snippet} wherever the same set-up is repeated."
    return f"Keep {snippet} when reworking this code, and look for other places that need the same."


def _check(brief: PreventionBrief, files: list[str], place: str) -> str:
    tests = [name for name in files if is_test(name)]
    if brief.check and files:
        cover = f"; {code(tests[0])} covers this case" if tests and tests[0] != files[0] and brief.verified else ""
        return f"Run {code(brief.check)} before merging a change to {place}{cover}."
    if brief.check:
        return f"Use {code(brief.check)} to tell whether the problem is back."
    symptom = _error(brief) or f"“{brief.title}”"
    if not brief.verified:
        return f"Repeat what led to {symptom} once, since nothing has confirmed the fix yet."
    return f"Add a test or an alert that would catch {symptom}; only a manual check has so far."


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

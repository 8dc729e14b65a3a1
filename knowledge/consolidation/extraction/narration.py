"""Tells the story of the work, which is of no use later, from what the work established."""

import re

from knowledge.subsystems.entries import Entry, Section

_OPENING = re.compile(
    r"(?:also )?(?:updated|rewritten|rewrote|reworded)\b|documentation-only|context$|todo\b"
    r"|user (?:verification|testing) (?:revealed|showed|found)|(?:live-)?UAT\b"
    r"|`?(?-i:test_|[Tt]est[A-Z])|(?:removed|dropped) .{0,60}\bimports?$",
    re.IGNORECASE,
)
_PROCESS = re.compile(
    r"\bmyself\b|\bblock execution|\bnot (?:completed|executed) yet|\b(?:previous|prior) execution"
    r"|\bpost-verification|\bdebug logging to\b|\btraceability table|\bmilestone goal"
    r"|\bcommits land\b|\bgsd-tools|\bno code changes|\binitial confusion|\bfor task completion"
    r"|\bpre-existing\b.{0,30}\b(?:flakes?|failures?)",
    re.IGNORECASE,
)
_OBEDIENCE = re.compile(
    r"(?:to match |matches |follows |as |per )?(?:the )?plan(?:'s)? "
    r"(?:spec|said|says|emphasi[sz]ed|required|specified)\b[^;—]*?(?:[;—] ?| - |$)",
    re.IGNORECASE,
)


def is_narration(entry: Entry) -> bool:
    if entry.section is Section.KEY_FILES:
        return False
    return bool(_OPENING.match(entry.title or entry.text) or _PROCESS.search(entry.words))


def own_reason(reason: str) -> str:
    """That the plan said so is no reason."""
    return reason[match.end() :] if (match := _OBEDIENCE.match(reason)) else reason

"""Whether someone else could follow the doc's steps safely, and know that they worked."""

import re

from knowledge.capture.advisors.checks.rules import Check, Findings, LineRule
from knowledge.capture.advisors.doc import Fix

_WARNING = re.compile(
    r"\b(warning|caution|careful|back ?up|destructive|irreversibl|cannot be undone|discard|"
    r"data loss|loses?\b)",
    re.I,
)
_DESTRUCTIVE = LineRule(
    r"\bgit (reset --hard|clean -\w*f|checkout (-- )?\.(\s|$)|stash clear"
    r"|push\b.* (-f|--force)(\s|$))"
    # Caches, build output and a script's own temporary files come back by themselves.
    r"|\brm -(rf|fr)\s(?!.*(?i:node_modules|cache|dist|build|target|te?mp|venv|\.next|/lists|\$))"
    r"|(?i:\b(drop (table|database)|truncate table|flushall)\b)|\bterraform destroy\b"
    r"|\bdocker (system|volume) prune|compose down\b.* (-v|--volumes)\b|\bmigrate reset\b",
    "destroys work or data, and the doc does not warn of it.",
)


def unwarned_destruction(fix: Fix) -> Findings:
    findings = _DESTRUCTIVE(fix)
    return [] if findings and _WARNING.search(fix.prose) else findings


def unverified(fix: Fix) -> Findings:
    """Being verified is no pass by itself: that verdict is the extractor's, not an advisor's."""
    if fix.doc.verified:
        return None
    return ["The fix was never verified. Repeat the step that failed, and record the result."]


CHECKS: tuple[Check, ...] = (
    unverified,
    unwarned_destruction,
    LineRule(
        r"\bgit (commit|push)\b.*--no-verify\b|\bHUSKY=0\b",
        "skips the team's hooks. Say when that is acceptable, or fix what they report.",
    ),
    LineRule(
        r"(?<![\w.])/(Users|home)/(?!(runner|node|app|user|ubuntu|linuxbrew|vscode)/)\w+/",
        "has a path from one person's machine, which others cannot follow.",
    ),
)

"""Fixes that reach across a boundary, or live where the next install will erase them."""

import re

from knowledge.capture.advisors.checks.rules import PYTHON, SCRIPT, Check, Findings, LineRule
from knowledge.capture.advisors.doc import Fix

_NOT_OURS = re.compile(r"(^|/)(node_modules|site-packages|vendor|dist|\.venv)/|_pb2\.py$|\.pb\.go$")


def edits_foreign_code(fix: Fix) -> Findings:
    edits = [snippet for snippet in fix.snippets if snippet.is_diff and snippet.path]
    if not edits:
        return None
    return [
        f"{edit.place} is installed or generated, so the next install or build undoes this fix."
        for edit in edits
        if _NOT_OURS.search(edit.path)
    ]


CHECKS: tuple[Check, ...] = (
    edits_foreign_code,
    LineRule(
        r"^\s*global \w",
        "adds state that every caller and thread shares. Give it an owner.",
        PYTHON,
    ),
    LineRule(
        r"\bsys\.path\.(insert|append)\(",
        "makes imports depend on the folder layout. Install the package instead.",
        PYTHON,
    ),
    LineRule(
        r"^\s*from \w[\w.]* import (.*, )?_[a-zA-Z]",
        "imports another module's private name, which may change without notice.",
        PYTHON,
    ),
    LineRule(
        r"""(from |require\()["'](\.\./){4}""",
        "reaches far into another part of the tree. Import it through a public entry point.",
        SCRIPT,
    ),
    LineRule(
        r"\b(Array|Object|String|Promise|Date)\.prototype\.\w+\s*=[^=]",
        "changes a built-in type for the whole program. Use a plain function.",
        SCRIPT,
    ),
)

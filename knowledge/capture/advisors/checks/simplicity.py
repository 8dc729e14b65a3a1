"""What an investigation leaves behind, and errors that were silenced rather than solved."""

import re

from knowledge.capture.advisors.checks.rules import Check, Findings, LineRule
from knowledge.capture.advisors.doc import Fix

_SWALLOWED = re.compile(
    r"\bexcept( (Base)?Exception( as \w+)?)?: pass\b|\bcatch ?(\([\w :]{0,40}\) ?)?\{ ?\}"
)


def swallowed_errors(fix: Fix) -> Findings:
    if not fix.snippets:
        return None
    return [
        f"In {snippet.place}, every error is caught and ignored. Catch only the one you expect."
        for snippet in fix.snippets
        if _swallows(snippet.added) and not _swallows(snippet.removed)
    ]


def _swallows(lines: list[str]) -> bool:
    return bool(_SWALLOWED.search(" ".join(" ".join(lines).split())))


CHECKS: tuple[Check, ...] = (
    swallowed_errors,
    LineRule(
        r"\bbreakpoint\(\)|\bi?pdb\.set_trace\(|^\s*debugger;?\s*$|\bbinding\.pry\b|\bdbg!\("
        r"|\bvar_dump\(|\b(print|console\.log|Println|println!?)\(f?\W{1,4}(DEBUG|debug|HERE|XXX)\b",
        "looks left over from debugging.",
        in_tests=True,
    ),
    LineRule(
        r"@ts-(ignore|nocheck)|eslint-disable(-next-line|-line)?\s*(\*/)?$"
        r"|#\s*(type:\s*ignore(?!\[)|noqa(?!:))",
        "silences every warning there. Name the one rule, or fix its cause.",
        in_comments=True,
    ),
    LineRule(
        r"(#|//|/\*)\s*(TODO|FIXME|HACK|XXX)\b",
        "marks unfinished work. Finish it, or say in the doc what remains.",
        in_comments=True,
    ),
    LineRule(
        r"^\s*if (False:|\(false\)|True or |\(true \|\|)",
        "makes a branch dead. Delete the code that no longer runs.",
    ),
)

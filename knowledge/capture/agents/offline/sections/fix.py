"""The Fix section: what was done, the diff, and whether it was seen to work."""

import re
import textwrap

from core.text import counted
from knowledge.capture.agents.contract import Section
from knowledge.capture.agents.offline.evidence.diffs import FileChange, Hunk
from knowledge.capture.agents.offline.evidence.edits import added_lines, is_test
from knowledge.capture.agents.offline.evidence.findings import Findings, Verification
from knowledge.capture.agents.offline.language.markup import (
    clip,
    code,
    code_spans,
    fence,
    inert,
    listed,
    paragraphs,
)
from knowledge.capture.agents.offline.language.passages import Passage
from knowledge.capture.agents.offline.language.voice import statement
from knowledge.capture.agents.offline.language.words import identifiers, says_the_same, terms, topic
from knowledge.capture.agents.offline.sections.writing import section, summarise, write_passages

MAX_DIFF_LINES = 44
MAX_HUNK_LINES = 26
MAX_FILES_SHOWN = 3
MAX_LINE = 200

_IMPORT = re.compile(r'[+-]\s*(?:import |from \S+ import |use |#include|(?:\w+ )?"[\w./-]+"$)')
_NO_LESSON = re.compile(
    r"//|#|/\*|\*|\"\"\"|<!--|\"[^\"]*\"$|(?:except|else|def|func|function|class) "
    r"|return (?:nil|err|None|null)"
    r"|(?:log|slog|logging|logger|console|fmt|t)\."
)


def fix_section(findings: Findings) -> Section:
    remedy = findings.remedy
    parts = [write_passages(remedy.notes), *_diffs(findings)]
    parts += [
        fence(_head(s.text.strip("\n").splitlines(), 20), s.language or "text")
        for s in remedy.snippets
    ]
    parts.append(_verdict(findings.verification, remedy.notes))
    sources = [
        *(part.source for part in remedy.notes),
        *(part.source for part in remedy.snippets),
        *(source for change in remedy.changes for source in change.sources),
        findings.verification.source,
    ]
    return section(paragraphs(parts), sources)


def fix_summary(findings: Findings) -> str:
    if findings.remedy.notes:
        return summarise(findings.remedy.notes)
    if findings.paths:
        return f"Changed {listed([code(path) for path in findings.paths[:3]])}."
    snippets = findings.remedy.snippets
    return f"Use {code(clip(snippets[-1].text, 120))}." if snippets else "Apply the diff."


def key_snippet(findings: Findings) -> str:
    """The added line, or the command, that the explanation has most to say about."""
    changes = [c for c in findings.remedy.changes if not is_test(c.path)] or findings.remedy.changes
    lines = [line for change in changes[:5] for line in added_lines(change.text)[:200]]
    if not changes:
        lines = [
            line.strip().removeprefix("+")
            for s in findings.remedy.snippets
            for line in s.text.splitlines()[:40]
            if not line.startswith(("- ", "-\t"))
        ]
    usable = [
        line
        for line in lines
        if 6 < len(line) <= 120
        and "`" not in line
        and not _NO_LESSON.match(line)
        and len(terms(line)) > 1
    ]
    said = " ".join(p.text for p in (*findings.cause, *findings.remedy.notes))
    if not usable:
        spans = [] if changes else code_spans(" ".join(p.text for p in findings.remedy.notes))
        return max((span for span in spans if re.search(r"[ (=]", span)), key=len, default="")
    removed = topic(
        " ".join(line for c in changes[:5] for line in c.text.splitlines() if line[0] == "-")
    )
    words, spans = topic(said), code_spans(said)

    def weight(line: str) -> float:
        opens_block = (
            line.endswith(("{", "("))
            or re.fullmatch(r"\[.*\]", line) is not None
            or line.startswith(("def ", "import ", "class "))
        )
        news = len((topic(line) - removed) & words)
        blamed = len(identifiers(line) & identifiers(" ".join(p.text for p in findings.cause)))
        return (
            min(2, sum(span in line for span in spans))
            + min(3, news)
            + min(1, blamed)
            - 2 * opens_block
        )

    best = max(usable, key=weight)
    if len(usable) > 2 and weight(best) < 2:
        return ""
    return " ".join(re.split(r",? +(?://|# )", best)[0].rstrip(",").split())


def _diffs(findings: Findings) -> list[str]:
    said = findings.prose + (findings.symptom.failure.quote if findings.symptom.failure else "")
    names, words = identifiers(said), topic(said)

    def relevance(hunk: Hunk) -> float:
        text = "\n".join(hunk.changed)
        return 2 * len(identifiers(text) & names) + min(6, len(topic(text) & words))

    changes = sorted(
        findings.remedy.changes,
        key=lambda c: (is_test(c.path), -max(map(relevance, c.hunks), default=0)),
    )
    parts, others, room = [], [], MAX_DIFF_LINES
    for index, change in enumerate(changes):
        side_test = is_test(change.path) and not is_test(changes[0].path)
        hunks = (
            []
            if side_test or index >= MAX_FILES_SHOWN
            else _fitting(sorted(_substantial(change), key=relevance, reverse=True), room)
        )
        if not hunks:
            others.append(change)
            continue
        body = _diff_text([hunk for hunk in change.hunks if hunk in hunks])
        room -= body.count("\n") + 1
        left_out = len(change.hunks) - len(hunks)
        note = f" ({counted(left_out, 'more change')} not shown)" if left_out else ""
        parts += [f"In {_place(change, hunks[0])}{note}:", fence(body, "diff")]
    return [*parts, _mention(others, "Also changed" if parts else "Changed")]


def _substantial(change: FileChange) -> list[Hunk]:
    return [h for h in change.hunks if not all(map(_IMPORT.match, h.changed))] or change.hunks


def _fitting(hunks: list[Hunk], room: int) -> list[Hunk]:
    chosen = []
    for hunk in hunks[:3]:
        size = min(len(hunk.lines), MAX_HUNK_LINES) + 1
        if size <= room:
            chosen.append(hunk)
            room -= size
    return chosen


def _diff_text(hunks: list[Hunk]) -> str:
    return "\n@@\n".join(_hunk_text(hunk) for hunk in hunks)


def _hunk_text(hunk: Hunk) -> str:
    lines = list(hunk.lines)
    while not lines[0].strip():
        lines.pop(0)
    while not lines[-1].strip():
        lines.pop()
    bodies = textwrap.dedent("\n".join(line[1:] for line in lines)).split("\n")
    lines = [(line[0] + body).rstrip() for line, body in zip(lines, bodies, strict=True)]
    removed = [index for index, line in enumerate(lines) if line.startswith("-")]
    if len(removed) > 10 and (len(lines) > MAX_HUNK_LINES):
        # What replaced the old code matters more than the old code.
        dropped = set(removed[7:])
        lines[removed[6]] = f"-… {len(dropped) + 1} more lines removed"
        lines = [line for index, line in enumerate(lines) if index not in dropped]
    return _head(lines, MAX_HUNK_LINES)


def _head(lines: list[str], limit: int) -> str:
    shown = [line if len(line) <= MAX_LINE else line[:MAX_LINE] + "…" for line in lines[:limit]]
    return "\n".join(shown + [f" … {len(lines) - limit} more lines"] * (len(lines) > limit))


def _place(change: FileChange, hunk: Hunk | None) -> str:
    if not change.path:
        return "a file that the conversation does not name"
    return code(f"{change.path}:{hunk.line}" if hunk and hunk.line else change.path)


def _mention(changes: list[FileChange], label: str) -> str:
    places = [_place(change, next(iter(_substantial(change)), None)) for change in changes[:6]]
    if len(changes) > 6:
        places.append(f"{len(changes) - 6} more files")
    return f"{label}: {listed(places)}." if places else ""


def _verdict(verification: Verification, notes: list[Passage]) -> str:
    command = code(clip(verification.detail, 160))
    # "That worked, thanks" says no more than the verdict itself.
    words = statement(verification.detail)
    repeats = len(topic(words)) < 3 or any(says_the_same(words, note.text) for note in notes)
    testimony = "." if repeats else f": “{inert(clip(words, 200))}”"
    return {
        "check": f"**Verified:** {command} passed after the fix.",
        "person": f"**Verified** by the person who had the problem{testimony}",
        "unrelated": (
            f"**Applied, not verified:** {command} passed, but the problem itself was not checked "
            "again."
        ),
        "failing": (
            f"**Applied, not verified:** {command} still failed afterwards, with a different error."
        ),
        "none": "**Applied, not verified:** the conversation shows no check after the fix.",
    }[verification.kind]

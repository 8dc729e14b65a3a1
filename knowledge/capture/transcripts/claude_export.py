"""The text that Claude Code's `/export` writes, or that is copied from its terminal."""

import re

from . import calls, diffs
from .conversation import Entry
from .fences import outside_fences, sections
from .hard_wraps import terminal_width, unwrap
from .recorder import Recorder

NAME = "claude-export"

_BLOCK = re.compile(r"^(?=[>❯●⏺!✻✽✶✳✢∴※][ \xa0]|[╭╰]─|─{20}|═{20})", re.MULTILINE)
_SPEAKER = re.compile(r"^[>❯●⏺][ \xa0]", re.MULTILINE)
_BULLET = re.compile(r"^[●⏺] (?!\S+\.(?:service|socket|timer|mount)\b)", re.MULTILINE)
_RESULT = re.compile(r"^ {1,4}⎿", re.MULTILINE)
_BANNER = re.compile(r"Welcome to Claude Code|Claude Code v\d")
_FOLDER = re.compile(r"cwd: (\S+)")
_CALL = re.compile(r"((?:[A-Z][\w-]*+ ?){1,2}+(?<! )|[\w:. -]{1,80} \(MCP\))\((.*)\)", re.DOTALL)
_NOISE = re.compile(r"Compact summary|Update Todos|Todos?$|.{0,200}\(ctrl\+\w to expand\)$")
_KEY_HINT = re.compile(r" ?\(ctrl\+\w to [a-z ]{1,12}\)")
_DIFF_ROW = re.compile(r" *(\d{1,9})(?: ([ +-])(.*))?")
_FILE_TOOLS = ("Update", "Write", "Edit", "MultiEdit", "Create")


def start(text: str) -> int | None:
    first = next(outside_fences(_SPEAKER, text), None)
    if first is None:
        return None
    opens_with_prompt = first[0][0] in ">❯" and not text[: first.start()].strip()
    is_export = _BANNER.search(text, 0, first.start()) or (
        _BULLET.search(text) and (opens_with_prompt or _RESULT.search(text))
    )
    return first.start() if is_export else None


def read(text: str, recorder: Recorder) -> None:
    text = text.replace("\xa0", " ")
    width = terminal_width(text.split("\n"))
    if folder := _FOLDER.search(text, 0, 2000):
        recorder.work_in(folder[1])
    for _, block in sections(list(_BLOCK.finditer(text)), text):
        head, *results = (part.rstrip().split("\n") for part in _RESULT.split(block))
        said = unwrap(head, margin=2, width=width)
        if block[0] in ">❯":
            # A slash command with no arguments only steers the harness.
            recorder.prompt("" if re.fullmatch(r"/[\w:-]+(?: is running…)?", said) else said)
        elif block[0] == "!":
            _read_call("Bash", said, results, recorder, width)
        elif block[0] in "●⏺" and not _NOISE.match(said):
            call = _CALL.fullmatch(said)
            if call and (results or "\n" not in said):
                _read_call(call[1], call[2], results, recorder, width)
            else:
                recorder.reply(said)


def _read_call(
    name: str, subject: str, results: list[list[str]], recorder: Recorder, width: int | None
) -> None:
    lines = [line for result in results for line in ["   " + result[0], *result[1:]]]
    margin = min((len(line) - len(line.lstrip()) for line in lines if line.strip()), default=0)
    output = _KEY_HINT.sub("", unwrap(lines, margin=margin, width=width)).strip()
    if name in _FILE_TOOLS:
        recorder.call([diffs.edit(subject, _diff(lines, margin))])
    elif calls.is_shell(name):
        recorder.call([Entry(kind="command", text=re.sub(r"\n {4}", "\n", subject))])
    else:
        recorder.call([calls.tool_entry(name, subject, subject if name == "Read" else "")])
    if results:
        failed = output.startswith(("Error:", "Error editing", "Error writing"))
        recorder.result(output.removeprefix("Error: "), failed=failed)


def _diff(lines: list[str], margin: int) -> str:
    if not lines or not lines[0].lstrip().startswith("Wrote"):
        return _numbered_diff(lines[1:])
    shown = [line[margin:].rstrip() for line in lines[1:] if not line.lstrip().startswith("… +")]
    if shown and re.match(r" *1(?: |$)", shown[0]):
        gutter = shown[0].index("1") + 2
        shown = [line[gutter:] for line in shown]
    return diffs.new_file(_KEY_HINT.sub("", "\n".join(shown)))


def _numbered_diff(lines: list[str]) -> str:
    hunks: list[tuple[int, list[list[str]]]] = []
    is_open, gutter = False, 0
    for line in lines:
        row = _DIFF_ROW.fullmatch(line.rstrip())
        if row and (not is_open or row.end(1) <= gutter + 1):
            if not is_open:
                hunks.append((int(row[1]), []))
            hunks[-1][1].append([row[2] or " ", row[3] or ""])
            is_open, gutter = True, row.end(1)
        elif line.strip() == "..." or line.lstrip().startswith("… +"):
            is_open = False
        elif is_open and line.strip():
            wrapped = hunks[-1][1][-1]
            wrapped.append(" " + line.strip().removeprefix(wrapped[0]).lstrip())
    return "\n".join(diffs.hunk(first, first, _without_padding(rows)) for first, rows in hunks)


def _without_padding(rows: list[list[str]]) -> list[str]:
    """Older versions put two spaces between the sign and the code, newer ones none."""
    texts = ["".join(row[1:]) for row in rows]
    padding = 2 if all(text.startswith("  ") for text in texts if text) else 0
    return [row[0] + text[padding:] for row, text in zip(rows, texts, strict=True)]

"""SpecStory's Markdown histories, in the layouts of early 2025, mid-2025 and version 2.1."""

import re

from . import diffs
from .calls import tool_entry
from .fences import fences, outside_fences, sections
from .recorder import Recorder
from .specstory_tools import ToolReader

NAME = "specstory"

_SPEAKER = re.compile(r"^_\*\*((?:User|Agent|Assistant)\b[^*\n]{0,200}|)\*\*_[ \t]*$", re.MULTILINE)
_TOOL_ELEMENT = re.compile(r'^<tool-use [^<>\n]{0,99}?data-tool-name="([^"\n]*)"[^<>\n]*>', re.M)
_TOOL_LINE = re.compile(r"^(?=(?:<details><summary>)?Tool use: \*\*([^*\n]+)\*\*)", re.MULTILINE)
_RULE = re.compile(r"^---[ \t]*$", re.MULTILINE)
_FILE_NOTE = re.compile(r"(?:<details>\s*<summary>)?(Read|Edit) file: ([^\n<]+)")
_FILE_NAME = re.compile(
    r"(?<![\w./-])[\w./-]{1,200}\.[A-Za-z]{1,5}(?=[`\s:,]|\.?$|\.\s)|Dockerfile"
)
_NOT_A_FILE = re.compile(r"(?:e\.g|i\.e|(?:Node|Next|Vue)\.js)$|//")
_EXTENSIONS = re.compile(
    r"(?:\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|swift|c|h|cpp|cs|php|sh|sql|s?css|html|vue|svelte"
    r"|md|txt|json|ya?ml|toml|ini|cfg|xml|env|tf|dart|exs?)|Dockerfile)$"
)


def start(text: str) -> int | None:
    first = _SPEAKER.search(text)
    return first.start() if first else None


def read(text: str, recorder: Recorder) -> None:
    agent = _Agent(recorder)
    # Fences are no guide to where a message ends: tool output is fenced without being escaped.
    for speaker, body in sections(list(_SPEAKER.finditer(text)), text):
        if not speaker[1].startswith("User"):
            agent.read(body, aside="sidechain" in speaker[1])
        elif "sidechain" not in speaker[1]:
            recorder.prompt(body.strip().removesuffix("---"))
            agent.notice_files(body)
    agent.tools.slow.finish()


class _Agent:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.tools = ToolReader(recorder)
        self.file_in_hand = ""

    def read(self, body: str, *, aside: bool) -> None:
        marks = list(_TOOL_ELEMENT.finditer(body)) or list(_TOOL_LINE.finditer(body))
        self._prose(body[: marks[0].start()] if marks else body, aside=aside)
        for mark, rest in sections(marks, body):
            if mark[0]:
                call, _, after = rest.partition("</tool-use>")
            else:
                end = next(outside_fences(_RULE, rest), None)
                call, after = (rest[: end.start()], rest[end.end() :]) if end else (rest, "")
            self.tools.read(mark[1], call)
            self._prose(after, aside=aside)

    def notice_files(self, text: str) -> None:
        """Cursor's diffs name no file; they belong to the one last spoken of."""
        for name in outside_fences(_FILE_NAME, text):
            if _EXTENSIONS.search(name[0]) and not _NOT_A_FILE.match(name[0]):
                is_same_file = self.file_in_hand.endswith(f"/{name[0]}")
                self.file_in_hand = self.file_in_hand if is_same_file else name[0]

    def _prose(self, text: str, *, aside: bool) -> None:
        text = text.strip().removeprefix("---\n").removesuffix("---").strip()
        if text and not aside and not self._cursor_step(text):
            self.recorder.reply(text)
            self.notice_files(text[-2000:])

    def _cursor_step(self, text: str) -> bool:
        """Early Cursor histories give a tool call a message of its own, with no label."""
        note = _FILE_NOTE.match(text)
        if note:
            self.file_in_hand = note[2].strip()
        blocks = list(fences(text))
        is_bare = bool(blocks) and blocks[0].start == 0 and blocks[-1].end == len(text)
        if (note or is_bare) and blocks and all(block.language == "diff" for block in blocks):
            diff = "\n".join(diffs.hunks_only(diffs.unspaced(block.body)) for block in blocks)
            self.recorder.call([diffs.edit(self.file_in_hand, diff)])
            self.recorder.result("")
        elif note:
            self.recorder.call([tool_entry(note[1], "", self.file_in_hand)])
        elif is_bare and blocks[0].language == "bash" and len(blocks) <= 2:
            self.tools.read("Bash", f"\n{text}")
        else:
            return False
        return True

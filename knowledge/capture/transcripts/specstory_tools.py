"""One tool call as SpecStory renders it: a summary line, then fenced input and output."""

import html
import re

from knowledge.capture.transcripts import calls, diffs
from knowledge.capture.transcripts.conversation import Entry
from knowledge.capture.transcripts.fences import Fence, fences, sections
from knowledge.capture.transcripts.listings import Listings
from knowledge.capture.transcripts.recorder import Recorder
from knowledge.capture.transcripts.records import Record, as_record, parse_json
from knowledge.capture.transcripts.results import read_result
from knowledge.capture.transcripts.slow_commands import SlowCommands

_SPAN = re.compile(r"`([^`\n]+)`")
_COMMAND_SPAN = re.compile(r"^(?:- command: )?`(.+)`[ \t]*$", re.MULTILINE)
_ARGV = re.compile(r"\[\S*sh -l?c (.*)\]")
_NAMED_FILE = re.compile(r"(?:Edit|Read|Write|Create) file: ([^\n<]+)")
_RESULT_FILE = re.compile(
    r"(?:The file |File created successfully at: |Applied \d+ edits? to )"
    r"(.{1,500}?)(?: has been |:?$| \(file state)",
    re.MULTILINE,
)
_PATCHED_FILE = re.compile(r"^\*\*(Add|Update|Delete): `([^`\n]+)`\*\*", re.MULTILINE)
_ERROR_LABEL = re.compile(r"\n\*{0,2}Error:\*{0,2}\s*+```")
_SESSION = re.compile(r"session_id\W{1,6}(\d+)")
_SHELL_LANGUAGES = ("bash", "sh", "shell", "zsh", "powershell")


class ToolReader:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.slow = SlowCommands(recorder)
        self.listings = Listings()
        self.last_path = ""

    def read(self, name: str, text: str) -> None:
        if calls.is_bookkeeping(name):
            return
        text = text.strip(" ").rstrip().removesuffix("</details>")
        blocks = list(fences(text))
        head = text[: blocks[0].start] if blocks else text
        if arguments := _json_arguments(head, blocks):
            entries = calls.call_entries(name, arguments)
        elif calls.is_shell(name) and (command := _command(head, blocks)):
            entries = calls.shell_entries(command)
        elif calls.is_edit(name):
            entries = self._edits(head, text, blocks)
        else:
            entries = [self._other(name, head, blocks)]
        result = read_result(
            blocks[-1].body if blocks else "", failed=bool(_ERROR_LABEL.search(text))
        )
        if name == "write_stdin":
            self.slow.polled("".join(_SESSION.findall(text)[:1]), result)
            return
        self.recorder.call(entries)
        self.slow.started(entries, result)
        if name == "AskUserQuestion":
            self.recorder.prompt(text.partition("**Answer:**")[2])

    def _edits(self, head: str, text: str, blocks: list[Fence]) -> list[Entry]:
        """The edits in a call. Their fences are taken out of `blocks`, leaving the result."""
        changes = [block.body for block in blocks if block.language == "diff"]
        blocks[:] = [block for block in blocks if block.language != "diff"]
        if patched := list(_PATCHED_FILE.finditer(text)):
            return [
                diffs.patched_file(file[1], file[2], next((b.body for b in fences(body)), ""))
                for file, body in sections(patched, text)
            ]
        result = blocks[-1].body if blocks else ""
        # A call that failed names no file; an agent reads a file before it edits it.
        path = _path(head) or "".join(_RESULT_FILE.findall(result)[:1]) or self.last_path
        self.last_path = path
        if changes:
            # SpecStory escapes Cursor's diffs for HTML, and no others.
            unescape = html.unescape if _NAMED_FILE.search(head) else str
            hunks = (diffs.hunks_only(diffs.unspaced(unescape(change))) for change in changes)
            return [diffs.edit(path, "\n".join(hunks))]
        if len(blocks) > 1:
            return [diffs.edit(path, diffs.new_file(blocks[0].body))]
        return [diffs.edit(path, self.listings.edited(path, result))]

    def _other(self, name: str, head: str, blocks: list[Fence]) -> Entry:
        if name.lower().startswith("read"):
            path = self.last_path = _path(head)
            self.listings.shown(path, blocks[-1].body if blocks else "")
            return calls.tool_entry(name, "", path)
        subject = head.partition(f"**{name}**")[2].replace("</summary>", " ")
        return calls.tool_entry(name, subject.partition("Result:")[0].partition("Options:")[0])


def _json_arguments(head: str, blocks: list[Fence]) -> Record:
    """Arguments that SpecStory had no layout for. Their fence is taken out of `blocks`."""
    if blocks and head.rstrip().endswith("Parameters:"):
        return as_record(parse_json(blocks.pop(0).body))
    return as_record(parse_json(head[head.find("\n{") : head.rfind("}") + 1]))


def _command(head: str, blocks: list[Fence]) -> str:
    """The command in a call. If it is fenced, the fence is taken out of `blocks`."""
    if blocks and blocks[0].language in _SHELL_LANGUAGES:
        return blocks.pop(0).body
    if span := _COMMAND_SPAN.search(head):
        argv = _ARGV.fullmatch(span[1])
        return argv[1] if argv else span[1]
    in_summary = head.partition("• Run command: ")[2].partition("</summary>")[0]
    return in_summary or head.partition("`")[2].rpartition("`")[0]


def _path(head: str) -> str:
    found = _NAMED_FILE.search(head) or _SPAN.search(head)
    return found[1].strip() if found else ""

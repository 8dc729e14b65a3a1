"""Collects what a reader finds and makes it a conversation, the same way for every format."""

import re
from collections import Counter

from core.limits import MAX_TRANSCRIPT_ENTRIES
from core.text import counted
from knowledge.capture.transcripts.calls import shortened
from knowledge.capture.transcripts.conversation import (
    Conversation,
    Entry,
    Turn,
    UnreadableTranscript,
)
from knowledge.capture.transcripts.diffs import first_changed_line
from knowledge.capture.transcripts.noise import clean, element, spoken_words, typed_words
from knowledge.capture.transcripts.paths import infer_folder, relative_path
from knowledge.capture.transcripts.results import Result, read_result

MAX_TOOL_OUTPUT_CHARS = 1500
MAX_KINDS_NAMED = 5

_PLAIN_NAME = re.compile(r"[\w./-]{1,40}", re.ASCII)


class Recorder:
    def __init__(self) -> None:
        self.folder = ""
        self.entries: list[Entry] = []
        self._waiting: dict[str, list[Entry]] = {}
        self._unreadable_lines = 0
        self._unknown_kinds: Counter[str] = Counter()

    def work_in(self, folder: str) -> None:
        """The first folder named is the project's; later ones follow the agent's `cd`."""
        self.folder = self.folder or folder

    def prompt(self, text: str) -> None:
        text = text.strip()
        if text.startswith("<bash-input>"):
            self.call([Entry(kind="command", text=element(text, "bash-input"))], "bash-input")
        elif text.startswith(("<bash-stdout>", "<bash-stderr>")):
            output = f"{element(text, 'bash-stdout')}\n{element(text, 'bash-stderr')}"
            self.settle(self.answered("bash-input"), Result(output, "unknown"))
        elif words := typed_words(text):
            self._add(Entry(kind="prompt", text=words))

    def reply(self, text: str) -> None:
        if words := spoken_words(text):
            self._add(Entry(kind="reply", text=words))

    def call(self, entries: list[Entry], call_id: str = "") -> None:
        self._add(*entries)
        self._waiting[call_id] = entries

    def awaits(self, call_id: str) -> bool:
        return call_id in self._waiting

    def answered(self, call_id: str) -> list[Entry]:
        """The entries of the call that a result belongs to."""
        return self._waiting.pop(call_id, [])

    def result(self, text: str, call_id: str = "", *, failed: bool = False) -> list[Entry]:
        entries = self.answered(call_id)
        self.settle(entries, read_result(text, failed=failed))
        return entries

    def settle(self, entries: list[Entry], result: Result) -> None:
        for entry in entries:
            entry.outcome = result.outcome
            if entry.kind == "command":
                entry.output = result.output
            elif entry.kind == "tool" or result.outcome == "failed":
                entry.output = shortened(result.output, MAX_TOOL_OUTPUT_CHARS)
        self.prompt(result.user_said)

    def pass_over(self, kind: str = "") -> None:
        """Note a record of an unknown kind or, with no kind, a line that could not be read."""
        if kind:
            self._unknown_kinds[kind if _PLAIN_NAME.fullmatch(kind) else "other"] += 1
        else:
            self._unreadable_lines += 1

    def conversation(self, format_name: str) -> Conversation:
        folder = self.folder or infer_folder([entry.path for entry in self.entries])
        turns: list[Turn] = []
        for number, entry in enumerate(self.entries, start=1):
            entry.id = number
            _tidy(entry, folder)
            if entry.kind == "prompt" or not turns:
                turns.append(Turn(number=len(turns) + 1, entries=[]))
            turns[-1].entries.append(entry)
        if not turns:
            raise UnreadableTranscript(
                f"This looks like a transcript ({format_name}), but it holds no messages."
            )
        return Conversation(format=format_name, turns=turns, warnings=self._warnings())

    def _add(self, *entries: Entry) -> None:
        self.entries += entries
        if len(self.entries) > MAX_TRANSCRIPT_ENTRIES:
            raise UnreadableTranscript(
                f"The transcript has more than {MAX_TRANSCRIPT_ENTRIES:,} messages and tool calls. "
                "Send its last part."
            )

    def _warnings(self) -> list[str]:
        passed = []
        if self._unreadable_lines:
            passed.append(f"{counted(self._unreadable_lines, 'line')} cut off or not valid JSON")
        if kinds := self._unknown_kinds:
            names = ", ".join(kind for kind, _ in kinds.most_common(MAX_KINDS_NAMED))
            passed.append(f"{counted(kinds.total(), 'record')} of an unknown kind ({names})")
        return [f"Passed over {' and '.join(passed)}."] if passed else []


def _tidy(entry: Entry, folder: str) -> None:
    if entry.kind in ("prompt", "reply"):
        return
    entry.text = clean(entry.text)
    entry.output = clean(entry.output).rstrip()
    entry.path = relative_path(clean(entry.path), folder)
    if entry.kind == "edit":
        entry.line = first_changed_line(entry.text)
    elif entry.path:
        entry.text = f"{entry.text} {entry.path}"

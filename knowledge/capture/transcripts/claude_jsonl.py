"""Claude Code's own session files, one JSON record a line."""

from collections import deque
from collections.abc import Iterable

from knowledge.capture.transcripts import diffs
from knowledge.capture.transcripts.messages_json import read_assistant, read_call, tool_results
from knowledge.capture.transcripts.noise import typed_words
from knowledge.capture.transcripts.recorder import Recorder
from knowledge.capture.transcripts.records import (
    Record,
    as_record,
    as_records,
    content_text,
    string,
)

NAME = "claude-jsonl"

_MESSAGES = ("user", "assistant")
_NOT_TYPED = ("isMeta", "isCompactSummary", "isApiErrorMessage", "isVisibleInTranscriptOnly")
_BOOKKEEPING = {
    *("agent-color", "agent-name", "agent-setting", "ai-title", "attachment", "bridge-session"),
    *("custom-title", "file-history-snapshot", "last-prompt", "mode", "permission-mode"),
    *("pr-link", "progress", "queue-operation", "result", "summary", "system", "worktree-state"),
}


def recognises(record: Record) -> bool:
    kind = string(record, "type")
    if kind in _MESSAGES:
        return isinstance(record.get("message"), dict)
    return kind in _BOOKKEEPING and bool(record.keys() & {"sessionId", "leafUuid", "snapshot"})


def read(records: Iterable[Record], recorder: Recorder) -> None:
    session = _Session(recorder)
    for record in records:
        session.read(record)


class _Session:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.seen: set[str] = set()
        # Records are not always written in order: a result can come before its call.
        self.early_results: dict[str, tuple[Record, Record]] = {}
        self.queue: deque[str] = deque()
        self.interjections: set[str] = set()
        # A subagent's own file is side chain throughout, and is then the conversation.
        self.has_main_chain = False

    def read(self, record: Record) -> None:
        kind = string(record, "type")
        self.recorder.work_in(string(record, "cwd"))
        if kind in _MESSAGES:
            self.has_main_chain |= not record.get("isSidechain")
            self._message(record, aside=self.has_main_chain and bool(record.get("isSidechain")))
        elif kind == "progress":
            self._message(as_record(as_record(record.get("data")).get("message")), aside=True)
        elif kind == "queue-operation":
            self._queue_operation(record)
        elif (attachment := as_record(record.get("attachment"))).get("type") == "queued_command":
            self._interject(content_text(attachment.get("prompt")))
        elif kind not in _BOOKKEEPING:
            self.recorder.pass_over(kind)

    def _message(self, record: Record, *, aside: bool) -> None:
        uuid = string(record, "uuid")
        if uuid in self.seen or any(record.get(flag) for flag in _NOT_TYPED):
            return
        if uuid:
            self.seen.add(uuid)
        content = as_record(record.get("message")).get("content")
        for block in tool_results(content):
            self._result(block, as_record(record.get("toolUseResult")))
        if aside:
            # What a subagent did is part of the work; what it was told and said is not.
            for block in as_records(content):
                if block.get("type") == "tool_use":
                    read_call(block, self.recorder)
        elif record.get("type") == "assistant":
            self.interjections.clear()
            read_assistant(content, self.recorder)
        else:
            self.recorder.prompt(content_text(content))
        for block in as_records(content):
            if early := self.early_results.pop(string(block, "id"), None):
                self._result(*early)

    def _result(self, block: Record, details: Record) -> None:
        call_id = string(block, "tool_use_id")
        if not self.recorder.awaits(call_id):
            self.early_results[call_id] = (block, details)
            return
        output = content_text(block.get("content"))
        entries = self.recorder.result(output, call_id, failed=bool(block.get("is_error")))
        if len(entries) == 1 and entries[0].kind == "edit":
            entries[0].text = _numbered_diff(details) or entries[0].text
        for answer in as_record(details.get("answers")).values():
            self.recorder.prompt(content_text(answer))

    def _queue_operation(self, record: Record) -> None:
        """Words typed while the agent works are queued, and "remove" hands them over mid-turn."""
        operation = record.get("operation")
        if operation == "enqueue":
            self.queue.append(content_text(record.get("content")))
        elif operation == "popAll":
            self.queue.clear()
        elif self.queue:
            text = self.queue.popleft()
            if operation == "remove":
                self._interject(string(record, "content") or text)

    def _interject(self, text: str) -> None:
        # Later versions record the same words twice, in the queue and as an attachment.
        words = typed_words(text)
        if words not in self.interjections and not words.startswith('{"task_id"'):
            self.interjections.add(words)
            self.recorder.prompt(words)


def _numbered_diff(details: Record) -> str:
    hunks = []
    for patch in as_records(details.get("structuredPatch")):
        old, new = patch.get("oldStart"), patch.get("newStart")
        if isinstance(old, int) and isinstance(new, int):
            rows = content_text(patch.get("lines")).split("\n")
            hunks.append(diffs.hunk(old, new, [row for row in rows if not row.startswith("\\")]))
    return "\n".join(hunks)

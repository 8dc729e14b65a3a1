"""Codex CLI rollouts, one JSON record a line."""

from collections.abc import Iterable

from knowledge.capture.transcripts import diffs
from knowledge.capture.transcripts.calls import call_entries, parse_arguments
from knowledge.capture.transcripts.conversation import Entry
from knowledge.capture.transcripts.recorder import Recorder
from knowledge.capture.transcripts.records import (
    Record,
    as_record,
    as_records,
    content_text,
    string,
)
from knowledge.capture.transcripts.results import read_result
from knowledge.capture.transcripts.slow_commands import SlowCommands

NAME = "codex-jsonl"

_KINDS = ("session_meta", "turn_context", "response_item", "event_msg", "compacted")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_RESULTS = ("function_call_output", "custom_tool_call_output")
_IGNORED_ITEMS = (
    *("reasoning", "web_search_call", "ghost_snapshot", "compaction"),
    *("tool_search_call", "tool_search_output"),
)


def recognises(record: Record) -> bool:
    return string(record, "type") in _KINDS and isinstance(record.get("payload"), dict)


def read(records: Iterable[Record], recorder: Recorder) -> None:
    rollout = _Rollout(recorder)
    for record in records:
        kind, payload = string(record, "type"), as_record(record.get("payload"))
        if kind == "response_item":
            rollout.item(payload)
        elif kind == "event_msg":
            rollout.event(payload)
        elif kind in _KINDS:
            recorder.work_in(string(payload, "cwd"))
        else:
            recorder.pass_over(kind)
    rollout.slow.finish()


class _Rollout:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.slow = SlowCommands(recorder)
        self.polls: dict[str, str] = {}
        self.patches: dict[str, list[Entry]] = {}

    def item(self, item: Record) -> None:
        kind = string(item, "type")
        if kind == "message":
            self._message(item)
        elif kind in _CALLS:
            self._call(item)
        elif kind in _RESULTS:
            self._result(item)
        elif kind not in _IGNORED_ITEMS:
            self.recorder.pass_over(kind)

    def event(self, event: Record) -> None:
        """Events repeat the items, except that an applied patch gains line numbers here."""
        if event.get("type") != "patch_apply_end":
            return
        changes = {
            path.removeprefix(f"{self.recorder.folder}/"): as_record(change)
            for path, change in as_record(event.get("changes")).items()
        }
        for entry in self.patches.pop(string(event, "call_id"), []):
            change = changes.pop(entry.path.removeprefix(f"{self.recorder.folder}/"), {})
            entry.text = diffs.hunks_only(string(change, "unified_diff")) or entry.text

    def _message(self, item: Record) -> None:
        if item.get("role") == "assistant":
            self.recorder.reply(content_text(item.get("content")))
        elif item.get("role") == "user":
            blocks = as_records(item.get("content"))
            self.recorder.prompt(content_text(blocks or item.get("content")))

    def _call(self, item: Record) -> None:
        name, call_id = string(item, "name") or "shell", string(item, "call_id")
        arguments = parse_arguments(
            item.get("arguments") or item.get("input") or item.get("action")
        )
        if name == "write_stdin":
            session = arguments.get("session_id")
            self.polls[call_id] = str(session) if isinstance(session, int | str) else ""
            return
        entries = call_entries(name, arguments)
        self.recorder.call(entries, call_id)
        self.patches[call_id] = [entry for entry in entries if entry.kind == "edit"]

    def _result(self, item: Record) -> None:
        call_id, output = string(item, "call_id"), item.get("output")
        result = read_result(string(as_record(output), "content") or content_text(output))
        if call_id in self.polls:
            self.slow.polled(self.polls.pop(call_id), result)
        else:
            self.slow.started(self.recorder.answered(call_id), result)

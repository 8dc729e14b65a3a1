"""Codex hands back a slow command's output in pieces, as it polls for it."""

from knowledge.capture.transcripts.conversation import Entry
from knowledge.capture.transcripts.recorder import Recorder
from knowledge.capture.transcripts.results import Result


class SlowCommands:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._running: dict[str, tuple[list[Entry], list[str]]] = {}

    def started(self, entries: list[Entry], result: Result) -> None:
        self._recorder.settle(entries, result)
        if result.session:
            self._running[result.session] = (entries, [result.output])

    def polled(self, session: str, result: Result) -> None:
        # A poll that itself failed says nothing about the command.
        if session not in self._running or result.output.startswith("write_stdin failed"):
            return
        self._running[session][1].append(result.output)
        if not result.session:
            self._end(session, result)

    def finish(self) -> None:
        for session in list(self._running):
            self._end(session, Result("", "unknown"))

    def _end(self, session: str, last: Result) -> None:
        entries, pieces = self._running.pop(session)
        self._recorder.settle(entries, Result("\n".join(filter(None, pieces)), last.outcome))

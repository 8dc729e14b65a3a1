"""The work on a problem as a series of tries, each ended by word that it did not do."""

import re
from dataclasses import dataclass, field

from knowledge.capture.agents.offline.evidence import prompts
from knowledge.capture.agents.offline.evidence.commands import (
    failure_of,
    is_remedy,
    passed,
    purposes,
)
from knowledge.capture.agents.offline.evidence.edits import (
    is_kept_change,
    is_test,
    without_instruments,
)
from knowledge.capture.agents.offline.evidence.episodes import Episode
from knowledge.capture.agents.offline.evidence.said import sentences
from knowledge.capture.agents.offline.language import cues
from knowledge.capture.agents.offline.language.errors import Failure
from knowledge.capture.agents.offline.language.passages import parse_message
from knowledge.capture.agents.offline.language.voice import instruction, reword
from knowledge.capture.transcripts.conversation import Entry


@dataclass(eq=False)
class Round:
    entries: list[Entry] = field(default_factory=list)
    steps: list[Entry] = field(default_factory=list)  # Edits and commands meant to mend.
    setback: Entry | None = None  # What showed that they had not.

    @property
    def replies(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind == "reply"]

    @property
    def proposal(self) -> Entry | None:
        """The last reply that tells the person what to change."""
        return next((reply for reply in reversed(self.replies) if _proposes(reply)), None)


def split_rounds(episode: Episode, failure: Failure | None) -> list[Round]:
    real = {entry.id for entry in without_instruments(episode.work)}
    rounds = [Round()]
    for entry in episode.work:
        current = rounds[-1]
        if _is_setback(entry, current, failure):
            current.setback = entry
            rounds.append(current := Round())
        current.entries.append(entry)
        if entry.id in real and _is_step(entry):
            current.steps.append(entry)
    return _without_test_upkeep(rounds, failure)


def _without_test_upkeep(rounds: list[Round], failure: Failure | None) -> list[Round]:
    """A change is no dead end if the only answer to the tests it broke was to update them."""
    merged = rounds[:1]
    for following in rounds[1:]:
        tried = merged[-1]
        shown = failure_of(tried.setback) if tried.setback else None
        new_failure = shown and not (failure and failure.resembles(shown))
        if new_failure and following.steps and all(is_test(step.path) for step in following.steps):
            merged[-1] = Round(
                tried.entries + following.entries, tried.steps + following.steps, following.setback
            )
        else:
            merged.append(following)
    return merged


def _is_step(entry: Entry) -> bool:
    if entry.kind == "edit":
        return is_kept_change(entry) or entry.outcome == "undone"
    return is_remedy(entry) and entry.outcome not in ("failed", "rejected")


def _is_setback(entry: Entry, current: Round, failure: Failure | None) -> bool:
    if entry.kind == "prompt":
        tried = current.steps or current.proposal or any(e.kind == "edit" for e in current.entries)
        undone = current.steps and current.steps[-1].outcome == "undone"
        return bool(
            undone or (tried and (prompts.still_failing(entry) or _pasted_again(entry, current)))
        )
    if not current.steps:
        return False
    if entry.kind == "reply":
        return bool(admitted_failure(entry)) and current.entries[-1].kind == "command"
    shown = failure_of(entry)
    if shown is None or not purposes(entry.text):
        return False
    if failure and failure.resembles(shown):
        return not is_slip(shown) or shown.headline == failure.headline
    # A slip that a linter caught says nothing about the approach, nor does a test written to fail.
    tests_first = all(is_test(step.path) for step in current.steps)
    return "test" in purposes(entry.text) and not (
        is_slip(shown) or tests_first or _mended(current)
    )


def _pasted_again(prompt: Entry, current: Round) -> bool:
    return bool(current.steps and prompts.pasted_failure(prompt))


def _mended(current: Round) -> bool:
    return any(
        passed(entry) and "test" in purposes(entry.text)
        for entry in current.entries
        if entry.id > current.steps[0].id
    )


def is_slip(failure: Failure) -> bool:
    return bool(
        re.search(
            r"^\S+\.\w+:\d+:\d+|build failed|SyntaxError|error TS\d|error\[E\d", failure.headline
        )
    )


def admitted_failure(reply: Entry) -> str:
    """The words with which the assistant concedes that its change did not work."""
    opening = [reword(passage.text) for passage in sentences(reply)[:2]]
    if opening and (cues.STILL_FAILING.search(opening[0]) or "there's still" in opening[0]):
        return " ".join(text for text in opening if not re.match(r"Let|I\b|The issue", text))
    return ""


def _proposes(reply: Entry) -> bool:
    message = parse_message(reply.text, reply.id)
    return bool(message.snippets) or any(
        instruction(passage.text) or cues.ORDERS_CHANGE.match(passage.text)
        for passage in message.passages
    )

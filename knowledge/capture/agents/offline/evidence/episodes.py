"""Cutting a conversation into stretches that each deal with one thing."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from knowledge.capture.agents.offline.evidence import prompts
from knowledge.capture.agents.offline.evidence.commands import (
    failure_of,
    is_check,
    is_remedy,
    passed,
    program,
    purposes,
)
from knowledge.capture.agents.offline.evidence.edits import is_kept_change, without_instruments
from knowledge.capture.agents.offline.language import cues
from knowledge.capture.agents.offline.language.errors import Failure
from knowledge.capture.agents.offline.language.words import coverage, terms, topic
from knowledge.capture.transcripts.conversation import Conversation, Entry

MAX_TURNS_WITHOUT_FIX = 8
MAX_INCIDENT_ENTRIES = 40


@dataclass(eq=False)
class Episode:
    work: list[Entry]  # From the report of the problem to the end of the work on it.
    strength: int  # How surely it opens with a problem; see `complaint_strength`.
    talk: list[Entry] = field(default_factory=list)  # What was said about it afterwards.
    incidental: bool = False  # A check failed in the middle of other work.

    @property
    def opening(self) -> Entry:
        return self.work[0]

    def of_kind(self, kind: str) -> list[Entry]:
        return [entry for entry in self.work if entry.kind == kind]

    def failures(self) -> Iterator[tuple[Entry, Failure]]:
        for entry in self.work:
            failure = prompts.pasted_failure(entry) if entry.kind == "prompt" else failure_of(entry)
            if failure:
                yield entry, failure

    def has_change(self) -> bool:
        return any(is_kept_change(e) or is_remedy(e) for e in without_instruments(self.work))

    def relevance(self, hint: str) -> float:
        """How much of the hint it covers, from 0 to 1; the problem's own words count most."""
        wanted = topic(hint) or terms(hint)
        failures = list(self.failures())[:3] if self.strength or self.incidental else []
        errors = " ".join(failure.quote for _, failure in failures)
        opening = self.opening.text[:3000]
        said = " ".join(
            f"{entry.path} {entry.text[:3000]}" for entry in self.work if entry.kind != "tool"
        )
        stated = terms(f"{opening} {errors}")
        return 0.4 * coverage(wanted, stated) + 0.6 * coverage(wanted, stated | terms(said))


def split_episodes(conversation: Conversation) -> list[Episode]:
    """Every turn lands in one episode; failures met along the way add episodes of their own."""
    episodes: list[Episode] = []
    only_talk = all(entry.kind in ("prompt", "reply") for entry in conversation.entries())
    for turn in conversation.turns:
        if turn.entries and not (episodes and _join(episodes[-1], turn.entries)):
            first = turn.entries[0]
            strength = prompts.complaint_strength(first) if first.kind == "prompt" else 0
            strength = strength or int(only_talk and prompts.is_observation(first))
            shown = (
                _unanswered_failure(episodes[-1])
                if episodes and not prompts.is_request(first)
                else []
            )
            episodes.append(
                Episode([*turn.entries[:1], *shown, *turn.entries[1:]], 3 if shown else strength)
            )
    incidents = [incident for episode in episodes for incident in _incidents(episode)]
    if conversation.format == "aider":
        # There the person runs the checks, so showing the model a failure is reporting it.
        incidents = [replace(incident, strength=2) for incident in incidents]
    return episodes + incidents


def _unanswered_failure(episode: Episode) -> list[Entry]:
    """A command that the person ran just before a prompt is what the prompt is about."""
    last = (episode.talk or episode.work)[-1]
    return [last] if last.outcome == "unknown" and failure_of(last) else []


def _join(episode: Episode, entries: list[Entry]) -> bool:
    """Add the turn to the episode if it carries on with the same thing."""
    prompt = entries[0]
    if prompt.kind != "prompt" or prompt.text.startswith("/"):
        # Commands to the harness, such as /undo or /run, belong to whatever was going on.
        if len(entries) > 2 and prompt.kind == "prompt" and entries[1].kind != "command":
            return False
        episode.work += entries
    elif not episode.strength:
        return _join_request(episode, entries)
    elif _reopens(episode, prompt) or _still_open(episode, prompt):
        episode.work += episode.talk + entries
        episode.talk = []
    elif prompts.confirms(prompt) and not prompts.pasted_failure(prompt):
        episode.talk += entries if len(prompt.text) < 200 else entries[:1]
    elif prompts.complaint_strength(prompt) >= 2 or not _is_about(episode, prompt):
        return False
    else:
        episode.talk += entries
    return True


def _join_request(episode: Episode, entries: list[Entry]) -> bool:
    """A question or a review becomes a problem when its answer names a bug that is then fixed."""
    if (
        not prompts.is_go_ahead(entries[0])
        or prompts.pasted_failure(entries[0])
        or episode.has_change()
    ):
        return False
    answers = episode.of_kind("reply")[-1:]
    found_fault = any(
        cues.NAMES_CAUSE.search(e.text) or cues.BREAKAGE.search(e.text) for e in answers
    )
    episode.work += entries
    fixed = any(
        cues.TELLS_FIX.search(e.text) or "fix" in e.text.lower()[:200]
        for e in entries
        if e.kind in ("reply", "prompt")
    )
    episode.strength = int(found_fault and fixed)
    return True


def _reopens(episode: Episode, prompt: Entry) -> bool:
    if prompts.still_failing(prompt):
        return True
    if again := prompts.pasted_failure(prompt):
        return any(failure.resembles(again) for _, failure in episode.failures())
    return (
        not episode.talk
        and len(prompt.text) < 300
        and prompts.is_correction(prompt)
        and _is_about(episode, prompt, 1)
    )


def _still_open(episode: Episode, prompt: Entry) -> bool:
    asked = episode.of_kind("prompt")
    if len(asked) > MAX_TURNS_WITHOUT_FIX or episode.has_change():
        return False
    if any(map(prompts.confirms, [*asked[1:], *episode.talk[:1]])):
        return False
    if prompts.is_go_ahead(prompt) or prompts.confirms(prompt):
        return True
    another_report = prompts.complaint_strength(prompt) >= 2 and len(prompt.text) > 250
    if prompts.asks_for_work(prompt) or prompts.pasted_failure(prompt) or another_report:
        return _is_about(episode, prompt)
    return True


def _is_about(episode: Episode, prompt: Entry, shared: int = 2) -> bool:
    if prompts.is_go_ahead(prompt) and not prompts.is_request(prompt):
        return True
    if prompts.is_request(prompt) and episode.has_change() and not prompts.is_correction(prompt):
        return False
    recent = [e for e in episode.work + episode.talk if e.kind == "reply"][-2:]
    known = topic(" ".join(entry.text[:3000] for entry in [episode.opening, *recent]))
    asked = topic(prompt.text[:1000])
    return len(asked & known) >= min(shared, len(asked)) and coverage(asked, known) >= 0.3


def _incidents(episode: Episode) -> Iterator[Episode]:
    """Each stretch from a failing command to the moment when that command passes."""
    if episode.strength >= 2 or any(map(prompts.still_failing, episode.of_kind("prompt")[1:])):
        return
    entries, resume = episode.work, 0
    for start, entry in enumerate(entries):
        if start < resume or not failure_of(entry) or not purposes(entry.text):
            continue
        end = start + 1
        for end, later in enumerate(entries[start + 1 : start + MAX_INCIDENT_ENTRIES], start + 2):
            if later.kind == "prompt" and not prompts.is_go_ahead(later):
                end -= 1
                break
            if passed(later) and _repeats(entry, later):
                break
        resume = end
        closing = [later for later in entries[end : end + 1] if later.kind == "reply"]
        yield Episode(entries[start:end], 0, talk=closing, incidental=True)


def _repeats(first: Entry, later: Entry) -> bool:
    if is_check(first):
        return purposes(first.text) - {"run", "remedy"} <= purposes(later.text)
    return program(first.text) == program(later.text)

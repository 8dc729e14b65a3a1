"""How the problem showed itself."""

import re
from dataclasses import replace

from knowledge.capture.agents.offline.evidence import prompts
from knowledge.capture.agents.offline.evidence.cause import tells_of_fix
from knowledge.capture.agents.offline.evidence.commands import (
    essence,
    failure_of,
    is_check,
    program,
    purposes,
)
from knowledge.capture.agents.offline.evidence.edits import is_kept_change
from knowledge.capture.agents.offline.evidence.episodes import Episode
from knowledge.capture.agents.offline.evidence.findings import Symptom
from knowledge.capture.agents.offline.evidence.said import fresh, sentences, statements, within
from knowledge.capture.agents.offline.language import cues
from knowledge.capture.agents.offline.language.errors import LIKELY, Failure
from knowledge.capture.agents.offline.language.markup import clip, without_code
from knowledge.capture.agents.offline.language.passages import Passage
from knowledge.capture.agents.offline.language.voice import reword, statement
from knowledge.capture.agents.offline.language.words import terms, topic
from knowledge.capture.transcripts.conversation import Entry

MAX_REPORT = 450

_FIX_ORDER = re.compile(r"(?i)\bfix the (.{10,160}?)(?: [—–-] |[.?!]?$)")
_ABOUT_CHECKS = re.compile(r"(?i)test|lint|\bci\b|build|compil|check|fail|error|broken")


def find_symptom(episode: Episode) -> Symptom:
    symptom = Symptom(report=_report(episode))
    if shown := _first_failure(episode):
        entry, symptom.failure = shown
        typed = entry.text if entry.kind == "command" else prompts.typed_command(entry)
        symptom.command = clip(essence(typed), 300)
        symptom.sources.append(entry.id)
        # Beside the error itself, "the tests are failing" adds nothing.
        symptom.report = [p for p in symptom.report if _adds_to(p.text, symptom.failure)]
    symptom.sources += [passage.source for passage in symptom.report]
    return symptom


def _adds_to(text: str, failure: Failure) -> bool:
    telling = cues.BREAKAGE.search(text) or re.search(r"(?i)\b(?:when|after|since|only)\b", text)
    points_at_it = re.search(r"(?i)th(?:is|ese) errors?\W*$", text) or (
        len(text) > 220 and failure.headline[:60] in text
    )
    is_the_error = text.lower() in failure.quote.lower()
    return (
        bool(telling)
        and not (points_at_it or is_the_error)
        and len(topic(text) - topic(failure.quote)) > 3
    )


def _first_failure(episode: Episode) -> tuple[Entry, Failure] | None:
    """An error from before the first edit; a later one may be of that edit's making."""
    if episode.incidental:
        # Of several failures in a row, the last is the one that the final change mended.
        return list(episode.failures())[-1]
    edited = next((entry.id for entry in episode.work if is_kept_change(entry)), None)
    shown = [
        (entry, failure)
        for entry, failure in episode.failures()
        if (edited is None or entry.id < edited) and _shows_problem(episode, entry)
    ]
    return next((pair for pair in shown if pair[1].weight >= LIKELY), shown[0] if shown else None)


def _shows_problem(episode: Episode, entry: Entry) -> bool:
    """A failed probe is no symptom, unless it is the very command that the person named."""
    if entry.kind == "prompt" or entry is episode.opening:
        return True
    name = program(entry.text)
    named = " " in name and terms(name) <= terms(episode.opening.text[:1000])
    if named or entry.id < episode.opening.id:
        return True
    if is_check(entry):
        return bool(_ABOUT_CHECKS.search(episode.opening.text[:1000]))
    failure = failure_of(entry)
    shared = topic(failure.headline if failure else "") & topic(episode.opening.text[:1000])
    return "run" in purposes(entry.text) and (
        len(shared) > 1 or len(topic(episode.opening.text[:1000])) < 4
    )


def _report(episode: Episode) -> list[Passage]:
    if episode.opening.kind != "prompt":
        return []
    said = sentences(episode.opening)
    headed = [p for p in said if cues.PROBLEM_HEADING.search(p.heading)]
    if headed and len(said) > prompts.OPENING_SENTENCES:
        return within(statements(headed), MAX_REPORT)
    return (
        within(_describe_trouble(said[: prompts.OPENING_SENTENCES]), MAX_REPORT)
        or _restated(episode)
        or _named_in_order(said[:2])
        or list(
            statements(said[:1])
            if prompts.is_observation(episode.opening) and len(said) < 4
            else []
        )
    )


def _describe_trouble(said: tuple[Passage, ...]) -> list[Passage]:
    """The sentences that tell what goes wrong, without the request for help."""
    report: list[Passage] = []
    for passage in said:
        text = statement(passage.text) or _first_hand(passage.text)
        prose = without_code(text)
        is_order = cues.ORDERS_CHANGE.match(text) and not re.match(r"\w+ing ", text)
        if (
            len(topic(text)) < 2
            or is_order
            or re.match(
                r"(?i)(?:see|look|check|help|just|do not|don't|we need to|we should|consider)\b"
                r"|we have an? (?:bug|issue|problem) (?:with|in) (?:\S+ ){0,4}\S+$",
                text,
            )
        ):
            continue
        if cues.BREAKAGE.search(prose) or cues.ODDITY.search(prose) or (report and len(text) > 40):
            report.append(replace(passage, text=text))
    return fresh(report)


def _named_in_order(said: tuple[Passage, ...]) -> list[Passage]:
    """An order such as "Fix the panic in `parse`" names the trouble, too."""
    named = ((p, _FIX_ORDER.search(p.text)) for p in said)
    return [
        replace(passage, text=order[1])
        for passage, order in named
        if order and cues.BREAKAGE.search(order[1]) and len(topic(order[1])) > 2
    ]


def _first_hand(sentence: str) -> str:
    """A report may say "when I click…", but may not ask or wish for anything."""
    text = reword(re.sub(r"^I(?:['’]ve| have)? noticed (?:that )?", "", sentence))
    asks = re.search(
        r"(?i)\?$|\b(?:you|please|help|let['’]?s|I['’]d like|I (?:want|need))\b", without_code(text)
    )
    return "" if asks else text


def _restated(episode: Episode) -> list[Passage]:
    """Where the person only pointed at the problem, the assistant's account of it."""
    if any(True for _ in episode.failures()):
        return []
    for reply in episode.of_kind("reply"):
        told = [
            passage
            for passage in statements(sentences(reply))
            if cues.BREAKAGE.search(without_code(passage.text))
            and len(topic(passage.text)) > 4
            and not tells_of_fix(passage)
            and not cues.NAMES_CAUSE.search(passage.text)
        ]
        if told:
            return told[:1]
    return []

"""Reading one episode: what was wrong, and whether a fix was applied and kept."""

import re

from knowledge.capture.agents.contract import NothingSolved
from knowledge.capture.agents.offline.evidence import prompts
from knowledge.capture.agents.offline.evidence.asides import (
    find_advice,
    find_heading,
    find_references,
)
from knowledge.capture.agents.offline.evidence.attempts import find_attempts
from knowledge.capture.agents.offline.evidence.cause import (
    CONVINCING,
    Clues,
    find_cause,
    reason_given,
)
from knowledge.capture.agents.offline.evidence.edits import is_document
from knowledge.capture.agents.offline.evidence.episodes import Episode
from knowledge.capture.agents.offline.evidence.findings import Findings, Remedy, Symptom
from knowledge.capture.agents.offline.evidence.remedy import applied_remedy, proposed_remedy
from knowledge.capture.agents.offline.evidence.rounds import Round, is_slip, split_rounds
from knowledge.capture.agents.offline.evidence.said import fresh, sentences, split_at_reason
from knowledge.capture.agents.offline.evidence.story import read_story
from knowledge.capture.agents.offline.evidence.symptoms import find_symptom
from knowledge.capture.agents.offline.evidence.verification import find_verification
from knowledge.capture.agents.offline.language import cues
from knowledge.capture.agents.offline.language.passages import Passage
from knowledge.capture.agents.offline.language.words import coverage, identifiers, topic
from knowledge.capture.transcripts.conversation import Entry

_CLAIM = re.compile(
    r"I(?:'ve| have)? (?:now )?(?:fixed|updated|changed|added|removed|replaced|patched) .*(?:`"
    r"|\.\w{1,4}\b)"
)
_CREDITS_OFFER = re.compile(r"(?i)\b(?:your?|suggest\w+|(?:the|that|this) (?:change|fix|patch))\b")
NO_PROBLEM = (
    "The conversation reports no problem: it holds questions, a review or work on a feature. "
    "If a problem was solved along the way, name it in a hint."
)


def investigate(episode: Episode, *, hinted: bool = False) -> Findings:
    if not episode.of_kind("reply") and not episode.has_change():
        return _from_story(episode)
    if not (episode.strength or episode.incidental or hinted):
        raise NothingSolved(NO_PROBLEM)
    symptom = find_symptom(episode)
    rounds = split_rounds(episode, symptom.failure)
    held, remedy, end = _what_held(episode, rounds)
    if _only_writes_it_down(remedy, symptom):
        raise NothingSolved(
            "Only documentation was written; nothing that would fix a problem."
            if episode.strength > 1
            else NO_PROBLEM
        )
    everything = episode.work + episode.talk
    cause, certainty = _cause(episode, symptom, remedy, rounds, held)
    if not held.steps and (
        own := next(filter(None, map(_own_fix, episode.of_kind("prompt")[1:])), None)
    ):
        cause = own.cause or cause
    verification = find_verification([e for e in everything if e.id > end], symptom)
    if episode.incidental and not episode.strength:
        routine = symptom.failure is not None and is_slip(symptom.failure)
        if not hinted and (routine or certainty < CONVINCING or not verification.verified):
            raise NothingSolved(NO_PROBLEM)
    elif not _is_a_fault(episode, symptom, cause, certainty + hinted, verification.verified):
        raise NothingSolved(NO_PROBLEM)
    symptom.report, cause = _share_out(symptom, cause)
    cause = cause or reason_given(remedy.notes)
    remedy.notes = [note for note in remedy.notes if note not in cause] or (
        [] if remedy.changes or remedy.snippets else remedy.notes
    )
    replies = [
        p
        for entry in everything
        if entry.kind == "reply" and entry.id >= held.entries[0].id
        for p in sentences(entry)
    ]
    fixed = " ".join(" ".join(change.text for change in remedy.changes).split())
    return Findings(
        symptom=symptom,
        attempts=find_attempts(rounds[: rounds.index(held) + 1], symptom.failure, fixed, cause),
        cause=cause,
        remedy=remedy,
        verification=verification,
        advice=find_advice(replies, [*cause, *remedy.notes]),
        heading=find_heading(episode.opening, remedy.notes),
        references=find_references(everything),
        steps=sum(entry.kind in ("command", "tool") and entry.id < end for entry in episode.work),
    )


def _from_story(episode: Episode) -> Findings:
    told = episode.of_kind("prompt")
    whole = episode.opening.model_copy(update={"text": "\n\n".join(entry.text for entry in told)})
    if not prompts.gives_orders(whole) and (findings := read_story(whole)):
        return findings
    if episode.strength and told:
        raise NothingSolved("The text describes a problem, but no fix that was made.")
    raise NothingSolved(NO_PROBLEM)


def _what_held(episode: Episode, rounds: list[Round]) -> tuple[Round, Remedy, int]:
    """The round that ended the problem, its fix, and the id of the entry that completed it."""
    last = rounds[-1]
    if not last.steps and len(rounds) > 1 and _setback_was_premature(rounds[-2], last):
        last = rounds[-2]
    last.steps = [step for step in last.steps if step.outcome != "undone"]
    if last.steps:
        later = [e for e in episode.work if e.kind == "reply" and e.id > last.steps[0].id]
        if episode.incidental:
            later += episode.talk
        remedy = applied_remedy(rounds, last, later)
        if remedy.changes or remedy.snippets:
            return last, remedy, last.steps[-1].id
    for prompt in (
        e
        for e in reversed(last.entries + episode.talk)
        if e.kind == "prompt" and e is not episode.opening
    ):
        if (
            not prompts.is_request(prompt)
            and not prompts.still_failing(prompt)
            and (own := _own_fix(prompt))
        ):
            return last, own.remedy, prompt.id - 1
        offered = Round([entry for entry in last.entries if entry.id < prompt.id]).proposal
        if prompts.confirms(prompt) and (confirmed := _confirmed_fix(prompt, offered)):
            return last, *confirmed
    if not episode.of_kind("edit") and episode.strength > 1:
        for reply in filter(_claims_fix, last.replies[-1:]):
            return last, proposed_remedy(reply), reply.id
    raise NothingSolved(_why_unsolved(episode, rounds))


def _own_fix(prompt: Entry) -> Findings | None:
    """The person found the fix without help, and says that it worked."""
    story = read_story(prompt)
    return story if story and story.verification.verified else None


def _confirmed_fix(prompt: Entry, offered: Entry | None) -> tuple[Remedy, int] | None:
    """The fix that was offered, unless the person says that they did something else."""
    story = read_story(prompt, is_sequel=True)
    if story and not (offered and _takes_up(offered, prompt, story.remedy)):
        return story.remedy, prompt.id - 1
    return (proposed_remedy(offered), offered.id) if offered else None


def _takes_up(offered: Entry, prompt: Entry, remedy: Remedy) -> bool:
    done = topic(" ".join(note.text for note in remedy.notes))
    return (
        len(done) < 3
        or coverage(done, topic(offered.text)) >= 0.2
        or bool(_CREDITS_OFFER.search(prompt.text))
    )


def _claims_fix(reply: Entry) -> bool:
    """The assistant says that it made the change, in a transcript that does not show its tools."""
    return any(_CLAIM.match(passage.text) for passage in sentences(reply))


def _setback_was_premature(tried: Round, last: Round) -> bool:
    """The assistant feared that a change had failed, or another test did, and then all passed."""
    if tried.setback is None or tried.setback.kind == "prompt":
        return False
    return find_verification(last.entries[1:], Symptom()).verified


def _why_unsolved(episode: Episode, rounds: list[Round]) -> str:
    outcomes = {edit.outcome for edit in episode.of_kind("edit")}
    if "undone" in outcomes:
        return "A fix was applied and then undone, and no other took its place."
    if len(rounds) > 1:
        return "A fix was tried, but the problem was still there when the conversation ended."
    if "rejected" in outcomes:
        return "The problem was looked into, but the edit that would fix it was rejected."
    if "failed" in outcomes:
        return "The problem was looked into, but the edit that would fix it could not be applied."
    if episode.incidental or episode.strength < 2:
        return NO_PROBLEM
    if rounds[-1].proposal:
        return "A fix was only offered: nothing shows that it was applied or that it worked."
    return "The problem was discussed, but nothing was changed to fix it."


def _cause(
    episode: Episode, symptom: Symptom, remedy: Remedy, rounds: list[Round], held: Round
) -> tuple[list[Passage], float]:
    first = held.steps[0].id if held.steps else held.entries[-1].id
    disproved = [r for r in rounds if r is not held and r.setback and r.setback.kind == "prompt"]
    before = [
        reply.id
        for tried in rounds
        if tried is held or (tried.steps and tried not in disproved)
        for reply in [r for r in tried.replies if not tried.steps or r.id < tried.steps[0].id][-2:]
    ]
    after = [entry.id for entry in episode.of_kind("reply") if entry.id > first]
    quote = symptom.failure.quote if symptom.failure else ""
    clues = Clues(
        problem=" ".join([quote, *(passage.text for passage in symptom.report)]),
        complaint=symptom.report[0].text if symptom.report else "",
        fix=" ".join(
            [*(c.text[:3000] for c in remedy.changes[:5]), *(s.text for s in remedy.snippets)]
        ),
        beside_fix=frozenset(before + after[-1:]),
        fixed_at=first,
        disproved=frozenset(reply.id for tried in disproved for reply in tried.replies),
    )
    return find_cause(episode.work + episode.talk, clues)


def _is_a_fault(
    episode: Episode, symptom: Symptom, cause: list[Passage], certainty: float, verified: bool
) -> bool:
    """With no error to show, the words must establish that something was wrong."""
    if episode.strength > 1:
        return bool(symptom.failure or cause or (symptom.report and verified))
    if episode.strength:
        confirmed = cause and verified and not episode.has_change()
        return bool(symptom.failure or confirmed) or certainty >= CONVINCING
    named = any(cues.NAMES_CAUSE.search(f"{p.heading} {p.text}") for p in cause)
    return named and certainty >= CONVINCING + 1


def _only_writes_it_down(remedy: Remedy, symptom: Symptom) -> bool:
    """Adding to a document does not fix a program, though correcting one can fix instructions."""
    if (
        remedy.snippets
        or not remedy.changes
        or not all(is_document(c.path) for c in remedy.changes)
    ):
        return False
    corrects = any(
        line.startswith("-") for change in remedy.changes for line in change.text.splitlines()
    )
    return not corrects and not (
        symptom.failure
        and identifiers(symptom.failure.headline) & identifiers(remedy.changes[0].text)
    )


def _share_out(symptom: Symptom, cause: list[Passage]) -> tuple[list[Passage], list[Passage]]:
    """Divide a report that both describes and explains, so that nothing is said twice."""
    if symptom.failure or not symptom.report:
        return fresh(symptom.report, cause), cause
    first, *rest = symptom.report
    explained = [passage for passage in cause if passage.text != first.text]
    if (halves := split_at_reason(first)) and (len(explained) < len(cause) or not cause):
        first, explained = halves[0], [halves[1], *explained]
    return [first, *fresh(rest, explained)], explained

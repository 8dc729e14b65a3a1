"""What was tried without success, and how that showed."""

from itertools import pairwise

from core.text import one_line
from knowledge.capture.agents.offline.evidence import prompts
from knowledge.capture.agents.offline.evidence.cause import tells_of_fix
from knowledge.capture.agents.offline.evidence.commands import essence, failure_of
from knowledge.capture.agents.offline.evidence.edits import added_lines
from knowledge.capture.agents.offline.evidence.findings import Attempt
from knowledge.capture.agents.offline.evidence.rounds import Round, admitted_failure
from knowledge.capture.agents.offline.evidence.said import (
    fresh,
    instructions,
    sentences,
    statements,
)
from knowledge.capture.agents.offline.language import cues
from knowledge.capture.agents.offline.language.errors import Failure, message_of
from knowledge.capture.agents.offline.language.markup import as_sentence, clip, code
from knowledge.capture.agents.offline.language.passages import Passage, parse_message
from knowledge.capture.agents.offline.language.voice import reword
from knowledge.capture.agents.offline.language.words import says_the_same
from knowledge.capture.transcripts.conversation import Entry

MAX_ATTEMPTS = 5


def find_attempts(
    rounds: list[Round], failure: Failure | None, fixed: str, cause: list[Passage]
) -> list[Attempt]:
    """`rounds` ends with the one that held."""
    attempts: list[Attempt] = []
    for tried, following in pairwise(rounds):
        action, source = _action(tried)
        if (
            tried.setback is None
            or not action
            or any(says_the_same(action, a.action) for a in attempts)
        ):
            continue
        result = _result(tried, tried.setback, failure)
        attempts.append(
            Attempt(
                action=as_sentence(clip(action, 240)),
                result=f"{result} {_reason(following, cause)}".strip(),
                sources=[source, tried.setback.id],
                kept=_survives(tried, fixed),
            )
        )
    return attempts[-MAX_ATTEMPTS:]


def _survives(tried: Round, fixed: str) -> bool:
    added = [line for step in tried.steps if step.kind == "edit" for line in added_lines(step.text)]
    return bool(added) and 2 * sum(one_line(line) in fixed for line in added[:100]) > len(
        added[:100]
    )


def _action(tried: Round) -> tuple[str, int]:
    edits = [step for step in tried.steps if step.kind == "edit"]
    if tried.steps and not edits:
        return f"Run {code(essence(tried.steps[0].text, 'remedy'))}", tried.steps[0].id
    if edits:
        before = [reply for reply in tried.replies if reply.id < edits[0].id][:-4:-1]
        told = _told([*before, *(reply for reply in tried.replies if reply.id > edits[0].id)])
        return told or (_edited(edits), edits[0].id)
    return _told(tried.replies[::-1]) or _shown(tried.proposal)


def _told(replies: list[Entry]) -> tuple[str, int] | None:
    for reply in replies:
        said = sentences(reply)
        stated = [
            p
            for p in statements(said)
            if cues.DID_CHANGE.match(p.text) or cues.ORDERS_CHANGE.match(p.text)
        ]
        for passage in [*instructions(said), *stated]:
            return passage.text + _short_snippet(reply, passage.text, passage.block), passage.source
    return None


def _short_snippet(reply: Entry, lead_in: str, block: int) -> str:
    for snippet in parse_message(reply.text, reply.id).snippets:
        if lead_in.endswith(":") and snippet.block == block + 1 and len(snippet.text) < 100:
            return " " + code("; ".join(snippet.text.strip().splitlines()))
    return ""


def _shown(proposal: Entry | None) -> tuple[str, int]:
    if proposal is None:
        return "", 0
    snippets = parse_message(proposal.text, proposal.id).snippets
    return (f"Use {code(clip(snippets[0].text, 100))}" if snippets else ""), proposal.id


def _edited(edits: list[Entry]) -> str:
    edit = edits[-1]
    place = code(edit.path) if edit.path else "the code"
    added = added_lines(edit.text)
    return f"Change {place}" + (f" to use {code(clip(added[0], 80))}" if 0 < len(added) < 3 else "")


def _reason(following: Round, cause: list[Passage]) -> str:
    """Why it failed, if the next reply says so and the Root Cause does not."""
    said = [
        p
        for reply in following.replies[:1]
        if reply is not following.entries[0]
        for p in statements(sentences(reply)[:2])
    ]
    for passage in fresh(said, cause):
        if cues.NAMES_FAULT.search(passage.text) or cues.EXPLAINS.search(passage.text):
            return (
                as_sentence(passage.text)
                if len(passage.text) < 260 and not tells_of_fix(passage)
                else ""
            )
    return ""


def _result(tried: Round, setback: Entry, original: Failure | None) -> str:
    shown = prompts.pasted_failure(setback) if setback.kind == "prompt" else failure_of(setback)
    if shown:
        if original and message_of(shown.headline) == message_of(original.headline):
            earlier = next(filter(None, map(failure_of, tried.entries)), shown)
            if message_of(earlier.headline) == message_of(shown.headline):
                return "The error stayed the same."
            return (
                f"That got past {code(clip(earlier.headline, 120))}, but not past the error above."
            )
        return f"It then failed with {code(clip(message_of(shown.headline), 160))}."
    if setback.kind == "reply":
        return as_sentence(clip(admitted_failure(setback), 200))
    if said := prompts.still_failing(setback):
        return f"“{clip(reword(said), 160)}”"
    return "The change was undone." if tried.steps else ""

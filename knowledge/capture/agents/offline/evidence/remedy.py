"""The change that held: its edits and commands, and the words that describe it."""

import re
from dataclasses import replace

from knowledge.capture.agents.offline.evidence.cause import tells_of_fix
from knowledge.capture.agents.offline.evidence.commands import essence
from knowledge.capture.agents.offline.evidence.diffs import FileChange, net_changes
from knowledge.capture.agents.offline.evidence.edits import is_document, is_kept_change, is_test
from knowledge.capture.agents.offline.evidence.findings import Remedy
from knowledge.capture.agents.offline.evidence.rounds import Round
from knowledge.capture.agents.offline.evidence.said import (
    fresh,
    instructions,
    sentences,
    statements,
    within,
)
from knowledge.capture.agents.offline.language import cues
from knowledge.capture.agents.offline.language.markup import without_code
from knowledge.capture.agents.offline.language.passages import Passage, Snippet, parse_message
from knowledge.capture.agents.offline.language.words import topic
from knowledge.capture.transcripts.conversation import Entry

MAX_NOTES = 700
MAX_SNIPPETS = 3

_HOUSEKEEPING = re.compile(
    r"(?i)^Added (?:the )?\S+ import\b|\bPR description|remains? (?:unchanged|the same)"
    r"|\byou(?:'ve)? confirmed"
    r"|^All .{0,30}(?:fixed|resolved)\W*$|^To (?:fix|resolve)\b.*\bwe need to|^You can test"
    r"|\bdid(?:n't| not) (?:work|help)\b|^\w+ a summary|❌|^Clean build"
    r"|false positive|^(?:fix|clean up) (?:the )?(?:lint|debug|remaining)"
)
_PROMISE = re.compile(
    r"Th(?:is|ese) \w+ (?:should|does the following|do the following)|You (?:opted|asked|chose)"
    r"|Will "
)
_UNFINISHED = re.compile(r"\b(?:like|as|to|with|is|following|from|the \w+ed):$")
_AND_IT_PASSES = re.compile(r"(?:,? and|;) (?:all|the) (?:\w+ ){0,2}tests? (?:now )?pass[^`]*$")
_FILE_NAME = re.compile(r"`([\w./-]+\.[a-z]{1,5})`")


def applied_remedy(rounds: list[Round], last: Round, replies: list[Entry]) -> Remedy:
    """`last` is the round that held, and `replies` are all that followed its first step."""
    summary = " ".join(reply.text for reply in replies[-2:])
    edits = [step for step in last.steps if is_kept_change(step)]
    changes = _changes(rounds, {edit.path for edit in edits}) if edits else []
    commands = [
        Snippet(essence(step.text, "remedy"), "sh", step.id, 0)
        for step in last.steps
        if step.kind == "command" and (not changes or _is_named(step, summary))
    ]
    for change in changes:
        change.path = change.path or _named_file(last.replies)
    done = " ".join([*(f"{c.path} {c.text[:3000]}" for c in changes), *(c.text for c in commands)])
    # The plan of an earlier round describes what failed, so it serves only for want of another.
    before = [reply for reply in last.replies if reply.id < last.steps[0].id] or [
        reply for r in rounds for reply in r.replies if reply.id < last.steps[0].id
    ]
    if changes and not any(change.hunks for change in changes):
        commands += _quoted_code([*before[-1:], *replies])
    return Remedy(_notes(before, replies, done), changes, commands[-MAX_SNIPPETS:])


def _quoted_code(replies: list[Entry]) -> list[Snippet]:
    """Where a format leaves the diff out, the code that the last reply to have any shows."""
    quoted = [
        snippet
        for reply in replies
        for snippet in parse_message(reply.text, reply.id).snippets
        if snippet.language not in ("", "text", "sh", "bash", "zsh", "console")
    ]
    return quoted[-1:]


def proposed_remedy(proposal: Entry) -> Remedy:
    """A fix that the person applied by hand, from a reply's instructions and code."""
    message = parse_message(proposal.text, proposal.id)
    alternative = next(
        (
            p.block
            for p in message.passages
            if re.match(r"(?i)alternatively|if (?:that|it|this) (?:still|does)", p.text)
        ),
        len(proposal.text),
    )
    said = [passage for passage in message.passages if passage.block < alternative]
    lead_ins = {passage.block + 1: passage.text for passage in said}
    snippets = [
        snippet
        for snippet in message.snippets
        if snippet.block < alternative and not _shows_old_code(lead_ins.get(snippet.block, ""))
    ]
    introducing = [
        p for p in said if p.text.endswith(":") and any(s.block == p.block + 1 for s in snippets)
    ]
    notes = _fix_sentences(said) or [p for p in statements(introducing) if len(topic(p.text)) > 2]
    if not notes and not snippets:
        # "Set it to 60" is too slight to stand alone, so the sentence before it comes along.
        orders = [i for i, p in enumerate(said) if tells_of_fix(p)]
        notes = list(statements(said[max(0, orders[0] - 1) : orders[0] + 1])) if orders else []
    return Remedy(notes=within(notes, MAX_NOTES), snippets=snippets[:MAX_SNIPPETS])


def _shows_old_code(lead_in: str) -> bool:
    return bool(
        re.search(
            r"(?i)(?:currently|this line|problem is here|you have|error|instead of)[^.]{0,20}:$",
            lead_in,
        )
    )


def _changes(rounds: list[Round], paths: set[str]) -> list[FileChange]:
    """What a person said did not help is left out; what a check found incomplete stays."""
    for tried in rounds:
        if tried.setback and tried.setback.kind != "prompt":
            paths |= {step.path for step in tried.steps}
    edits = [e for tried in rounds for e in tried.entries if is_kept_change(e) and e.path in paths]
    changes = net_changes(edits)
    code = [change for change in changes if not is_document(change.path)]
    return sorted(code or changes, key=lambda change: is_test(change.path))


def _is_named(command: Entry, summary: str) -> bool:
    step = essence(command.text, "remedy")
    return step in summary or bool(
        re.search(r"^(?:git )?(?:rm|mv) \S*/|\b(?:install|add|get) \w", step)
    )


def _named_file(replies: list[Entry]) -> str:
    """Some formats give a diff without its file, which the reply beside it then names."""
    return next((name for reply in replies for name in _FILE_NAME.findall(reply.text)), "")


def _notes(before: list[Entry], after: list[Entry], done: str) -> list[Passage]:
    """The message that best describes what was done: the summary, or the plan before the edit."""
    wanted = topic(done)

    def worth(notes: list[Passage]) -> float:
        text = " ".join(passage.text for passage in notes)
        return min(8, len(topic(text) & wanted)) + min(2.0, len(text) / 100)

    told = [
        within(_fix_sentences(list(sentences(reply))), MAX_NOTES)
        for reply in [*before[-2:], *after]
    ]
    if not any(told):
        closing = statements(sentences(after[-1])) if after else iter(())
        return [p for p in closing if len(topic(p.text) & wanted) > 1 and _is_note(p, True)][:2]
    # Later messages know how it ended, so they win unless an earlier one says much more.
    best = max(enumerate(told), key=lambda pair: worth(pair[1]) * (1 + 0.5 * pair[0] / len(told)))[
        1
    ]
    plan = [p for reply in before[-2:] for p in instructions(sentences(reply))][-1:]
    # "This change…" needs the change before it.
    dangling = not best or best[0].bullet or re.match(r"Th(?:is|ese|at)\b|It\b", best[0].text)
    if worth(best) < 5 or (dangling and not any(cues.DID_CHANGE.match(p.text) for p in best)):
        return [
            *(fresh(plan, best) if best and not dangling else [p for p in plan if p not in best]),
            *best,
        ]
    return best


def _fix_sentences(said: list[Passage]) -> list[Passage]:
    notes: list[Passage] = []
    listing = None
    bullets = {passage.block for passage in said if passage.bullet}
    for whole in said:
        passage = replace(whole, text=_AND_IT_PASSES.sub(".", whole.text))
        stated = next(instructions([passage]), None) or next(statements([passage]), None)
        continues = passage.bullet and listing is not None and passage.block <= listing + 1
        announces = re.search(r"(?i)\b(?:changes?|fix(?:e[sd])?|did)\b[^.]{0,20}:$", passage.text)
        if stated and _UNFINISHED.search(stated.text) and passage.block + 1 not in bullets:
            # It led into a code block, which the diff replaces.
            stated = (
                replace(stated, text=stated.text.rpartition(", ")[0])
                if ", " in stated.text
                else None
            )
        if stated and _is_note(stated, continues or _follows(notes, passage)):
            notes.append(stated)
            listing = passage.block if continues or stated.text.endswith(":") else None
        elif announces or continues:
            listing = passage.block
    new = fresh(notes)
    kept = [note for note in dict.fromkeys(notes) if note.bullet or note in new]
    return [
        note
        for note, following in zip(kept, [*kept[1:], None], strict=False)
        if len(topic(note.text)) > 2 or "`" in note.text or (following and following.bullet)
    ]


def _follows(notes: list[Passage], passage: Passage) -> bool:
    return bool(notes) and notes[-1].block == passage.block


def _is_note(passage: Passage, expected: bool) -> bool:
    prose = without_code(passage.text)
    if (
        cues.ADVICE.search(prose)
        or cues.INSTRUMENTS.search(passage.text)
        or re.match(r"(?i)(?:re-?)?run (?:the )?(?:\w+ )?(?:tests?|lint|same)|if ", prose)
    ):
        return False
    if cues.SUCCESS.search(prose) and not cues.DID_CHANGE.match(prose):
        return False
    if re.search(r"(?i)\b(?:you (?:might|may|could)|would|for future)\b|fix is working", prose):
        return False
    if _HOUSEKEEPING.search(passage.text) or _PROMISE.match(passage.text):
        return False
    if passage.bullet and not expected:
        # An item of some other list: an option, or a step of how the code works.
        done = re.split(r" [—–-] |: ", passage.text)[:2]
        return (
            any(map(cues.DID_CHANGE.match, done))
            or bool(cues.FIX_HEADING.search(passage.heading))
            or ("`" in passage.text and tells_of_fix(passage))
        )
    orders = cues.ORDERS_CHANGE.match(re.sub(r"^(?:Also|Then) ", "", prose))
    return expected or tells_of_fix(passage) or bool(orders)

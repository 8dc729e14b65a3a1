"""A problem and its fix as one person tells them, with no dialogue around."""

import re
from dataclasses import replace
from typing import Literal

from knowledge.capture.agents.offline.evidence import prompts
from knowledge.capture.agents.offline.evidence.asides import find_advice, find_references
from knowledge.capture.agents.offline.evidence.findings import (
    Attempt,
    Findings,
    Remedy,
    Symptom,
    Verification,
)
from knowledge.capture.agents.offline.evidence.said import split_at_reason, within
from knowledge.capture.agents.offline.language import cues
from knowledge.capture.agents.offline.language.errors import find_failure
from knowledge.capture.agents.offline.language.markup import as_sentence, without_code
from knowledge.capture.agents.offline.language.passages import Passage, parse_message
from knowledge.capture.agents.offline.language.verbs import GERUND, PAST
from knowledge.capture.agents.offline.language.voice import reword
from knowledge.capture.agents.offline.language.words import any_of, topic
from knowledge.capture.transcripts.conversation import Entry

Role = Literal["symptom", "attempt", "cause", "fix", "proof", "advice", "open"]

_TRIED = any_of(
    r"tried|attempted|at first|(?:first|initially) (?:thought|suspected|assumed|blamed)"
    r"|red herring|(?:I|we) (?:suspected|blamed)(?!.* right\b)",
    r"(?:did(?:n['’]t| not)|does(?:n['’]t| not)) (?:help|fix|solve|change anything)|dead end"
    r"|neither",
    r"(?:made|had) no (?:difference|effect)|no luck|did nothing|changed nothing|made it worse"
    r"|only (?:hid|delayed|bought|masked|postponed)",
)
_OPEN = any_of(
    r"not (?:yet )?(?:been )?(?:fixed|solved|applied|tried)"
    r"|(?:have|has)n['’]?t (?:yet )?(?:been )?(?:fixed|found|applied|tried)",
    r"no (?:fix|idea|solution)|still (?:open|investigating|broken|looking)|any ideas?|unresolved",
    r"(?:would|might|could|should|will) (?:probably )?(?:be to|fix|try|solve)|plan to|going to"
    r"|maybe",
)
_CHANGED = re.compile(
    rf"(?i)\b(?:I|we)(?:['’]ve| have)?(?: \w+)? (?:{PAST}|ran|(?!noticed|realized|realised|looked"
    rf"|checked|started|wanted|suspected|discovered|expected|needed|verified|confirmed)\w{{3,}}ed)\b"
    rf"|^(?:after|once) (?:{GERUND})"
)
_CHECKED_AGAIN = re.compile(
    r"(?i)(?:I|we)(?:['’]ve| have)?(?: \w+)? (?:replayed|retried|re-?ran|re-?run|re-?checked"
    r"|(?:re-?)?tested|measured|monitored|watched|ran(?: \S+){1,5} again)\b"
)
_JOINT = re.compile(
    r"(?i)(?:; |,? (?:and|so) |, )(?=(?:the fix (?:was|is)|(?:I |we )?(?:fixed|solved) (?:it"
    r"|this)|it turn(?:ed|s) out))"
    rf"|(?:; |, (?:so|and) )(?=(?:I|we) (?:{PAST})\b|(?:{GERUND}) )"
)
_WORKED = re.compile(
    r"(?i)\w (?:fixed|solved|resolved|sorted|cured) (?:it|this|that|the \w+)(?: out)?\W*$"
    r"|\bnow (?:stays|takes|finishes|completes)\b"
    r"|brought (?:it|that|the \w+) down|(?:go|went) away"
)
_OUTCOME = re.compile(r"(?:That|It|This|Neither|No|Still|Same|Nothing|Did(?:n['’]t| not))\b")
_SMALL_TALK = re.compile(r"(?i)(?:I |we )?(?:spent|lost|wasted|burned) [^`]{,50}$")
_DISCOVERED = re.compile(r"(?i)(?:I|we) (?:\w+ )?(?:found|reali[sz]ed|discovered) ")
_EVER_SINCE = any_of(
    r"since\W*$|since then|after that|(?:is|are) back to|no longer|in a row|confirmed"
)


def read_story(prompt: Entry, *, is_sequel: bool = False) -> Findings | None:
    """The findings, if the text tells of a fix made. A sequel need not name the problem."""
    told = _with_cause(_assign_roles(_clauses(prompt), is_sequel=is_sequel))

    def parts(role: Role) -> list[Passage]:
        return [
            replace(p, text=reword(p.text)) for p, given in told if given == role and reword(p.text)
        ]

    fixes = [passage for passage in parts("fix") if len(topic(passage.text)) > 1]
    failure = prompts.pasted_failure(prompt)
    start = prompt.text[:5000]
    troubled = (
        failure or parts("cause") or cues.BREAKAGE.search(start) or cues.TELLS_FIX.search(start)
    )
    left_open = told and told[-1][1] == "open" and not parts("proof")
    if not fixes or not (troubled or is_sequel) or left_open:
        return None
    snippets = [
        snippet
        for snippet in parse_message(prompt.text, prompt.id).snippets
        if snippet.block > fixes[0].block and not find_failure(snippet.text)
    ]
    proof = [p.text for p in parts("proof")] + [
        "" for p in fixes if _WORKED.search(p.text) or cues.CONFIRMATION.search(p.text)
    ]
    heading = re.match(r"\s*#{1,2} +(.{10,120})", prompt.text)
    return Findings(
        symptom=Symptom(
            within(_from_the_trouble(parts("symptom")), 700), failure, sources=[prompt.id]
        ),
        attempts=_attempts(parts("attempt")),
        cause=within((p for p in parts("cause") if not p.text.endswith("it out.")), 1000),
        remedy=Remedy(notes=within(fixes, 1000), snippets=snippets[:3]),
        verification=Verification("person", proof[0], prompt.id) if proof else Verification(),
        advice=find_advice([replace(p, heading="lesson") for p in parts("advice")], []),
        heading=heading[1] if heading else "",
        references=find_references([prompt]),
    )


def _from_the_trouble(report: list[Passage]) -> list[Passage]:
    """Without an opening remark on how long it took."""
    return report[1:] if report[1:] and _SMALL_TALK.match(report[0].text) else report


def _clauses(prompt: Entry) -> list[Passage]:
    """Sentences, split again where one sentence runs on from the cause into the fix."""
    return [
        replace(passage, text=clause)
        for passage in prompts.own_words(prompt)[:200]
        for joined in _JOINT.split(passage.text)
        for clause in _split_off_outcome(joined)
    ]


def _split_off_outcome(clause: str) -> list[str]:
    """In "I pinned it and it builds now", the second half is proof and no part of the fix."""
    halves = re.fullmatch(r"(.+\w)(?:,? and|;) (.+)", clause)
    if halves and _CHANGED.search(halves[1]) and cues.CONFIRMATION.search(halves[2]):
        is_more_work = cues.DID_CHANGE.match(halves[2]) or cues.TELLS_FIX.search(halves[2])
        return [clause] if is_more_work or halves[1].count("`") % 2 else list(halves.groups())
    return [clause]


def _assign_roles(passages: list[Passage], *, is_sequel: bool) -> list[tuple[Passage, Role]]:
    """A sentence with no cue of its own carries on with what the one before it was doing."""
    told: list[tuple[Passage, Role]] = []
    for index, passage in enumerate(passages):
        seen: list[Role] = ["symptom"] if is_sequel else []
        seen += [role for _, role in told]
        following = passages[index + 1].text if index + 1 < len(passages) else ""
        role = _headed_role(passage.heading) or _cued_role(
            without_code(passage.text), seen, following
        )
        if role is None:
            role = seen[-1] if seen else "symptom"
            if (
                role in ("attempt", "symptom")
                and seen
                and cues.EXPLAINS.search(passage.text)
                and "attempt" in seen
            ):
                role = "cause"
        told.append((passage, role))
    return told


def _with_cause(told: list[tuple[Passage, Role]]) -> list[tuple[Passage, Role]]:
    """Where nothing is called the cause, it is what follows "because", or leads up to the fix."""
    roles = [role for _, role in told]
    if "cause" in roles or "fix" not in roles:
        return told
    for index, (passage, role) in enumerate(told[: roles.index("fix")]):
        if role == "symptom" and (halves := split_at_reason(passage)):
            effect, reason = halves
            return [*told[:index], (effect, "symptom"), (reason, "cause"), *told[index + 1 :]]
    last = roles.index("fix") - 1
    if last > 0 and _could_be_cause(told[last][0].text, roles[: last + 1]):
        return [*told[:last], (told[last][0], "cause"), *told[last + 1 :]]
    return told


def _could_be_cause(text: str, roles: list[Role]) -> bool:
    """`roles` ends with this sentence's own, which it may only have inherited."""
    if roles[-1] == "attempt":
        return not (_TRIED.search(text) or _OUTCOME.match(text) or _CHANGED.search(text))
    return roles[-1] == "symptom" and bool(
        cues.EXPLAINS.search(text) or cues.NAMES_FAULT.search(text) or text.startswith("`")
    )


def _headed_role(heading: str) -> Role | None:
    headings: dict[Role, re.Pattern[str]] = {
        "attempt": any_of(r"tried|attempts?|didn['’]t work"),
        "cause": cues.CAUSE_HEADING,
        "advice": cues.ADVICE_HEADING,
        "fix": any_of(r"fix|solution|resolution"),
    }
    if len(heading.split()) > 4:
        return None
    return next((role for role, pattern in headings.items() if pattern.search(heading)), None)


def _cued_role(text: str, seen: list[Role], following: str) -> Role | None:
    if _OPEN.search(text) or text.endswith("?"):
        return "open"
    if _TRIED.search(text) or (seen[-1:] == ["attempt"] and cues.STILL_FAILING.search(text)):
        return "attempt"
    if "figured it out" in text and len(text) < 50:
        return "cause"
    if cues.TELLS_FIX.search(text):
        return "fix"
    return _later_role(text, seen, following) if seen else None


def _later_role(text: str, seen: list[Role], following: str) -> Role | None:
    """These cues mean something else in a first sentence: "We upgraded…" is how it broke."""
    if cues.ADVICE.search(text):
        return "advice"
    if cues.NAMES_CAUSE.search(text) or _DISCOVERED.match(text):
        return "cause"
    if "fix" in seen and _CHECKED_AGAIN.match(text):
        return "proof"
    if _CHANGED.search(text) or cues.DID_CHANGE.match(text):
        failed = cues.STILL_FAILING.search(text) or cues.STILL_FAILING.search(following)
        if "fix" not in seen and failed:
            return "attempt"
        return "symptom" if set(seen) == {"symptom"} and cues.BREAKAGE.search(text) else "fix"
    worked = cues.CONFIRMATION.search(text) or _WORKED.search(text)
    if re.match(r"\w+ing ", text) and (
        worked or ("cause" in seen and cues.ORDERS_CHANGE.match(text))
    ):
        return "fix"
    if "fix" in seen and (worked or cues.SUCCESS.search(text) or _EVER_SINCE.search(text)):
        return "proof"
    return None


def _attempts(passages: list[Passage]) -> list[Attempt]:
    attempts: list[Attempt] = []
    for passage in passages:
        text = as_sentence(
            re.sub(
                r"^(?:I|We) (?:first |also |then )?(?=tried|suspected|assumed)", "", passage.text
            )
        )
        if attempts and not passage.bullet and _OUTCOME.match(text):
            attempts[-1] = replace(attempts[-1], result=f"{attempts[-1].result} {text}".strip())
        else:
            attempts.append(Attempt(text, "", [passage.source]))
    return attempts

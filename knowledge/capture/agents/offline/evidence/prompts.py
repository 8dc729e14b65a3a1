"""What a person meant by a prompt."""

import re
from functools import lru_cache

from knowledge.capture.agents.offline.language import cues
from knowledge.capture.agents.offline.language.errors import (
    CERTAIN,
    LIKELY,
    MAX_LINE,
    SUMMARY,
    Failure,
    bare,
    find_failure,
    weigh,
)
from knowledge.capture.agents.offline.language.markup import without_code
from knowledge.capture.agents.offline.language.passages import Passage, parse_message
from knowledge.capture.agents.offline.language.verbs import BASE
from knowledge.capture.agents.offline.language.words import any_of
from knowledge.capture.transcripts.conversation import Entry

OPENING_SENTENCES = 8

_ASKS_FOR_FIX = any_of(
    r"fix(?:es|ing)?|debug|troubleshoot|repair|what['’]?s wrong|why (?:is|does|did|do|am)"
)
_REQUEST = re.compile(
    r"(?:\W|(?:ok(?:ay)?|now|next|also|and|then|great|please|yes|yeah)\b)*"
    r"(?:(?:can|could) (?:you|we) |let['’]?s |i(?:['’]d| would)? (?:like|want) (?:you |us )?to "
    r"|we should )?"
    rf"(?:also |please )?(?!fix|resolve)(?:{BASE}|write|review|commit|push|document|explain|build"
    r"|open|read|show|print)\b",
    re.IGNORECASE,
)
_GO_AHEAD = re.compile(
    r"\W*(?:yes|yeah|yep|yup|y|ok(?:ay)?|sure|go|do (?:it|that|this)|please|proceed|continue|apply"
    r"|sounds good|option|\d|let['’]?s (?:do|go|try|fix)|(?:can you )?fix (?:it|this|that|them"
    r"|\d))\b",
    re.IGNORECASE,
)
_CORRECTION = any_of(r"^no|instead|rather|revert|undo|not (?:what|right|correct|quite)|don['’]?t")
# A slash command expands to its template, filled with whatever the repository holds.
_TEMPLATE = re.compile(r"(?im)^#+ Your task$")
_PLAN = re.compile(r"^# +(?:Plan: *)?(.+)", re.MULTILINE)
_TYPED_COMMAND = re.compile(
    r"^(?:\S{0,60} ?[❯$%➜]|\[[^\]\n]{1,120}\]\$?) +([\w./][^\n]*(?:(?<=\\)\n[^\n]*)*)", re.MULTILINE
)
_QUOTED_ERROR = re.compile(
    r"[`\"“]([^`\"“”\n]{12,400})[`\"”]|\b([\w.]{1,60}(?:Error|Exception): [^\n]{5,300})"
    r"|: ((?i:error|fatal|panic): [^\n]{5,300})"
)
_LOG_LINE = re.compile(r"^[A-Z]{4,}(?::| \d)|\\$|\.{6}|^\s*\"\"\"|^\s{4,}(?![-*\d] ?)\S|^\s*[•⎿│]")
_ANNOUNCES_ERROR = re.compile(r"(?i)\b(?:errors?|warnings?|fails?|failed|failing|crash\w*)\b")
_NOT_PROSE = re.compile(
    r"^[\[$❯>{}<@#=+]|^at |^File \"|[{};]$|\t|   |^\S+:\d+|^\d{4}[-/]| [:=]= |^\S+ = "
)


@lru_cache(maxsize=256)
def _own_words(text: str, source: int) -> tuple[Passage, ...]:
    typed = "\n".join("" if _is_output(line) else line for line in text.splitlines())
    return tuple(
        passage
        for passage in parse_message(typed, source).passages
        if not _NOT_PROSE.search(without_code(passage.text))
    )


def _is_output(line: str) -> bool:
    if _LOG_LINE.search(line[:MAX_LINE].rstrip()):
        return True
    weight = weigh(without_code(line[:MAX_LINE]) if len(line.split()) > 8 else line)
    is_sentence = len(line.split()) > 12 and re.match(
        r"(?!(?:\w+ ){1,3}failed: )[A-Za-z]+,? [a-z`]", line
    )
    return (
        weight > 0
        and not is_sentence
        and not (weight == SUMMARY and re.search(r"\b(?:I|[Ww]e|is|are)\b", line))
    )


def own_words(prompt: Entry) -> tuple[Passage, ...]:
    """The sentences that the person wrote, without the output and code they pasted."""
    return _own_words(prompt.text, prompt.id)


def _opening(prompt: Entry) -> list[str]:
    return [without_code(passage.text) for passage in own_words(prompt)[:OPENING_SENTENCES]]


def plan_title(prompt: Entry) -> str:
    """The heading of a plan or a ticket that was pasted as the prompt."""
    heading = _PLAN.search(prompt.text[:300])
    if not heading or "\n## " not in prompt.text or "\n## Running" in prompt.text:
        return ""
    return heading[1].strip()


def pasted_failure(prompt: Entry) -> Failure | None:
    return _pasted_failure(prompt.text)


@lru_cache(maxsize=256)
def _pasted_failure(text: str) -> Failure | None:
    prompt = Entry(kind="prompt", text=text)
    message = parse_message(prompt.text, prompt.id)
    if plan_title(prompt):
        return find_failure(
            "\n".join(s.text for s in message.snippets[:2] if s.language in ("", "text"))
        )
    if "\ndiff --git " in prompt.text:
        return None
    lines = [line for line in prompt.text.splitlines() if not weigh(line) or _is_output(line)]
    failure = find_failure("\n".join(lines))
    if failure and (failure.weight >= LIKELY or failure.test):
        return _without_preface(failure)
    return _quoted_failure(prompt.text) or _announced_output(prompt) or failure


def _announced_output(prompt: Entry) -> Failure | None:
    """Output that looks like no error, but that the person introduces as one."""
    typed = _TYPED_COMMAND.search(prompt.text[:5000])
    snippets = parse_message(prompt.text, prompt.id).snippets
    if typed:
        intro, output = prompt.text[: typed.start()], prompt.text[typed.end() :]
    elif snippets and snippets[0].language in ("", "text", "console"):
        intro, output = prompt.text.partition("```")[0], snippets[0].text
    else:
        intro, _, output = prompt.text.partition("\n")
        points_at_it = re.search(r"(?i)\b(?:this|these|following)\b", intro[:500])
        is_log = re.match(r"\s*[a-z/]\S*(?: \S+){0,3}: \S", output[:MAX_LINE])
        if output.count("\n") > 6 or not (
            intro.rstrip().endswith(":") and (points_at_it or is_log)
        ):
            return None
    lines = output.strip().split("\n\n")[0].split("```")[0].splitlines()[:6]
    if (
        not lines
        or len(intro) > 500
        or not _ANNOUNCES_ERROR.search(intro[-200:])
        or lines[0].endswith(("{", ";"))
    ):
        return None
    return Failure((bare(lines[0]),), "\n".join(line[:MAX_LINE] for line in lines), LIKELY, "")


def _without_preface(failure: Failure) -> Failure:
    """Drop "fix this: " from in front of an error that was pasted on the same line."""
    preface = re.match(r"(?i)(?:fix|i get|getting|got|now)\b[\w ]{0,30}: +", failure.headline)
    return (preface and find_failure(failure.quote.replace(preface[0], "", 1))) or failure


def _quoted_failure(text: str) -> Failure | None:
    """An error that is quoted in the middle of a sentence."""
    for match in _QUOTED_ERROR.finditer(text[:5000]):
        quote = (
            match[1] or re.split(r"\. | (?:when|whenever|after|every) ", match[2] or match[3])[0]
        )
        introduced = re.search(
            r"(?i)(?:error|fail\w* with|says?|saying|message|crash\w* with|died with|threw|throws"
            r"|with)[:= ]+$",
            text[max(0, match.start() - 20) : match.start()],
        )
        weight = weigh(quote)
        sure = weight == CERTAIN or (
            introduced and (weight or not introduced[0].startswith(("with", "say")))
        )
        if " " in quote and sure and "%" not in quote:
            return Failure((bare(quote),), quote, LIKELY, "")
    return None


def typed_command(prompt: Entry) -> str:
    """The command in a pasted terminal session."""
    match = _TYPED_COMMAND.search(prompt.text[:5000])
    return (
        match[1] if match and not re.match(r"INFO|WARN|ERROR|DEBUG|[A-Z][a-z]+ ", match[1]) else ""
    )


def complaint_strength(prompt: Entry) -> int:
    """0 for a request or a question, 1 for a hint of trouble, 2 for a report, 3 with an error."""
    if title := plan_title(prompt):
        return 2 if _ASKS_FOR_FIX.search(title) or cues.BREAKAGE.search(title) else 0
    if _TEMPLATE.search(prompt.text):
        return 0
    opening = _opening(prompt)
    failure = pasted_failure(prompt)
    if failure and not (opening and failure.weight < CERTAIN and is_request(prompt)):
        return 3
    told = [
        text
        for text in opening
        if not _REQUEST.match(text) and not re.match(r"(?i)if |make sure", text)
    ]
    if (is_request(prompt) and len(opening) > 4) or len(own_words(prompt)) > 60:
        return 0
    if any(cues.BREAKAGE.search(text) for text in told):
        return 2
    if any(_ASKS_FOR_FIX.search(text) for text in opening):
        return 1
    return int(sum(len(cues.ODDITY.findall(text)) for text in told if "?" not in text) >= 3)


def is_request(prompt: Entry) -> bool:
    return any(_REQUEST.match(text) for text in _opening(prompt)[:1])


def asks_for_work(prompt: Entry) -> bool:
    """Like `is_request`, wherever in the prompt the request stands, unless it is for the fix."""
    text = " ".join(_opening(prompt))
    asks = re.search(r"(?i)\b(?:can (?:you|we)|I['’]d like|let['’]?s)\b", text)
    return bool(asks or is_request(prompt)) and not _ASKS_FOR_FIX.search(text)


def gives_orders(prompt: Entry) -> bool:
    """A plan that nobody answered is not the story of a fix, however much it reads like one."""
    return is_request(prompt) or bool(
        _REQUEST.match(prompt.text[:100]) and prompt.text[0].isalpha()
    )


def is_observation(prompt: Entry) -> bool:
    """It opens by stating how things are, which to an adviser usually means that they are wrong."""
    first = next(iter(_opening(prompt)), "")
    asks = re.match(r"(?i)how|what|which|can|could|should|is|are|do|I (?:want|need)|thanks", first)
    return len(first.split()) > 4 and not (asks or is_request(prompt) or confirms(prompt))


def is_go_ahead(prompt: Entry) -> bool:
    return len(prompt.text) < 200 and bool(_GO_AHEAD.match(prompt.text))


def is_correction(prompt: Entry) -> bool:
    return any(_CORRECTION.search(text) for text in _opening(prompt)[:2])


def still_failing(prompt: Entry) -> str:
    """The sentence in which the person says that the problem remains."""
    said = (passage.text for passage in own_words(prompt)[:2] if len(passage.text) < 220)
    return next((text for text in said if cues.STILL_FAILING.search(text[:90])), "")


def confirms(prompt: Entry) -> bool:
    return not still_failing(prompt) and any(
        cues.CONFIRMATION.search(text)
        and not text.endswith("?")
        and not cues.TROUBLE_SHOWS.search(text)
        and not re.search(r"(?i)\b(?:if|whether|until|sure|before|should|not|locally)\b", text)
        for text in _opening(prompt)[:3]
    )

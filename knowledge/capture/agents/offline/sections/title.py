"""A title that names the problem."""

import re
from pathlib import PurePosixPath

from knowledge.capture.agents.offline.evidence.commands import program
from knowledge.capture.agents.offline.evidence.findings import Findings
from knowledge.capture.agents.offline.language import cues
from knowledge.capture.agents.offline.language.errors import CERTAIN, LIKELY, message_of
from knowledge.capture.agents.offline.language.markup import capitalise, plain
from knowledge.capture.agents.offline.language.passages import Passage
from knowledge.capture.agents.offline.language.words import STOP_WORDS, coverage, topic

MAX_TITLE = 90
CLEAR = 3.5  # The aptness of a phrase that fits and tells of breakage.

_VOLATILE = re.compile(
    r"['\"]?(?:\b(?=[a-f]*\d)[0-9a-f]{7,}(?:-[0-9a-f]{4,})*\b|\b0x[0-9a-f]+\b"
    r"|https?://[^\s'\"]+)['\"]?"
)
_LONG_PATH = re.compile(r"(?<![\w.@])(?:~|…|\.{1,2})?(?:/[\w.@-]+){2,}/([\w.@-]+)")
_ONLY_VALUES = re.compile(
    r"AssertionError: (?:expected )?['\d\[{(]|\bassert |expect\(|\btmp\w{6}|\\\\"
    r"|exit status \d|\b(?:ERROR|Usage)\b(?!:)"
)
_PREAMBLE = re.compile(
    r"(?i)^(?:the (?:\w+ )?(?:issue|problem|bug|error|cause|failure|reason)(?: \w+){0,2}? "
    r"(?:is|was|occurs|happens|indicates|suggests)(?: occurring| happening)?(?: that| because"
    r"| caused by| due to)?:?"
    r"|(?:the )?tests? (?:is|are|was) failing because"
    r"|this (?:is|was|happens)(?: \w+)? (?:because|due to)"
    r"|(?:there['’]s|there is|we have) an?(?: issue in that)?"
    r"|the|an?|then|\((?:low|medium|high)\)|(?:bug|minor)(?::| -)|I (?:get|got|see|am getting)"
    r"|I['’]m (?:getting|seeing)) +"
)
# What makes a report a piece of narration: who saw it, since when, and "has been".
_NARRATION = re.compile(
    r"(?i)^(?:some |our )?(?:users|customers|people|guests|clients|visitors)(?: (?:in|on)(?: \w+)"
    r"{1,2})? (?:see|saw|(?:are|were) seeing|report(?:ed)? that) "
    r"(?:their |the |an? )?(?=(?:\S+ ){4})"
    r"|\b(?:suddenly |just )?(?:started|began|keeps?|kept|(?:has|have|had) been) (?=\w{2,}ing\b)"
    r"|,? (?:since |as of )?(?:yesterday|today|this morning|last (?:night|week))\W*$"
    r"| since \w+day\W*$| all of a sudden|\bsuddenly "
)
# These run everything, so their name says nothing about the problem.
_RUNNER = re.compile(r"(?:go|cargo|npm|yarn|pnpm|make|mise)(?: run)? test\S*|pytest|jest")
_VAGUE = topic("unit test lint build ci main branch code")
_ASKS_TO_CAPTURE = re.compile(
    r"(?i)^(?:(?:please|capture|document|write up|how we|the|fix(?:ed)?(?: for)?):? )+"
)
_CHATTER = re.compile(r"(?i)\b(?:I|we|you|me|let's|this|that|following)\b|\?|\.\.\.")
_COUNTS = re.compile(r"(?i)(?:two|three|both|several|all|\d+) ")
_PHRASE = re.compile(r",| (?:and|when|while|which|where|during|instead of|without|so|but) ")
_CLAUSE = re.compile(
    r", (?:which|so|but|and|causing|because|since|even)\b| [—–-] |—|; |: | because | \(| so that "
)


def subject_of(findings: Findings) -> str:
    """The test or the command that failed."""
    symptom = findings.symptom
    if symptom.failure and symptom.failure.test:
        return symptom.failure.test
    return program(symptom.command) if symptom.command else ""


def write_title(findings: Findings, hint: str) -> str:
    """The error where it says what is wrong; otherwise the aptest phrase of the explanation."""
    failure = findings.symptom.failure
    by_error = (
        _from_error(findings, failure.headline) if failure and failure.weight >= LIKELY else ""
    )
    reported = _phrases(findings.symptom.report[:3], hint)
    if by_error and len(by_error) <= MAX_TITLE and not _ONLY_VALUES.search(by_error):
        # A log line from nowhere in particular says less than a clear account of the trouble.
        is_stray = failure and failure.weight < CERTAIN and not subject_of(findings)
        clear = [phrase for phrase, aptness in reported.items() if aptness >= CLEAR and is_stray]
        return _fit(clear[-1]) if clear else by_error
    # A cause says how the code works, which is seldom how anyone would name the problem.
    causes = {
        phrase: aptness - 0.8 for phrase, aptness in _phrases(findings.cause[:3], hint).items()
    }
    options = causes | reported
    if len(topic(heading := plain(findings.heading)) - _VAGUE) > 1 and not _COUNTS.match(heading):
        options[heading] = 1.5 + _aptness(heading, hint)
    if len((named := _ASKS_TO_CAPTURE.sub("", plain(hint))).split()) > 2:
        options.setdefault(named, _worth_as_title(named))
    if by_error:
        options[by_error] = -1.0 if _ONLY_VALUES.search(by_error) else 1.2
    fallback = next(
        (note.text for note in findings.remedy.notes),
        f"Fault in {findings.paths[0]}" if findings.paths else "Untitled problem",
    )
    title = max(options, key=lambda option: options[option], default=_main_clause(fallback))
    subject = PurePosixPath(failure.test).name if failure else ""
    if (
        subject
        and title not in reported
        and subject not in title
        and len(subject) + len(title) + 8 <= MAX_TITLE
    ):
        title = f"{subject} fails: {title}"
    return _fit(title)


def _worth_as_title(hint: str) -> float:
    """A hint is a person's own name for the problem, unless it is vague, long or chatty."""
    if len(hint) > MAX_TITLE or _CHATTER.search(hint):
        return 1.0
    particular = len(topic(hint) - _VAGUE)
    return CLEAR + 0.3 if particular > 2 else 1.3 * particular


def _phrases(passages: list[Passage], hint: str) -> dict[str, float]:
    return {
        phrase: _aptness(phrase, hint) - 0.2 * index
        for index, passage in reversed(list(enumerate(passages)))
        if len(topic(phrase := _main_clause(passage.text))) > 2
    }


def _aptness(phrase: str, hint: str) -> float:
    return (
        1.5 * bool(cues.BREAKAGE.search(phrase))
        + 0.7 * bool(cues.NAMES_FAULT.search(phrase))
        + 2.0 * coverage(topic(hint), topic(phrase))
        + 2.0 * (len(phrase) <= MAX_TITLE)
        - 1.5
        * bool(
            re.search(
                r"\b(?:I|[Ww]e|you)\b|^(?:This|That|It|These|Since|If|Instead|To|In|For)\b", phrase
            )
        )
        - 1.5 * bool(re.search(r"(?i)\b(?:bug|issue|problem|this)\b", phrase))
        - 1.0 * bool(cues.DID_CHANGE.match(phrase))
    )


def _from_error(findings: Findings, headline: str) -> str:
    message = _LONG_PATH.sub(r"\1", _VOLATILE.sub("…", plain(message_of(headline))))
    subject = "" if _RUNNER.fullmatch(subject_of(findings)) else subject_of(findings)
    if subject and message.endswith("…") and len(topic(message)) < 4:
        return f"{PurePosixPath(subject).name} fails with “{message}”"
    if subject and not topic(subject) <= topic(message) and not re.match(r"[/~]|.*\.go$", subject):
        lead = f"{PurePosixPath(subject).name} fails: "
        if (
            len(title := lead + _innermost(message.removeprefix("fatal: "), MAX_TITLE - len(lead)))
            <= MAX_TITLE
        ):
            return title
    message = _innermost(message, MAX_TITLE)
    place = PurePosixPath(findings.paths[0]).name if findings.paths else ""
    if place and place not in message and len(message) + len(place) + 3 <= MAX_TITLE:
        message += f" ({place})"
    return capitalise(message)


def _innermost(message: str, room: int) -> str:
    """Wrapped errors read "doing a: doing b: what went wrong", so cut from the front."""
    if len(message) > room:
        message = re.sub(r"(?: -)? \([^()]*: \d+\):?", "", message)  # Positions in a file.
        message = re.sub(r"…? ?\[[^\[\]]*=[^\[\]]*\] ?", "", message)
        message = re.sub(r" \([^()]*\)$", "", message).split(". ")[0]
    if len(message) > room:
        message = re.split(r", (?:but|got|please)\b| where ", message)[0]
    if len(message) > room:
        message = re.sub(r"^(?:\w+\.)+(?=\w+(?:Error|Exception):)", "", message)
        message = re.split(r"(?<=.{45}) (?:before|because|while|when) ", message)[0]
    while (
        len(message) > room
        and len(rest := message.partition(": ")[2]) > 25
        and "Error" not in message.split(":")[0]
    ):
        message = rest
    return re.sub(r"(?:, \w+:|[:,])? [\d-]*…$", "", message.rstrip(".: "))


def _main_clause(sentence: str) -> str:
    text = plain(sentence)
    while preamble := _PREAMBLE.match(text):
        text = text[preamble.end() :]
    text = re.sub(r" \([^()]*\)", "", text)
    if len(text) > MAX_TITLE and re.match(r"(?i)when|if|after|since", text) and ", " in text:
        text = _PREAMBLE.sub("", text.split(", ", 1)[1])
    contrast = text.partition(", but ")[2]
    if (
        len(text) > MAX_TITLE
        and cues.NAMES_FAULT.search(contrast)
        and not contrast.startswith(("it ", "not ", "does"))
    ):
        return _main_clause(contrast)
    cuts = [match.start() for match in _CLAUSE.finditer(text) if 30 <= match.start() <= MAX_TITLE]
    cuts = cuts or [
        match.start() for match in _PHRASE.finditer(text) if 45 <= match.start() <= MAX_TITLE
    ]
    return text[: cuts[-1]] if len(text) > MAX_TITLE and cuts else text


def _fit(text: str) -> str:
    text = _NARRATION.sub("", _LONG_PATH.sub(r"\1", text)).rstrip(".:,; ")
    if len(text) > MAX_TITLE:
        words = text[: MAX_TITLE + 1].split()[:-1] or [text[:MAX_TITLE]]
        while len(words) > 1 and words[-1].lower() in STOP_WORDS:
            words.pop()
        text = " ".join(words).rstrip(".:,; ")
    return capitalise(text)

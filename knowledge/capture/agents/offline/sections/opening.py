"""The paragraph under the title: what broke, why, and where it was mended."""

import re

from knowledge.capture.agents.contract import Section
from knowledge.capture.agents.offline.evidence.edits import is_test
from knowledge.capture.agents.offline.evidence.findings import Findings
from knowledge.capture.agents.offline.language import cues
from knowledge.capture.agents.offline.language.errors import message_of
from knowledge.capture.agents.offline.language.markup import as_sentence, code, inert, listed
from knowledge.capture.agents.offline.language.passages import Passage
from knowledge.capture.agents.offline.language.words import says_the_same
from knowledge.capture.agents.offline.sections.title import subject_of
from knowledge.capture.agents.offline.sections.writing import section

MAX_SENTENCE = 220
MAX_ERROR = 70

_AFTERTHOUGHT = re.compile(r", (?:which|so|causing|making|while) | [—–-] |; ")
_POINTS_AT_ERROR = re.compile(r"(?:this|these|following|showing) errors?")
_NEEDS_WHAT_CAME_BEFORE = re.compile(r"(?:This|That|These|It|They|For example)\b")


def opening_section(findings: Findings, title: str, cause: list[Passage]) -> Section:
    """Empty when it could only repeat the title."""
    explained = [passage for passage in cause if not cues.ONLY_A_PLACE.fullmatch(passage.text)]
    effect, why = _effect(findings, title), as_sentence(_gist(explained))
    if says_the_same(effect, title) or says_the_same(effect, why):
        effect = ""
    if says_the_same(why, title) or says_the_same(why, effect):
        why = ""
    reason = _as_reason(why) if effect else _as_cause(why)
    told = " ".join(as_sentence(text) for text in (effect, reason) if text)
    sources = [*findings.symptom.sources, *(passage.source for passage in cause)]
    return section(inert(told and f"{told} {_place(findings, told)}".strip()), sources)


def _as_reason(cause: str) -> str:
    """Tied to the effect before it, where the sentence's shape makes that safe."""
    start = re.match(r"`|(?:The|An?|One|Each|Every) ", cause)
    if not start or "because" in cause or cues.NAMES_CAUSE.search(cause):
        return cause
    return f"This happened because {start[0].lower()}{cause[start.end() :]}"


def _as_cause(cause: str) -> str:
    """Marked as the cause, where only the title comes before it."""
    if not cause or "because" in cause or cues.NAMES_CAUSE.search(cause):
        return cause
    return "The cause: " + re.sub(r"^(?:The|An?|One|Each|Every) ", lambda s: s[0].lower(), cause)


def _effect(findings: Findings, title: str) -> str:
    reported = _gist(findings.symptom.report)
    points_at_error = findings.symptom.failure and _POINTS_AT_ERROR.search(reported)
    if reported and not points_at_error and not says_the_same(reported, title):
        return reported
    subject, failure = subject_of(findings), findings.symptom.failure
    error = message_of(failure.headline) if failure else ""
    quoted = code(error) if 0 < len(error) <= MAX_ERROR and "`" not in error else ""
    if subject:
        return f"{code(subject)} failed" + (f" with {quoted}" if quoted else "")
    return f"The error was {quoted}" if quoted else ""


def _gist(passages: list[Passage]) -> str:
    """The first sentence, if it can stand alone, and without its tail if it is long."""
    text = passages[0].text.replace("**", "") if passages else ""
    if passages and passages[0].bullet:
        return ""  # One step of a chain is not its summary.
    for tail in _AFTERTHOUGHT.finditer(text):
        head = text[: tail.start()]
        if len(text) > MAX_SENTENCE and len(head) > 60 and head.count("`") % 2 == 0:
            text = head
            break
    unfit = len(text) > MAX_SENTENCE or text.endswith(":") or _NEEDS_WHAT_CAME_BEFORE.match(text)
    return "" if unfit else text


def _place(findings: Findings, told: str) -> str:
    paths = [path for path in findings.paths if not is_test(path)] or findings.paths
    commands = [snippet.text for snippet in findings.remedy.snippets if snippet.language == "sh"]
    if not paths and len(commands) == 1 and re.fullmatch(r".{1,70}", commands[0]):
        return f"The fix is to run {code(commands[0])}."
    if not paths or len(paths) > 2 or paths[0] in told:
        return ""
    return f"The fix is in {listed([code(path) for path in paths])}."

"""The Related Docs Finder: which search results cover this problem, and which are neighbours."""

import re
from collections.abc import Sequence

from knowledge.capture.agents.contract import Candidate, ProblemSummary, Relation, Relations
from knowledge.capture.agents.offline.language.errors import LIKELY, message_of, weigh
from knowledge.capture.agents.offline.language.words import coverage, identifiers, topic

MAX_LINKS = 4
MAX_TEXT = 30_000
# Shares of a cause's words that the other doc has too.
SAME_WORDS, MOST_WORDS, SOME_WORDS = 0.7, 0.55, 0.4

_VOLATILE = re.compile(
    r"\b(?=[a-f]*\d)[0-9a-f]{7,}(?:-[0-9a-f]{4,})*\b|0x[0-9a-f]+|(?<=:)\d+|line \d+"
    r"|\d+(?:\.\d+)?m?s\b"
    r"|/(?:private/)?(?:tmp|var/folders)/[^\s'\"]+|(?<![\w.@])(?:~|…)?/(?:[\w.@-]+/)+"
)
# Errors that thousands of unrelated faults print are made of these words alone.
_COMMONPLACE = topic(
    "assertion assert attribute be call cannot code command connection defined denied directory "
    "equal "
    "exception exit expect false fatal fault file found function index invalid key list memory "
    "address "
    "dereference nil no none null object panic permission pointer properties range read reading "
    "received "
    "refused runtime segmentation status such timed timeout true type undefined value"
)
_SETTING = topic("fixed lint compile build run test tests")
_FILE_NAME = re.compile(r"(?<!\S)\S{1,200}\.[a-z]{1,4}\b[).,:]*(?!\S)")


def relate(summary: ProblemSummary, candidates: Sequence[Candidate]) -> Relations:
    judged = []
    for index, candidate in enumerate(candidates):
        same = _is_same_problem(summary, candidate)
        closeness = _closeness(summary, candidate)
        if same or closeness >= 1:
            judged.append((same, closeness, index))
    judged.sort(key=lambda item: (not item[0], -item[1]))
    return Relations(
        relations=[
            Relation(candidate=index, same_problem=same) for same, _, index in judged[:MAX_LINKS]
        ]
    )


def _normalise(text: str) -> str:
    return " ".join(re.findall(r"\w+(?:[./-]\w+)*", _VOLATILE.sub(" ", text.lower())))


def _error(summary: ProblemSummary) -> str:
    return next((message_of(line) for line in summary.symptoms[:1] if weigh(line) >= LIKELY), "")


def _quotes_error(summary: ProblemSummary, candidate: Candidate) -> bool:
    error = _normalise(_error(summary))
    return (
        bool(error)
        and f" {error} " in f" {_normalise(f'{candidate.title} {candidate.text[:MAX_TEXT]}')} "
    )


def _is_same_problem(summary: ProblemSummary, candidate: Candidate) -> bool:
    title = re.sub(r"\(from session .*", "", candidate.title)
    same_title = _normalise(title) == _normalise(summary.title)
    if same_title and candidate.kind == "memory":
        return True
    error, text = _error(summary), candidate.text[:MAX_TEXT]
    cause = topic(_explanation(summary)) - topic(f"{summary.title} {error}")
    agreement = coverage(cause, topic(text)) if cause else float(same_title)
    same_cause = agreement >= SAME_WORDS
    if error and _is_about(error, candidate):
        return same_cause or (_is_telling(error) and _could_be_retold(summary, text, agreement))
    if error:
        return same_title and same_cause
    mine, theirs = topic(summary.title), topic(title)
    return same_cause and min(coverage(mine, theirs), coverage(theirs, mine)) >= 0.7


def _explanation(summary: ProblemSummary) -> str:
    return re.sub(r" \([^()]*\)\.$", "", summary.description)


def _is_telling(error: str) -> bool:
    return (
        len(topic(_VOLATILE.sub(" ", error)) - _COMMONPLACE) > 1 and "assert" not in error.lower()
    )


def _could_be_retold(summary: ProblemSummary, text: str, agreement: float) -> bool:
    """One error has many causes. In doubt it is another: a second doc loses less than a skip."""
    blamed = identifiers(_explanation(summary)) - identifiers(f"{summary.title} {_error(summary)}")
    if blamed and not blamed & identifiers(text):
        return False
    files = [name for name in summary.components if _FILE_NAME.match(name) or "/" in name]
    if any(re.search(rf"(?<![\w/.-]){re.escape(name)}(?!\w)", text) for name in files):
        return True
    return agreement >= (MOST_WORDS if files else SOME_WORDS)


def _is_about(error: str, candidate: Candidate) -> bool:
    """A doc that meets the error in passing, among its dead ends or far down, is not about it."""
    opening = re.split(r"(?im)^#+ what didn", candidate.text)[0][:4000]
    return f" {_normalise(error)} " in f" {_normalise(f'{candidate.title} {opening}')} "


def _closeness(summary: ProblemSummary, candidate: Candidate) -> float:
    """1 or more is worth a link. A shared file is not enough: the subjects must meet too."""
    text = candidate.text[:MAX_TEXT]
    told = _FILE_NAME.sub(" ", f"{summary.title} {summary.description}")
    mine = topic(told) - _COMMONPLACE - _SETTING
    theirs = topic(_FILE_NAME.sub(" ", candidate.title)) - _COMMONPLACE - _SETTING
    names = {
        name
        for name in identifiers(told) & identifiers(text)
        if len(name) > 7 and not name.endswith(("Error", "Exception"))
    }
    same_file = any("/" in component and component in text for component in summary.components)
    error = _error(summary)
    return (
        (1.0 if error and _is_about(error, candidate) else 0.6 * _quotes_error(summary, candidate))
        + 0.3 * same_file
        + 0.2 * min(2, len(names))
        + (min(1.0, 1.2 * coverage(theirs, mine)) if len(mine & theirs) >= 2 else 0.0)
        + 0.3 * (coverage(mine, topic(text[:3000])) >= 0.6)
        + 5 * max(0.0, (candidate.similarity or 0.0) - 0.72)
    )

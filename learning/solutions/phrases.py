"""One line of an error, reduced to what a quotation of it would share. Needs no database."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from learning.signatures.ranking import Rank, rank

CUT = "…"
# Of an output with many errors, only the first few speak for it.
MAX_LINES = 4
# A quotation that is cut shorter than this could go on in many ways.
MIN_CUT_WORDS = 5

_ELLIPSIS = re.compile(r"\[?(?:…|\.\.\.)\]?")
_EXCEPTION = re.compile(r"\w+(?:Error|Exception)")
# What says who is complaining, or where. People leave it out of a quotation.
_LABEL = re.compile(
    r"""(?:[\w$.]+\.)?(?P<exception>\w+(?:Error|Exception))(?:\ \[[#\w ]+\])?:[ ]
      | (?i:\[?(?:fatal\ error|error|fatal|panic|err|-?bash|zsh|sh|caused\ by)[\]:]{1,2}\ )
      | (?:npm\ (?:error|ERR!)|Uncaught|ERROR|FATAL|error|E|line\ <\*>:|<\*>:?|-|…)[ ]
      | \S+(?::<\*>:?|\(<\*>\):)[ ]
    """,
    re.VERBOSE,
)
_WORD = re.compile(r"[^\W\d]\w*")
_NAME = re.compile(r"(?<!\w)'[^'<…]+'|#\w")
# A line of nothing else, such as "command not found", is said of unrelated faults.
_COMMONPLACE = frozenset(
    """a access an and assert assertion assertionerror bad be call code command connection denied
    directory does equal errno error exception exist exit expected failed failure false fault file
    found got input internal invalid is last most no none not null operation or out permission
    permitted recent received refused request segmentation server something status such test the
    timed timeout to traceback true undefined unexpected unknown value was went with wrong
    """.split()  # noqa: SIM905
)


class Phrase(NamedTuple):
    type: str  # The exception's class, if it names one.
    text: str
    details: Sequence[str] = ()  # Lines below it, such as the symbol that was not found.

    @property
    def opening(self) -> str:
        return " ".join(self.text.split()[:2])[:100]


def phrases_in(type: str, template: str) -> list[Phrase]:
    """The lines of a signature that are particular enough to know its error by."""
    first, *rest = template.split(" | ")
    rest = [part for part in rest if not part.startswith("in '")]  # The test that met it.
    details = [part.lower() for part in rest if rank(part) < Rank.COMPLAINT]
    lines = [(type, first), *(("", part) for part in rest if rank(part) >= Rank.COMPLAINT)]
    phrases = (_phrase(*line, details) for line in lines[:MAX_LINES])
    return [each for each in phrases if _is_particular(each.text)]


def is_quoted(error: Phrase, *, by: Phrase) -> bool:
    if error.type and by.type and error.type != by.type:
        return False
    names_something = bool(_NAME.search(by.text))
    if not names_something and error.details and by.details and error.details[0] != by.details[0]:
        return False
    if error.text == by.text:
        return True
    is_long = len(_WORD.findall(by.text)) >= MIN_CUT_WORDS
    if CUT not in by.text:
        return is_long and names_something and error.text.startswith((f"{by.text} ", f"{by.text}:"))
    if (omitted := left_out(error.text, by.text)) is None:
        return False
    return not _WORD.search(omitted) or (is_long and (names_something or "'" not in omitted))


def left_out(whole: str, cut: str) -> str | None:
    """What the ellipses in `cut` stand for, or None if it is not a shortening of `whole`."""
    head, *pieces = (piece.strip() for piece in cut.split(CUT))
    if not whole.startswith(head):
        return None
    rest, omitted = whole.removeprefix(head), ""
    for piece in filter(None, pieces):
        skipped, found, rest = rest.partition(piece)
        if not found:
            return None
        omitted += skipped
    return omitted + rest


def with_plain_cuts(text: str) -> str:
    """Every ellipsis as one character, except that which stands for a path's folders."""
    return re.sub(r"…(?=[/\\])", "..", _ELLIPSIS.sub(CUT, text))


def _phrase(type: str, text: str, details: Sequence[str]) -> Phrase:
    type, text = type if _EXCEPTION.fullmatch(type) else "", with_plain_cuts(text)
    while label := _LABEL.match(text):
        type, text = label["exception"] or type, text[label.end() :]
    if type and len(text.split()) == 1:
        text = f"{type} {text}"  # A bare value, as in `KeyError: 'sku'`, needs its type.
    return Phrase(type.lower(), text.lower().rstrip(": "), details)


def _is_particular(text: str) -> bool:
    words = _WORD.findall(text)
    return len(words) > 1 and not _COMMONPLACE.issuperset(words)

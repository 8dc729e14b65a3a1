"""Where an entry says that a file, field or function is, or has moved to."""

import re
from dataclasses import dataclass

_NAME = re.compile(r"\w+(?:[./-]\w+)*")
_CODE_MARK = re.compile(r"_|[a-z][A-Z]|\w\w[./]\w")
_MOVED = re.compile(r"\b(?:moved|relocated)\b", re.I)
_TO = re.compile(r" (?:to|into) (?:the )?(\S+)")
_FROM_OR_TO = re.compile(r" (?:from|out of|to|into) ")
_IN = re.compile(r" (?:in|on|under|inside) (?:the )?(\S+)")


@dataclass(frozen=True)
class Placement:
    things: frozenset[str]
    place: str
    is_move: bool


def symbols_in(text: str) -> frozenset[str]:
    return frozenset(name for name in _NAME.findall(text) if _CODE_MARK.search(name))


def placement_in(text: str) -> Placement | None:
    clause = text.partition("; ")[0]
    is_move = bool(_MOVED.search(clause))
    match = (_TO if is_move else _IN).search(clause)
    if not match:
        return None
    things = symbols_in(_FROM_OR_TO.split(clause[: match.start()])[0])
    places = symbols_in(match[1])
    return Placement(things, min(places), is_move) if things and places else None

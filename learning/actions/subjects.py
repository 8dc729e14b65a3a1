"""What a lesson is about, as terms to compare with what someone says. Needs no database."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from learning.actions.vocabulary import GENERIC, Terms, parts_of, place_of, terms_in_order, terms_of

MAX_LINE_LENGTH = 400
MAX_NAMES = 4

_TOKEN = re.compile(r"""(['"`‘“]?)([\w@./\\-]*\w)""")
_IDENTIFIER = re.compile(r"[A-Za-z\d]_+[A-Za-z]|[a-z][A-Z]|[A-Za-z]\.[A-Za-z]{2}|^E[A-Z]{5,}$")
_CODE = re.compile(r"[45]\d\d|[A-Z]{1,3}\d{3,5}")  # An HTTP status, or a compiler's code.
_PORT = re.compile(r"(?:::|\d\.\d{1,3}:|localhost:|\bport )(\d{2,5})\b")
_ERROR_CLASS = re.compile(r"(?:Error|Exception|Warning)$")
_VOLATILE = re.compile(r"\d.*\d|^\d|^.$")
_URL = re.compile(r"https?://(?:[^\s/@]*@)?(?:[\w-]+\.)*([a-z][\w-]*)\.[a-z]+(?::\d+)?(/[^\s?]*)?")
_BEFORE_DOING = re.compile(r"\bbefore \w+ing\b", re.IGNORECASE)
_OMISSIONS = [
    re.compile(r"(?P<occasion>.+?) without (?P<step>\w+ing\b.*)", re.IGNORECASE),
    re.compile(
        r"\b(?:forg[eo]t to|neglected to|skipped|did not|didn't) (?P<step>.+?)"
        r"(?: (?:after|before|when|while) (?P<occasion>.+)|$)",
        re.IGNORECASE,
    ),
]


class Name(NamedTuple):
    """The particular thing that an error concerns: `DATABASE_URL`, `redis`, `429`."""

    parts: Terms
    is_identifier: bool  # Nobody writes it by chance, as they might a quoted word.


@dataclass(frozen=True)
class Subject:
    names: tuple[Name, ...]
    topic: tuple[str, ...]  # The error's other telling words, in order.
    wording: Terms  # Every word of its line.
    places: tuple[Terms, ...]  # The contexts in which it was met.
    service: Terms  # Whose URL failed: `stripe`.
    resource: Terms  # The words of that URL's path: `charges`.
    omitted: Terms  # The step that its line says was left out,
    occasion: Terms  # and the work that called for that step.

    def names_among(self, terms: Terms) -> list[Name]:
        return [name for name in self.names if name.parts <= terms]


@lru_cache(maxsize=5_000)
def subject_of(*, error_type: str, line: str, contexts: tuple[str, ...]) -> Subject:
    line = line[:MAX_LINE_LENGTH]
    names = names_in(line)[:MAX_NAMES]
    prose = " ".join(word for word in line.split() if "/" not in word)
    words = terms_in_order(f"{prose} {error_type}")
    # `url` alone does not speak of `DATABASE_URL`.
    untelling = GENERIC.union(*(name.parts for name in names))
    host, path = url.groups("") if (url := _URL.search(line)) else ("", "")
    omission = next(
        (found.groupdict("") for each in _OMISSIONS if (found := each.search(line))), {}
    )
    return Subject(
        names=tuple(names),
        topic=tuple(term for term in words if term not in untelling and not _VOLATILE.search(term)),
        wording=terms_of(prose),
        places=tuple(place for context in contexts if (place := place_of(context))),
        service=terms_of(host) - GENERIC,
        resource=terms_of(" ".join(filter(str.isalpha, path.split("/")))) - GENERIC,
        omitted=terms_of(omission.get("step", "")) - GENERIC,
        occasion=place_of(omission.get("occasion", "")),
    )


def names_in(text: str) -> list[Name]:
    names = []
    for quote, path in _TOKEN.findall(text):
        token = re.split(r"[/\\]", path)[-1]
        is_identifier = bool(_IDENTIFIER.search(token) or _CODE.fullmatch(token))
        if (quote or is_identifier) and not _ERROR_CLASS.search(token):
            parts = frozenset(parts_of(token))
            if parts - GENERIC and (is_identifier or not token.isdecimal()):
                names.append(Name(parts, is_identifier))
    names += [Name(frozenset([port]), is_identifier=True) for port in _PORT.findall(text)]
    return list(dict.fromkeys(names))


@lru_cache(maxsize=5_000)
def remedy_of(prevention: tuple[str, ...]) -> Terms:
    """Without the work that it precedes: "…before starting" does not advise starting."""
    return terms_of(_BEFORE_DOING.sub(" ", " ".join(prevention)))

"""Words and identifiers, reduced so that two texts can be compared."""

import re

STOP_WORDS = frozenset(
    """a about after again all also an and any are as at be because been before being but by can
    could did do does for from get gets got had has have here how i if in into is it its just let
    like me more my need needs now of on one only or our out over should so some than that the
    their them then there these they this those to up us use used uses using was we were what when
    where whether which while who why will with would you your""".split()  # noqa: SIM905
)
# Every problem can be described with these, so they tell none from another.
TROUBLE_WORDS = frozenset(
    "broke broken bug error fail failur fix issu not problem work wrong".split()  # noqa: SIM905
)

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
_TOKEN = re.compile(r"[A-Za-z_]\w*")
_SUFFIX = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|(?<!s)s)$")


def any_of(*alternatives: str) -> re.Pattern[str]:
    """Match any of the alternatives as whole words, in any letter case."""
    return re.compile(rf"(?<!\w)(?:{'|'.join(alternatives)})(?!\w)", re.IGNORECASE)


def stem(word: str) -> str:
    return _SUFFIX.sub("", word.lower())


def terms(text: str) -> set[str]:
    """The stems that carry meaning, with camelCase and snake_case taken apart."""
    words = {word.lower() for word in _WORD.findall(text)}
    return {stem(word) for word in words - STOP_WORDS if len(word) > 1}


def topic(text: str) -> set[str]:
    return terms(text) - TROUBLE_WORDS


def identifiers(text: str) -> set[str]:
    """Names that can only be code, such as `parseRefs` and `max_age`."""
    return {
        token
        for token in _TOKEN.findall(text)
        if len(token) > 3 and ("_" in token or not (token[1:].islower() or token.isupper()))
    }


def coverage(wanted: set[str], found: set[str]) -> float:
    return len(wanted & found) / len(wanted) if wanted else 0.0


def says_the_same(one: str, other: str) -> bool:
    """Whether the first text adds next to nothing to the second."""
    return coverage(terms(one), terms(other)) >= 0.7

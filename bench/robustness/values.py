"""Awkward values that ordinary clients send, and ways to put them into a JSON document."""

import random
from base64 import b64encode
from collections.abc import Iterator

Place = tuple[str | int, ...]

# Postgres compresses an index row before it measures it, so this does not repeat.
LONG = random.Random(1).randbytes(3000).hex()
TYPED = ["", "a\0b", "-1", "9" * 25, "²", "NaN", LONG]
TEXTS = [*TYPED, "9" * 5000, "../%_\\'\"\r\n<b>", "2026-02-30", "0001-01-01", "1_" + "9" * 25]
CURSORS = [b64encode(text).decode() for text in (b"p=x", b"p=%00", b"p=" + b"9" * 25, b"o=9&r=1")]
JSON_VALUES = [
    *("", "a\0b", "\ud83d", "²", LONG, "0001-01-01T00:00:00+23:59"),
    *(None, True, -1, 10**400, 1e308, [], [[None]], {"\0\ud83d": {}}),
]


def places_in(value: object, above: Place = ()) -> Iterator[Place]:
    yield above
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places_in(inner, (*above, key))


def value_at(document, place: Place):
    return value_at(document[place[0]], place[1:]) if place else document


def replaced(document, place: Place, value: object):
    if not place:
        return value
    copy = document.copy()
    copy[place[0]] = replaced(document[place[0]], place[1:], value)
    return copy


def spoilt(document: object) -> Iterator[object]:
    """The document with each awkward value in each place."""
    return (replaced(document, at, value) for at in places_in(document) for value in JSON_VALUES)

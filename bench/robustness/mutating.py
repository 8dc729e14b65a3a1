"""Changes to a sample that keep it close enough to its format to get past the first checks."""

import json
import re
from random import Random

from bench.robustness.values import JSON_VALUES, TEXTS, places_in, replaced, value_at

# What some reader gives a meaning to. Repeated, each is a long run or a deep nesting.
TOKENS = [
    *" \n\t`*_[({<\\\"'|#-.:/=a1A",
    *(
        "a ",
        "a.",
        "a/",
        "a-",
        "a_",
        "aA",
        "1.",
        "a:",
        "a=",
        "a,",
        "a@",
        ". A",
        " \n",
        "a\n",
        "a\n\n",
    ),
    *("[a](", "![", "[a]", "**a", "*a ", "`a", "<a ", "<a>", "<!--", "(a)", "(see ", "&a", "\x1b["),
    *("> ", "- ", "- a\n", "# a\n", "## a\n", "```\n", "---\n", "|a|\n", "a: b\n", '{"a":', "a("),
    *("://", "key=", "Error: ", "because ", "-----BEGIN ", "User: a\n", "<details>"),
    *("%s", "é", "\u0301\u0316"),
]


def records_in(data: bytes) -> list | None:
    """A JSON document as a list of one, or the lines of a JSONL file."""
    for parts in ([data], data.splitlines()):
        try:
            return [json.loads(part) for part in parts] or None
        except (ValueError, RecursionError):
            pass
    return None


def with_text(data: bytes, text: str, random: Random, *, at_line_start: bool = False) -> bytes:
    """In JSON, the text goes inside one of the strings."""
    if (records := records_in(data)) is None:
        return _inserted(data.decode(errors="replace"), text, random, at_line_start).encode()
    strings = [at for at in places_in(records) if isinstance(value_at(records, at), str)]
    if not strings:
        return data
    lengths = [len(value_at(records, at)) ** 2 + 1 for at in strings]  # Prose before labels.
    (place,) = random.choices(strings, lengths)
    changed = _inserted(value_at(records, place), text, random, at_line_start)
    return _dumped(replaced(records, place, changed))


def mutated(data: bytes, random: Random) -> bytes:
    choice, records = random.random(), records_in(data)
    if records and choice < 0.6:
        places = [*places_in(records)][1:]
        value = random.choice(
            [*JSON_VALUES, float("nan"), value_at(records, random.choice(places))]
        )
        return _dumped(replaced(records, random.choice(places), value))
    if not records and choice < 0.3:
        lines = data.splitlines(keepends=True) or [b""]
        lines[random.randrange(len(lines))] = random.choice(lines) * random.randrange(3)
        return b"".join(lines)
    if not records and choice < 0.4:
        number = random.choice([b"0", b"99", b"9" * 25, b"9" * 5000, "²".encode()])
        return re.sub(rb"\d+", lambda old: random.choice([old[0]] * 5 + [number]), data)
    text = random.choice(TOKENS) * random.randint(1, 4) if choice < 0.9 else random.choice(TEXTS)
    return with_text(data, text, random, at_line_start=random.random() < 0.3)


def _inserted(whole: str, text: str, random: Random, at_line_start: bool) -> str:
    at = random.choice([*re.finditer(r"(?m)^" if at_line_start else r"\b|$", whole)]).start()
    return whole[:at] + text + whole[at:]


def _dumped(records: list) -> bytes:
    return "\n".join(map(json.dumps, records)).encode()

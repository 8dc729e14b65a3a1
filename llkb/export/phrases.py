"""The ways a step may name a lesson or a component."""

import re

from core.text import one_line

# What Python and JavaScript both take for `\s`.
_SPACES = re.compile("[\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+")
_SPECIAL = re.compile(r"[.*+?^${}()|[\]\\/]")
_WORD_BREAK = re.compile(r"[\s_-]+|(?<=[^\WA-Z_])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_GRID = re.compile(r"\b(?:ag ?)?grid\b")
_WAIT = re.compile(r"wait for (.+?)(?: to load)?")


def phrase_of(trigger: str) -> str:
    return one_line(trigger.lower())


def regex_of(trigger: str) -> str:
    """Matches the trigger however it is spaced. Valid in JavaScript, with or without `u`."""
    if trigger.replace(" ", "").isalnum() and "  " not in trigger:
        return trigger.replace(" ", r"\s+")
    return r"\s+".join(_SPACES.split(_SPECIAL.sub(lambda found: "\\" + found[0], trigger)))


def words_of(name: str) -> str:
    """`seedOrderViaAPI` gives `seed order via api`."""
    return phrase_of(_WORD_BREAK.sub(" ", name)) or name


def module_regex(name: str) -> str:
    parts = _GRID.split(words_of(name))
    return "(?:{})".format(r"(?:ag[-\s]?)?grid".join(map(regex_of, parts)))


def variations_of(name: str) -> list[str]:
    words = words_of(name)
    phrases = [words, f"the {words}"]
    phrases += [_GRID.sub(grid, words, count=1) for grid in ("grid", "ag-grid", "ag grid")]
    if waited := _WAIT.fullmatch(words):
        phrases += [f"{waited[1]} loads", f"{waited[1]} is loaded"]
    return [*dict.fromkeys(phrases)]

"""Finds the lessons and components that a step's title or an error message speaks of."""

import re
from collections import defaultdict

from llkb.store.contents import Store
from llkb.store.shapes import Item

LOCATOR = re.compile(
    r"""(?:getBy(?:TestId|Label|Placeholder|Text)\(|locator\(|\bname:|data-testid=|aria-label=)"""
    r""" ?(["'`])(.{1,200}?)\1"""
)
WORD = re.compile(r"\w+")
# A trigger or a name of one word, such as "save", turns up in steps that are not about it.
FEWEST_WORDS = 2


class Mentions:
    def __init__(self, store: Store) -> None:
        self._phrases: dict[tuple[str, ...], list[Item]] = defaultdict(list)
        self._locators: dict[str, list[Item]] = defaultdict(list)
        for lesson in store.lessons.active:
            self._add_phrase(lesson.trigger, lesson)
            for value in _locators(lesson.pattern):
                self._locators[value].append(lesson)
        for component in store.components.active:
            spelled_out = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", component.name)
            if self._add_phrase(spelled_out, component) and spelled_out != component.name:
                self._phrases[_words(component.name)].append(component)
        self._lengths = sorted({len(phrase) for phrase in self._phrases})

    def in_step(self, title: str) -> list[Item]:
        words = _words(title)
        phrases = (
            words[start : start + length]
            for length in self._lengths
            for start in range(len(words) - length + 1)
        )
        named = [item for phrase in phrases for item in self._phrases.get(phrase, [])]
        return [*named, *self.by_locator(title)]

    def by_locator(self, text: str) -> list[Item]:
        """A locator that several lessons share says nothing of any one of them."""
        owners = (self._locators.get(value, []) for value in _locators(text))
        return [items[0] for items in owners if len(items) == 1]

    def _add_phrase(self, text: str, item: Item) -> bool:
        words = _words(text)
        if is_telling := len(words) >= FEWEST_WORDS:
            self._phrases[words].append(item)
        return is_telling


def _words(text: str) -> tuple[str, ...]:
    return tuple(word for word in WORD.findall(text.casefold()) if word not in ("the", "a", "an"))


def _locators(text: str) -> list[str]:
    return [*dict.fromkeys(found[2] for found in LOCATOR.finditer(text))]

"""The text of an entry, in the order that its page shows it."""

from typing import NamedTuple

from llkb.pages.editing import wording_of
from llkb.store.shapes import Component, Lesson


class Passage(NamedTuple):
    heading: str
    text: str
    is_code: bool = False


def passages_of(item: Lesson | Component) -> list[Passage]:
    if isinstance(item, Lesson):
        passages = [
            Passage("When it applies", item.trigger),
            Passage("Problem", item.text("problem")),
            Passage("Solution", item.text("solution")),
            Passage("What to do", wording_of(item)["pattern"], is_code=True),
            Passage("What to avoid", item.text("codePattern.bad"), is_code=True),
            Passage("Why", item.text("rationale")),
        ]
    else:
        passages = [
            Passage("Description", item.description),
            Passage("Imported from", item.import_path, is_code=True),
            Passage("Code", item.code, is_code=True),
            Passage("Example", item.text("usageExample"), is_code=True),
        ]
    return [passage for passage in passages if passage.text]

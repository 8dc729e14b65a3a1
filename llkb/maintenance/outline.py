"""What a Playwright test does, statement by statement, apart from how it finds and awaits things.

Only what is known to be harmless is left out, so code that is not recognised counts as behaviour.
"""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from tree_sitter import Node

from core.text import one_line
from llkb.maintenance.syntax import (
    call_of,
    descendants,
    exact_shape,
    line_of,
    parts_of,
    shape_of,
    text_of,
)

FINDS = re.compile(r"locator|frameLocator|getBy(Role|Text|Label|Placeholder|AltText|Title|TestId)")
NARROWS = re.compile(r"first|last|nth|filter|and|or|contentFrame")
WAITS = re.compile(r"wait(For|Until)\w*")
ACTS = re.compile(
    r"click|dblclick|tap|fill|type|press|pressSequentially|check|uncheck|setChecked|clear|hover"
    r"|focus|selectOption|setInputFiles|dragTo"
)
NAVIGATES = re.compile(r"goto|reload|goBack|goForward")
RETRIES = re.compile(r"toBe[A-Z]\w+|toHave(?!Property|Been)\w+|toContain(Text|Class)|toPass")
ASSERTS = re.compile(r"expect|soft|poll")
PATIENCE = {"timeout", "waitUntil"}
WORDING = {"name", "hasText"}


@dataclass(frozen=True)
class Locator:
    page: Hashable
    exact: Hashable
    wording: frozenset[Hashable] = frozenset()  # The visible text that it looks for.


@dataclass
class Statement:
    line: int
    source: str
    exact: Hashable
    behaviour: Hashable = None  # None for a wait, or the naming of a locator.
    is_assertion: bool = False
    locators: list[Locator] = field(default_factory=list)


def outline(block: Node) -> list[Statement]:
    return [*_Reader().read(block, place=())]


class _Reader:
    def __init__(self) -> None:
        self.named: dict[str, Locator] = {}

    def read(self, block: Node, place: tuple[int, ...]) -> Iterator[Statement]:
        outer = self.named.copy()
        for node in parts_of(block):
            if node.type in ("{", "}", "import_statement"):
                continue
            source = one_line(text_of(node).partition("{\n")[0])
            statement = Statement(line_of(node), source, exact_shape(node))
            if not (self._names_a_locator(node) or _only_waits(node)):
                statement.behaviour = place, self._behaviour(node, statement)
            yield statement
            for number, inner in enumerate(_blocks_in(node)):
                yield from self.read(inner, (*place, number))
        self.named = outer

    def _names_a_locator(self, node: Node) -> bool:
        if node.type != "lexical_declaration":
            return False
        keyword, *declarations = parts_of(node)
        names = [text_of(each.child_by_field_name("name")) for each in declarations]
        for name, declaration in zip(names, declarations, strict=True):
            locator = self._locator(declaration.child_by_field_name("value"))
            self.named.pop(name, None)
            if locator and keyword.type == "const":
                self.named[name] = locator
        return all(name in self.named for name in names)

    def _locator(self, node: Node | None) -> Locator | None:
        if node is None:
            return None
        if node.type == "identifier":
            return self.named.get(text_of(node))
        receiver, name, arguments = call_of(node)
        if receiver is None or not (FINDS.fullmatch(name) or NARROWS.fullmatch(name)):
            return None
        within = self._locator(receiver)
        if within is None and not FINDS.fullmatch(name):
            return None  # An array has `filter` too.
        within = within or Locator(exact_shape(receiver), None)
        exact = within.exact, name, *map(exact_shape, arguments)
        return Locator(within.page, exact, within.wording | _wording(name, arguments))

    def _behaviour(self, node: Node, statement: Statement) -> Hashable:
        def inner(part: Node) -> Hashable:
            return self._behaviour(part, statement)

        def element(locator: Locator) -> Hashable:
            statement.locators.append(locator)
            return "element", locator.page

        if locator := self._locator(node):
            return element(locator)
        receiver, name, arguments = call_of(node)
        statement.is_assertion |= bool(ASSERTS.fullmatch(name))
        if receiver is None or not any(k.fullmatch(name) for k in (ACTS, NAVIGATES, RETRIES)):
            return shape_of(node, inner)
        if text_of(receiver) == "page" and ACTS.fullmatch(name) and arguments:
            # `page.click(selector)` is the older spelling of `page.locator(selector).click()`.
            selector, *arguments = arguments
            target = element(Locator("page", (None, "locator", exact_shape(selector))))
        else:
            target = inner(receiver)
        options = []
        if arguments and arguments[-1].type == "object":
            pairs = parts_of(arguments.pop())[1:-1]
            options = [pair for pair in pairs if _key_of(pair) not in PATIENCE]
        return target, name, *map(inner, [*arguments, *options])


def _blocks_in(node: Node) -> Iterator[Node]:
    if node.type == "statement_block":
        yield node
    else:
        for child in node.children:
            yield from _blocks_in(child)


def _only_waits(node: Node) -> bool:
    if node.type != "expression_statement":
        return False
    call = parts_of(node)[0]
    receiver, name, _ = call_of(parts_of(call)[-1] if call.type == "await_expression" else call)
    if not (WAITS.fullmatch(name) or (text_of(receiver), name) == ("test", "setTimeout")):
        return False
    called = (call_of(each)[1] for each in descendants(node))
    return not any(kind.fullmatch(each) for each in called for kind in (ACTS, NAVIGATES, ASSERTS))


def _wording(method: str, arguments: list[Node]) -> set[Hashable]:
    pairs = (pair for each in arguments if each.type == "object" for pair in parts_of(each))
    texts = [parts_of(pair)[-1] for pair in pairs if _key_of(pair) in WORDING]
    return {*map(exact_shape, texts + (arguments[:1] if method == "getByText" else []))}


def _key_of(pair: Node) -> str:
    return text_of(pair.child_by_field_name("key")).strip("'\"")

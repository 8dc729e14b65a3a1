"""Whether a regenerated test still checks the same things."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from operator import attrgetter

from tree_sitter import Node

from llkb.maintenance.outline import Statement, outline
from llkb.maintenance.syntax import Unparsable, descendants, line_of, parse, text_of

MARKER = re.compile(r"// ARTK:(BEGIN|END) GENERATED")
QUOTED_CHARACTERS = 120


def behavioural_changes(old: str, new: str, *, jsx: bool = False) -> list[str]:
    """Each reason to have a person look. There is none if the change is only structural."""
    trees = []
    for which, source in (("current", old), ("regenerated", new)):
        try:
            trees.append(parse(source, jsx=jsx))
        except Unparsable as fault:
            return [f"The {which} test {fault}."]
    try:
        before, after = map(outline, trees)
        lost = [*_missing(_hand_written(before, trees[0]), after, attrgetter("exact"))]
        return [
            *(_reason("Hand-written code lost", each) for each in lost),
            *_changed_behaviour(before, after, reported={each.line for each in lost}),
        ]
    except RecursionError:
        return ["The test is nested too deeply to compare."]


def _changed_behaviour(old: list[Statement], new: list[Statement], reported: set[int]) -> list[str]:
    behaviour = attrgetter("behaviour")
    old, new = [*filter(behaviour, old)], [*filter(behaviour, new)]
    removed, added = [*_missing(old, new, behaviour)], [*_missing(new, old, behaviour)]
    if removed or added:
        gone = [_reason("Removed", each) for each in removed if each.line not in reported]
        return gone + [_reason("Added", each) for each in added]
    pairs = [*zip(old, new, strict=True)]
    if moved := next((was for was, now in pairs if was.behaviour != now.behaviour), None):
        return [_reason("Reordered", moved)]
    return [*_changed_targets([(was, now) for was, now in pairs if was.locators != now.locators])]


def _changed_targets(pairs: list[tuple[Statement, Statement]]) -> Iterator[str]:
    """Changes of behaviour that look like changes of locator."""
    given_up = {(was.behaviour, *was.locators) for was, _ in pairs}
    for was, now in pairs:
        wordings = [(a.wording, b.wording) for a, b in zip(was.locators, now.locators, strict=True)]
        if (now.behaviour, *now.locators) in given_up:
            yield _reason("Reordered", now)
        elif was.is_assertion and any(a and b and not a <= b for a, b in wordings):
            yield _reason("Expects other text", now)


def _missing(
    wanted: list[Statement], present: list[Statement], key: Callable[[Statement], Hashable]
) -> Iterator[Statement]:
    spare = Counter(map(key, present))
    spare.subtract(map(key, wanted))
    # Of statements that do the same, blame first those whose very text has become rarer.
    texts = Counter(each.exact for each in present)
    texts.subtract(each.exact for each in wanted)
    blamed = []
    for each in sorted(wanted, key=lambda each: texts[each.exact]):
        if spare[key(each)] < 0:
            spare[key(each)] += 1
            blamed.append(each)
    yield from sorted(blamed, key=attrgetter("line"))


def _hand_written(statements: list[Statement], tree: Node) -> list[Statement]:
    """Those outside the managed blocks. A file with no markers is the generator's alone."""
    managed: set[int] = set()
    opened, has_markers = None, False
    for node in descendants(tree):
        if node.type == "comment" and (marker := MARKER.search(text_of(node))):
            if opened:
                managed.update(range(opened, line_of(node) + 1))
            opened, has_markers = line_of(node) if marker[1] == "BEGIN" else None, True
    return [each for each in statements if has_markers and each.line not in managed]


def _reason(what: str, statement: Statement) -> str:
    return f"{what}, line {statement.line}: {statement.source[:QUOTED_CHARACTERS]}"

"""Settles the findings among themselves: one telling of each fact, and the last word on it."""

from collections.abc import Iterable

from knowledge.consolidation.contract import Finding, Kind
from knowledge.consolidation.merging.advice import advises_against, without_overturned_advice
from knowledge.consolidation.merging.comparing import Conflict, conflict, covers, is_same_trap
from knowledge.consolidation.merging.index import Index, Item, New
from knowledge.consolidation.merging.words import likeness
from knowledge.subsystems.entries import Section

# Research only predicts, and the older files tell of the past.
_WITHOUT_AUTHORITY = (Kind.RESEARCH, Kind.DECISIONS, Kind.LEARNINGS)
_STATEMENTS = (Section.DECISIONS, Section.ARCHITECTURE)


def settled(findings: Iterable[Finding]) -> list[New]:
    index: Index[New] = Index()
    for new in map(New, without_overturned_advice(findings)):
        if twins := index.by_key.get(new.key):
            if _is_better_copy(new, twins[0]):
                _succeed(index, twins[0], new)
                index.add(new)
        elif new.is_file:
            index.add(new)
        elif new.key:
            _settle(index, new)
    return [item for items in index.by_key.values() for item in items]


def repeats(whole: Item, part: Item) -> bool:
    """A trap or a design value is looked for in its own section, so it rarely gives way."""
    sections = whole.entry.section, part.entry.section
    is_comparable = sections[0] is sections[1] or sections == _STATEMENTS
    if not is_comparable and likeness(whole.terms, part.terms) < 0.85:
        return False
    if {*sections} == {Section.PITFALLS} and is_same_trap(whole.claim, part.claim):
        return True
    return covers(whole.claim, part.claim)


def clash(earlier: Item, later: Item) -> Conflict | None:
    sections = {earlier.entry.section, later.entry.section}
    if (earlier.entry.section, later.entry.section) == (Section.PITFALLS, Section.DECISIONS):
        return Conflict.POSSIBLE if advises_against(earlier.entry, later.claim) else None
    if Section.KEY_FILES in sections or (Section.PITFALLS in sections and len(sections) > 1):
        return None
    found = conflict(earlier.claim, later.claim)
    # A pitfall names what to avoid, and stays a trap whatever is chosen later.
    if Section.PITFALLS in sections:
        return found if found is Conflict.NEW_VALUE else None
    if found and not found.is_certain and later.entry.section is not Section.DECISIONS:
        return None
    return found


def has_authority(new: New) -> bool:
    return new.finding.kind not in _WITHOUT_AUTHORITY


def _settle(index: Index[New], new: New) -> None:
    others = []
    for old in index.near(new):
        found = clash(old, new)
        if found and _overturns(new, old, found):
            _succeed(index, old, new)
            new.overturned.append(old)
        else:
            others.append((old, found))
    repeated = [old for old, _ in others if repeats(new, old)]
    keeper = next((old for old, _ in others if repeats(old, new)), None)
    if keeper and not (keeper in repeated and _is_better_telling(new, keeper)):
        keeper.overturned += new.overturned
        return
    for old in repeated:
        _succeed(index, old, new)
    rivals = (old for old, found in others if found and old not in repeated)
    new.rival = next((old for old in rivals if not _are_siblings(old, new)), None)
    index.add(new)


def _overturns(new: New, old: New, found: Conflict) -> bool:
    if _are_siblings(old, new):  # Two values in one document are for two things.
        return (
            found in (Conflict.TURNED_DOWN, Conflict.MOVED)
            and new.entry.section is Section.DECISIONS
        )
    if found is Conflict.OTHER_CHOICE:
        kinds = old.finding.kind, new.finding.kind
        is_same_phase = old.finding.source == new.finding.source
        return is_same_phase and kinds == (Kind.RESEARCH, Kind.SUMMARY)
    return found.is_certain and (has_authority(new) or not has_authority(old))


def _are_siblings(one: New, other: New) -> bool:
    first, second = one.finding, other.finding
    return (first.passage.path, first.source) == (second.passage.path, second.source)


def _is_better_copy(new: New, old: New) -> bool:
    # The summary that made a file says what it is for; later ones only say what they changed.
    if new.is_file:
        return bool(new.entry.text) and not old.entry.text
    return has_authority(new) and not has_authority(old) and new.entry.section is old.entry.section


def _is_better_telling(new: New, old: New) -> bool:
    def merit(item: New) -> tuple[bool, bool, int]:
        return bool(item.entry.rationale), has_authority(item), len(item.terms)

    return merit(new) > merit(old)


def _succeed(index: Index[New], old: New, new: New) -> None:
    index.remove(old)
    new.overturned += old.overturned

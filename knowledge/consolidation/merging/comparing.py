"""How a later entry bears on an earlier one, judged by their words alone."""

from enum import Enum, auto

from knowledge.consolidation.merging.claims import Claim
from knowledge.consolidation.merging.words import likeness, share

# A longer entry holds several facts, and losing one of them does not undo the rest.
MAX_TERMS_OF_ONE_FACT = 12


class Conflict(Enum):
    TURNED_DOWN = auto()  # "X instead of Y", "removed Y".
    NEW_VALUE = auto()
    OPPOSITE = auto()
    MOVED = auto()
    OTHER_CHOICE = auto()  # For the same purpose. The two may well go together.
    POSSIBLE = auto()

    @property
    def is_certain(self) -> bool:
        return self not in (Conflict.OTHER_CHOICE, Conflict.POSSIBLE)


def covers(whole: Claim, part: Claim) -> bool:
    """Would nothing worth keeping be lost without `part`?"""
    if not _agree(whole, part) or not part.values <= whole.values:
        return False
    if part.said and part.said == whole.said:
        return share(part.terms, whole.terms) >= 0.5 or len(whole.terms) >= len(part.terms)
    missing, other = part.said - whole.terms, whole.said - part.terms
    # "Retry order webhooks" and "Retry invoice webhooks" are alike, but are two facts.
    if missing and other and (len(part.said) < 6 or len(missing) == len(other) == 1):
        return False
    return (
        len(part.terms) >= 3
        and share(part.said, whole.terms) >= 0.75
        and share(part.terms, whole.terms) >= 0.7
    )


def is_same_trap(whole: Claim, part: Claim) -> bool:
    """Two reports of one bug differ in their prose, but name the same code."""
    return (
        len(part.symbols & whole.symbols) >= 4
        and share(part.symbols, whole.symbols) >= 0.8
        and share(part.terms, whole.terms) >= 0.6
        and part.values <= whole.values
    )


def resembles(one: Claim, other: Claim) -> bool:
    """Could one be the other, as a person has reworded it?"""
    return (
        likeness(one.terms, other.terms) >= 0.55
        or likeness(one.said, other.said) >= 0.65
        or (len(one.terms) >= 3 and share(one.terms, other.terms) >= 0.8)
    )


def conflict(earlier: Claim, later: Claim) -> Conflict | None:
    if found := _moved(earlier, later) or _turned_down(earlier, later):
        return found
    is_same_subject = bool(later.subject) and earlier.subject == later.subject
    alike = likeness(earlier.subject, later.subject)
    if earlier.values - later.values and later.values - earlier.values:
        if is_same_subject:
            return Conflict.NEW_VALUE
        if alike >= 0.7:
            return Conflict.POSSIBLE
    elif earlier.is_negated != later.is_negated and alike >= 0.8:
        return Conflict.OPPOSITE if is_same_subject else Conflict.POSSIBLE
    if _turned_down(later, earlier) is Conflict.TURNED_DOWN:
        return Conflict.POSSIBLE  # It takes up what was turned down, without saying so.
    return _other_choice(earlier, later)


def _agree(one: Claim, other: Claim) -> bool:
    return one.is_negated == other.is_negated and not any(
        first.rejected and not second.rejected & first.rejected and first.rejected <= second.lead
        for first, second in ((one, other), (other, one))
    )


def _moved(earlier: Claim, later: Claim) -> Conflict | None:
    was, now = earlier.placement, later.placement
    if not was or not now or not now.is_move or earlier.is_negated or later.is_negated:
        return None
    if was.place == now.place or not was.things & now.things:
        return None
    # Certain only if the move accounts for all the code that was named, the old place included.
    return Conflict.MOVED if earlier.symbols <= later.symbols else Conflict.POSSIBLE


def _turned_down(earlier: Claim, later: Claim) -> Conflict | None:
    rejected = later.rejected
    if not rejected or earlier.is_negated or rejected & earlier.rejected:
        return None
    is_mirrored = bool(earlier.rejected & later.lead and rejected & earlier.lead)
    if not is_mirrored and not rejected <= earlier.said:
        return None
    if not is_mirrored and later.lead and later.lead <= earlier.said:
        return None  # It names the new choice too.
    rest = earlier.said - rejected
    if not is_mirrored and rest and later.lead and not rest & later.terms:
        return Conflict.POSSIBLE if rejected == earlier.lead and not later.scope else None
    is_plain = (
        (is_mirrored or rejected <= earlier.lead)
        and len(earlier.said) <= MAX_TERMS_OF_ONE_FACT
        and _same_purpose(earlier, later)
    )
    if is_plain:
        return Conflict.TURNED_DOWN
    is_close = len(rest & later.said) >= 2 and share(earlier.lead, later.said) > 0.8
    return (
        Conflict.POSSIBLE
        if is_close or (rejected <= earlier.lead and len(earlier.lead) < 4)
        else None
    )


def _same_purpose(earlier: Claim, later: Claim) -> bool:
    if earlier.scope and later.scope:
        return max(share(earlier.scope, later.said), share(later.scope, earlier.said)) > 0.6
    # The more the earlier one says beside the rejected thing, the likelier it is about another.
    unshared = earlier.lead - later.terms
    return len(unshared) <= (0 if len(later.rejected) == 1 else 1)


def _other_choice(earlier: Claim, later: Claim) -> Conflict | None:
    gone, come = earlier.said - later.terms, later.said - earlier.terms
    if not gone or not come:
        return None
    if len(later.scope) >= 2 and earlier.scope == later.scope and not earlier.lead & later.lead:
        return Conflict.OTHER_CHOICE
    is_one_word_apart = len(gone) == len(come) == 1 and len(earlier.said & later.said) >= 2
    return Conflict.POSSIBLE if is_one_word_apart else None

"""Keeps the sums that stand for error events: by learning and day, and by role and day."""

from collections.abc import Iterable

from learning.counters import Counters
from learning.errors.models import ErrorEvent, LearningDay, Verdict
from learning.scores.models import Tally


def count_events(events: Iterable[ErrorEvent], *, sign: int = 1) -> Counters:
    """Adds events to their learnings' days or, with `sign=-1`, takes them out.

    Returns the same for the roles' tallies, for the caller to save.
    """
    days, tallies = Counters(LearningDay), Counters(Tally)
    for event in events:
        if event.is_unscored:
            tallies.add(event.project_id, event.day, event.role, events=sign)
            continue
        counts = {
            "errors": sign,
            "firsts": sign * (event.verdict == Verdict.FORGIVEN),
            "repeats": sign * (event.verdict == Verdict.PENALIZED),
        }
        key = (event.learning_id, event.day, event.role, event.project_id)
        days.add(*key, charges=sign * bool(event.penalty), **counts)
        trends = {} if event.learning.is_expected else counts
        tallies.add(event.project_id, event.day, event.role, events=sign, **trends)
    days.save()
    return tallies

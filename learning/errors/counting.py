"""Keeps the sums that stand for error events: by learning and day, and by role and day."""

from collections.abc import Iterable

from learning.counters import Counters
from learning.errors.models import ErrorEvent, LearningDay, Verdict
from learning.scores.models import Tally


def count_events(events: Iterable[ErrorEvent]) -> Counters:
    """Adds events to their learnings' days.

    Returns the same for the roles' tallies, for the caller to save.
    """
    days, tallies = Counters(LearningDay), Counters(Tally)
    for event in events:
        if event.is_unscored:
            tallies.add(event.project_id, event.day, event.role, events=1)
            continue
        counts = {
            "errors": 1,
            "firsts": int(event.verdict == Verdict.FORGIVEN),
            "repeats": int(event.verdict == Verdict.PENALIZED),
        }
        key = (event.learning_id, event.day, event.role, event.project_id)
        days.add(*key, charges=int(bool(event.penalty)), **counts)
        trends = {} if event.learning.is_expected else counts
        tallies.add(event.project_id, event.day, event.role, events=1, **trends)
    days.save()
    return tallies

"""Why an event cost what it cost, in words for the person who paid."""

from learning.errors.fairness import REPEAT_FACTOR
from learning.errors.models import ErrorEvent, Verdict
from learning.scores.amounts import points


def explain(event: ErrorEvent) -> str:
    if event.verdict == Verdict.FORGIVEN:
        if event.first_verdict != Verdict.FORGIVEN:
            return "It was taken for a known error, until a split showed it to be a first."
        return "It was the first of its kind in the project, so it cost nothing and left a lesson."
    if event.verdict == Verdict.CLUSTERED:
        return (
            f"The same error was already judged in {_cluster(event)}, so this one is only counted."
        )
    if not event.penalty:
        return f"It repeated a known error, but cost nothing. {event.get_reprieve_display()}"
    return (
        f"It repeated a known error, which cost {event.role} {points(event.penalty):g} P:"
        f" {REPEAT_FACTOR} times the base of {points(event.penalty // REPEAT_FACTOR):g}"
        f" that {event.severity} severity had then."
    )


def _cluster(event: ErrorEvent) -> str:
    if event.run:
        return "this run or batch"
    return (
        "this spell of SDK events, less than an hour apart" if event.is_from_sdk else "this batch"
    )

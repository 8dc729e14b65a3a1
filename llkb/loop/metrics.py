"""Counts one outcome in an entry's own JSON."""

from datetime import datetime, timedelta

from llkb.loop.confidence import confidence_of, next_success_rate
from llkb.store.shapes import Component, Item, Json, Lesson
from llkb.times import read_time, spell_time

HISTORY_POINTS = 100
HISTORY_AGE = timedelta(days=90)


def count_application(lesson: Lesson, *, success: bool, journey: str, now: datetime) -> None:
    before = lesson.confidence
    last_success = now if success else lesson.last_success_at
    _set_metrics(
        lesson,
        occurrences=lesson.occurrences + 1,
        successRate=next_success_rate(lesson.success_rate, lesson.occurrences, success=success),
        lastSuccess=last_success and spell_time(last_success),
        lastApplied=spell_time(now),
    )
    # The formula rewards sheer use, so alone it would let a failure raise a young lesson.
    confidence = (max if success else min)(before, confidence_of(lesson, now))
    point = {"date": spell_time(now), "value": confidence}
    points = [*_recent_points(lesson, now), point][-HISTORY_POINTS:]
    _set_metrics(lesson, confidence=confidence, confidenceHistory=points)
    lesson.raw["journeyIds"] = _with_journey(lesson, journey)


def count_use(component: Component, *, success: bool, journey: str, now: datetime) -> None:
    uses = component.uses + 1
    _set_metrics(
        component,
        totalUses=uses,
        successRate=next_success_rate(component.success_rate, component.uses, success=success),
        lastUsed=spell_time(now),
        usedInJourneys=_with_journey(component, journey),
    )
    if "uses" in component.raw:
        component.raw["uses"] = uses


def metrics_of(item: Item) -> Json:
    """The figures that an outcome moves, in the store's names whatever the entry's shape."""
    if isinstance(item, Lesson):
        figures = {"occurrences": item.occurrences, "successRate": item.success_rate}
        return figures | {"confidence": item.confidence}
    assert isinstance(item, Component)
    return {"totalUses": item.uses, "successRate": item.success_rate}


def _set_metrics(item: Item, **values: object) -> None:
    item.raw["metrics"] = (item.raw.get("metrics") or {}) | values
    # A flat entry holds its figures itself, where they must not go stale.
    item.raw.update({name: value for name, value in values.items() if name in item.raw})


def _recent_points(lesson: Lesson, now: datetime) -> list[Json]:
    points = lesson.at("metrics.confidenceHistory")
    return [
        point
        for point in (points if isinstance(points, list) else [])
        if isinstance(point, dict) and now - (read_time(point.get("date")) or now) <= HISTORY_AGE
    ]


def _with_journey(item: Item, journey: str) -> list[str]:
    known = item.journeys
    return [*known, journey] if journey and journey not in known else known

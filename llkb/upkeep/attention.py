"""Which entries need a person's attention. Health, analytics and pruning all ask here."""

from datetime import datetime, timedelta

from llkb.loop.confidence import is_declining
from llkb.store.contents import Store
from llkb.store.shapes import Component, Lesson

LOW_CONFIDENCE = 0.4
UNUSED_DAYS = 30


def is_older(moment: datetime | None, days: int, now: datetime) -> bool:
    """An unknown date is never old."""
    return moment is not None and (now - moment) / timedelta(days=1) > days


def low_confidence_lessons(store: Store, below: float = LOW_CONFIDENCE) -> list[Lesson]:
    return [lesson for lesson in store.lessons.active if lesson.confidence < below]


def declining_lessons(store: Store) -> list[Lesson]:
    return [lesson for lesson in store.lessons.active if is_declining(lesson)]


def unused_components(store: Store, now: datetime) -> list[Component]:
    """One that was never used is as old as its extraction."""
    return [
        component
        for component in store.components.active
        if is_older(component.last_used_at or component.created_at, UNUSED_DAYS, now)
    ]

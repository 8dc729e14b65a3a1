"""What one outcome of a test teaches a store."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from core.text import one_line
from llkb.errors import LLKBError
from llkb.loop.metrics import count_application, count_use, metrics_of
from llkb.store.contents import Store
from llkb.store.shapes import Component, Item, Json, Lesson
from llkb.times import spell_time

TYPES = ("pattern", "component", "lesson")
PROMPT = "journey-verify"
# Just enough to be exported, once a reviewer has accepted it.
CANDIDATE_CONFIDENCE = 0.7
LOCATOR_METHODS = {
    "testid": "getByTestId",
    "data-testid": "getByTestId",
    "role": "getByRole",
    "label": "getByLabel",
    "aria-label": "getByLabel",
    "placeholder": "getByPlaceholder",
    "text": "getByText",
}


@dataclass(frozen=True)
class Event:
    type: str
    id: str = ""
    journey: str = ""
    success: bool = True
    context: str = ""  # For a pattern, the step's text.
    selector_strategy: str = ""
    selector_value: str = ""
    test_file: str = ""
    event_id: str = ""

    def as_json(self) -> Json:
        """As REST takes it."""
        names = ("id", "journey", "context", "test_file", "event_id")
        sent = {"type": self.type, "success": self.success}
        sent |= {name: value for name in names if (value := getattr(self, name))}
        if self.selector_value:
            strategy = {"strategy": self.selector_strategy} if self.selector_strategy else {}
            sent["selector"] = strategy | {"value": self.selector_value}
        return sent


@dataclass(frozen=True)
class Learned:
    """All None if the event taught nothing."""

    item: Item | None = None
    history: Json | None = None
    candidate: Json | None = None


def learn(store: Store, event: Event, *, now: datetime) -> Learned:
    """Changes the store in place. Raises LLKBError for an id that is unknown or archived."""
    if item := subject_of(store, event):
        record = apply_to(item, event, now)
        file = store.lessons_file if isinstance(item, Lesson) else store.components_file
        file["lastUpdated"] = store.analytics["lastUpdated"] = spell_time(now)
        return Learned(item, record)
    if candidate := candidate_for(event, now):
        record = _record("candidate_found", event, now, candidateId=candidate["id"])
        return Learned(history=record, candidate=candidate)
    return Learned()


def subject_of(store: Store, event: Event) -> Item | None:
    """The entry that the event is about. Only a pattern may have none."""
    if event.type not in TYPES:
        raise LLKBError(f"There is no type {event.type!r}. Use one of: {', '.join(TYPES)}.")
    if event.type == "pattern":
        return matching_lesson(store.lessons.items, event)
    if not event.id:
        raise LLKBError(f"Give the id of the {event.type}.")
    shelf = store.lessons if event.type == "lesson" else store.components
    try:
        item = shelf.get(event.id)
    except LLKBError as error:
        faults = [warning for warning in shelf.warnings if f"({event.id})" in warning]
        raise LLKBError(" ".join(faults) or str(error)) from error
    require_active(item)
    return item


def require_active(item: Item) -> None:
    if item.is_archived:
        raise LLKBError(
            f"The {item.kind} {item.id} is archived. `hardwon llkb restore` brings it back."
        )


def apply_to(item: Item, event: Event, now: datetime) -> Json:
    """Counts the event in the entry, and returns the line for the history."""
    if isinstance(item, Lesson):
        count_application(item, success=event.success, journey=event.journey, now=now)
        return _record("lesson_applied", event, now, lessonId=item.id)
    assert isinstance(item, Component)
    count_use(item, success=event.success, journey=event.journey, now=now)
    return _record("component_used", event, now, componentId=item.id)


def matching_lesson(lessons: Iterable[Lesson], event: Event) -> Lesson | None:
    """The first active lesson with the selector in its remedy, or else the step in its trigger."""
    active = [lesson for lesson in lessons if not lesson.is_archived]
    selector, step = event.selector_value.strip(), folded(event.context)
    found = next((each for each in active if _names(each.pattern, selector)), None)
    if step and not found:
        found = next((each for each in active if step in folded(each.trigger)), None)
    # An accepted candidate stays this pattern's lesson, however its reviewer reworded it.
    accepted_id = _candidate_id(event)
    return found or next((each for each in active if each.id == accepted_id), None)


def _names(remedy: str, selector: str) -> bool:
    """As a whole: a lesson about `save-draft` is not one about `save`."""
    if not selector or selector not in remedy:
        return False
    before = r"(?<![\w-])" if selector[0].isalnum() else ""
    after = r"(?![\w-])" if selector[-1].isalnum() else ""
    return bool(re.search(f"{before}{re.escape(selector)}{after}", remedy))


def candidate_for(event: Event, now: datetime) -> Json | None:
    """A lesson to review, for a pattern that worked. The same pattern gets the same id."""
    step, selector = one_line(event.context), event.selector_value.strip()
    if event.type != "pattern" or not event.success or not (step or selector):
        return None
    method = LOCATOR_METHODS.get(event.selector_strategy.lower(), "locator")
    locator = f"page.{method}({json.dumps(selector, ensure_ascii=False)})" if selector else ""
    lesson = Lesson(
        {
            "id": _candidate_id(event),
            "title": step or selector,
            "pattern": locator,
            "trigger": step,
            "category": "selector" if selector else "ui-interaction",
            "scope": "app-specific",
            "metrics": {"confidence": CANDIDATE_CONFIDENCE, "firstSeen": spell_time(now)},
            "validation": {"humanReviewed": False},
            "source": {"discoveredBy": PROMPT, "journey": event.journey, "file": event.test_file},
        }
    )
    apply_to(lesson, event, now)
    return lesson.raw


def outcome_of(learned: Learned) -> Json:
    if item := learned.item:
        return {"outcome": "counted", "type": item.kind, "id": item.id, "metrics": metrics_of(item)}
    if learned.candidate:
        return {"outcome": "candidate", "id": learned.candidate["id"]}
    return {"outcome": "unmatched"}


def _record(name: str, event: Event, now: datetime, **subject: str) -> Json:
    optional = {
        "journeyId": event.journey,
        "context": event.context,
        "testFile": event.test_file,
        "eventId": event.event_id,
    }
    head = {"event": name, "timestamp": spell_time(now), "prompt": PROMPT}
    given = {key: value for key, value in optional.items() if value}
    return {**head, **subject, "success": event.success, **given}


def _candidate_id(event: Event) -> str:
    pattern = json.dumps([folded(event.context), event.selector_value.strip()])
    return f"L-{hashlib.sha256(pattern.encode()).hexdigest()[:10]}"


def folded(text: str) -> str:
    """As steps are matched."""
    return one_line(text.casefold())

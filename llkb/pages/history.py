"""An entry's past: its lines of history, and its confidence over time."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import MAXYEAR, MINYEAR, datetime

from django.db.models import Q
from django.utils import timezone

from llkb.server.models import Entry
from llkb.store.shapes import Item, Lesson
from llkb.times import read_time


@dataclass(frozen=True)
class Happening:
    what: str
    at: datetime | None
    success: bool | None
    journey: str
    note: str


def happenings_of(entry: Entry) -> Iterator[Happening]:
    """Newest first."""
    id = entry.item.id
    # A line is stored as a JSON string, so the id in it is quoted twice.
    spellings = {json.dumps(json.dumps(id, ensure_ascii=plain))[1:-1] for plain in (True, False)}
    lines = entry.project.llkb_history.filter(
        Q(*(("text__contains", each) for each in spellings), _connector=Q.OR)
    )
    for line in lines.order_by("-day", "-pk").values_list("text", flat=True).iterator():
        try:
            record = Item(json.loads(line))
        except (ValueError, RecursionError):
            continue
        if record.text(f"{entry.kind}Id", "id") == id:
            yield _happening(record)


def confidence_points(lesson: Lesson, now: datetime) -> list[dict[str, float | str]]:
    dated = sorted(
        ((at, value) for at, value in lesson.confidence_history if at and 0 <= value <= 1),
        key=lambda point: point[0],
    )
    if dated and dated[-1][1] != lesson.confidence:  # ARTK changes it without keeping history.
        dated.append((max(now, dated[-1][0]), lesson.confidence))
    zone = timezone.get_current_timezone()
    return [
        {"x": at.timestamp() * 1000, "y": value, "when": f"{at.astimezone(zone):%-d %b %Y, %H:%M}"}
        for at, value in dated
        if MINYEAR < at.year < MAXYEAR  # The ends do not fit in every zone.
    ]


def _happening(record: Item) -> Happening:
    success = record.at("success")
    return Happening(
        what=record.text("event").replace("_", " "),
        at=read_time(record.at("timestamp")),
        success=success if isinstance(success, bool) else None,
        journey=record.text("journeyId", "journey"),
        note=record.text("context", "summary", "reason"),
    )

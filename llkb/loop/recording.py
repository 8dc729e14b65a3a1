"""Learns on a store's files: any number of events, under one lock and with one write."""

from collections.abc import Sequence
from datetime import UTC, datetime

from llkb.errors import LLKBError
from llkb.loop.events import Event, Learned, apply_to, learn, outcome_of, subject_of
from llkb.store.candidates import read_candidates, write_candidates
from llkb.store.contents import Store
from llkb.store.folder import Folder
from llkb.store.history import append_history, counted_event_ids
from llkb.store.shapes import Json, Lesson, Malformed


def record(folder: Folder, events: Sequence[Event]) -> tuple[list[Json], list[str]]:
    """Each event's outcome, and the store's warnings. If one event is refused, none counts."""
    with folder.editing() as store:
        # Read under the lock, so that the store's version never goes back.
        now = datetime.now(UTC)
        counted = counted_event_ids(folder) if any(each.event_id for each in events) else set()
        outcomes, changes = [], []
        for event in events:
            if event.event_id and event.event_id in counted:
                outcomes.append(_repeated(store, event))
                continue
            learned = learn(store, event, now=now)
            outcomes.append(outcome_of(learned))
            if learned.history:
                counted.add(event.event_id)
                changes.append((event, learned))
        _save(folder, store, changes, now)
    return outcomes, store.warnings


def _repeated(store: Store, event: Event) -> Json:
    try:
        item = subject_of(store, event)
    except LLKBError:
        item = None  # Archived or removed since it was counted.
    return outcome_of(Learned(item)) | {"outcome": "repeated"}


def _save(
    folder: Folder, store: Store, changes: list[tuple[Event, Learned]], now: datetime
) -> None:
    if found := [(event, each.candidate) for event, each in changes if each.candidate]:
        write_candidates(folder, _merged(read_candidates(folder), found, now))
    if files := {f"{each.item.kind}s_file" for _, each in changes if each.item}:
        folder.save(store, *sorted(files), "analytics")
    append_history(folder, [each.history for _, each in changes if each.history])


def _merged(candidates: list[Json], found: list[tuple[Event, Json]], now: datetime) -> list[Json]:
    """A pattern that worked again adds to its candidate's metrics."""
    waiting = {lesson.id: lesson for lesson in map(Lesson, candidates)}
    for event, raw in found:
        if known := waiting.get(raw["id"]):
            try:
                known.check()
            except Malformed as fault:
                raise LLKBError(f"candidates.json: mend {known.id}, as {fault}.") from fault
            apply_to(known, event, now)
        else:
            candidates.append(raw)
            waiting[raw["id"]] = Lesson(raw)
    return candidates

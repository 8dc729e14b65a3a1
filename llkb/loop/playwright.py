"""Turns a Playwright run into events. Where the evidence is weak, nothing is blamed."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from llkb.errors import LLKBError
from llkb.loop.events import Event, subject_of
from llkb.loop.mentions import Mentions
from llkb.loop.report import Run, runs_of
from llkb.store.contents import Store
from llkb.store.shapes import Item, Json

ANNOTATIONS = {"llkb-lesson": "lesson", "llkb-component": "component"}


def events_of(
    report: Json,
    store: Store,
    *,
    journey: str = "",
    by_journey: bool = True,
    warn: Callable[[str], None] = lambda message: None,
) -> list[Event]:
    """`journey` is for tests that name none. The same report gives the same event ids."""
    # A test's start tells one run of it from the next, and survives the merging of shards.
    stand_in = _digest(report)
    runs = [
        replace(run, journey=run.journey or journey, started=run.started or stand_in)
        for run in runs_of(report)
    ]
    mentions = Mentions(store)
    named = [(run, _named_by(run, store, mentions, warn)) for run in runs if run.journey]
    if strays := len(runs) - len(named):
        warn(f"Tests passed over for naming no journey: {strays}. Tag them, or give --journey.")
    events = []
    repeats: Counter[tuple[str, str]] = Counter()  # --repeat-each can start two at once.
    for run, items in named:
        repeats[run.key, run.started] += 1
        events += [_event(item, run, repeats[run.key, run.started]) for item in items]
    return events + ([*_journey_events(named, store)] if by_journey else [])


def _named_by(
    run: Run, store: Store, mentions: Mentions, warn: Callable[[str], None]
) -> list[Item]:
    items = [item for step in run.steps for item in mentions.in_step(step)]
    items += mentions.by_locator(run.error)
    for type, ids in run.annotations:
        for id in ids.replace(",", " ").split() if type in ANNOTATIONS else []:
            try:
                items += filter(None, [subject_of(store, Event(ANNOTATIONS[type], id))])
            except LLKBError as error:
                warn(f"{run.file}, {run.title!r}: {error}")
    return [*dict.fromkeys(items)]


def _journey_events(named: list[tuple[Run, list[Item]]], store: Store) -> Iterator[Event]:
    """One success for each entry of a journey whose tests all passed, and named nothing."""
    unclear = {run.journey.upper() for run, items in named if items or not run.passed}
    clear: dict[str, list[Run]] = defaultdict(list)
    for run, _ in named:
        if run.journey.upper() not in unclear:
            clear[run.journey.upper()].append(run)
    firsts = {
        journey: min(runs, key=lambda run: (run.started, run.key))
        for journey, runs in clear.items()
    }
    for item in [*store.lessons.active, *store.components.active]:
        for journey in item.journeys:
            if first := firsts.get(journey.upper()):
                yield _event(item, first, 0)


def _event(item: Item, run: Run, repeat: int) -> Event:
    return Event(
        type=item.kind,
        id=item.id,
        journey=run.journey,
        success=run.passed,
        context=run.title,
        test_file=run.file,
        event_id=f"playwright-{_digest([run.key, run.started, repeat, item.kind, item.id])}",
    )


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]

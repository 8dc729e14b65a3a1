"""Counts the outcomes of a test run. An event reads and writes its own entry, and no other."""

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from core.projects.access import Actor
from core.projects.models import Access, Project
from core.redaction import redact
from llkb.errors import LLKBError
from llkb.loop.events import Event, Learned, apply_to, candidate_for, outcome_of, require_active
from llkb.server.candidates import accepted_entry, propose_candidate
from llkb.server.matching import matching_entry
from llkb.server.models import Entry
from llkb.server.storage import find_entry, require_enabled, save_entry
from llkb.store.shapes import Json

FREE_TEXT = ("journey", "context", "selector_strategy", "selector_value", "test_file")


class Answer(NamedTuple):
    body: Json
    is_repeat: bool = False


def record_events(actor: Actor, events: Sequence[Event]) -> list[Answer]:
    """An answer for each. If one is refused, none is counted."""
    actor.require(Access.CONTRIBUTOR)
    events = [*map(_redacted, events)]
    with transaction.atomic():
        actor.project.lock()
        require_enabled(actor.project)
        try:
            return [_once(actor.project, event) for event in events]
        except LLKBError as error:
            raise ValidationError({"id": str(error)}) from error


def _redacted(event: Event) -> Event:
    texts = {name: redact(text).text for name in FREE_TEXT if (text := getattr(event, name))}
    return replace(event, **texts)  # type: ignore[arg-type]


def _once(project: Project, event: Event) -> Answer:
    if not event.event_id:
        return Answer(_count(project, event, timezone.now()))
    for receipt in project.llkb_receipts.filter(event_id=event.event_id):
        return Answer(receipt.answer, is_repeat=True)
    answer = _count(project, event, timezone.now())
    project.llkb_receipts.create(event_id=event.event_id, answer=answer)  # type: ignore[misc]
    return Answer(answer)


def _count(project: Project, event: Event, now: datetime) -> Json:
    if entry := _subject(project, event, now):
        record = apply_to(entry.item, event, now)
        save_entry(entry, now)
        project.llkb_history.create(day=project.today(), text=json.dumps(record))
        answer = outcome_of(Learned(entry.item))
        return {**answer, **answer["metrics"]}
    candidate = candidate_for(event, now)
    answer = outcome_of(Learned(candidate=candidate))
    if candidate:
        answer["proposal"] = propose_candidate(project, candidate["id"], candidate).proposal_id
    return answer


def _subject(project: Project, event: Event, now: datetime) -> Entry | None:
    if event.type == "pattern":
        return matching_entry(project, event) or accepted_entry(project, event, now)
    entry = find_entry(project, event.type, event.id)
    require_active(entry.item)
    return entry

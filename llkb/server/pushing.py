"""Push and pull, on the side of the database."""

import json
from collections import defaultdict

from django.db import transaction

from core.audit.log import record_act
from core.projects.access import Actor
from core.projects.models import Access, Project
from core.text import storable
from llkb.errors import LLKBError
from llkb.server.candidates import propose_pushed
from llkb.server.models import LABEL_LENGTH, HistoryLine, Receipt, Version
from llkb.server.storage import BATCH_SIZE, load_store, save_store
from llkb.sharing.merging import merge
from llkb.sharing.snapshots import Snapshot, history_day, lines_of, text_of
from llkb.store import candidates
from llkb.store.history import event_ids_in
from llkb.store.shapes import Json


def load_snapshot(project: Project) -> Snapshot:
    # First, so that a push meanwhile cannot make an unsent edit look like an old copy.
    known = {*project.llkb_versions.values_list("digest", flat=True)}
    days = defaultdict(list)
    for day, text in project.llkb_history.values_list("day", "text"):
        days[f"history/{day.isoformat()}.jsonl"].append(text)
    files = dict(project.llkb_files.order_by("path").values_list("path", "text"))
    files |= {path: text_of(lines) for path, lines in days.items()}
    return Snapshot(load_store(project), files, known)


@transaction.atomic
def push(actor: Actor, sent: Snapshot) -> Json:
    """A disabled store takes a push too, as that is how it is enabled again."""
    actor.require(Access.CONTRIBUTOR)
    project = actor.project
    project.lock()
    shared = load_snapshot(project)
    result = merge(sent, shared, is_push=True)
    save_store(project, result.snapshot.store)
    for path in result.files:
        _save_file(project, path, result.snapshot.files[path], shared.files.get(path, ""))
    versions = result.snapshot.known - shared.known
    Version.objects.bulk_create(
        [Version(project=project, digest=each) for each in versions], BATCH_SIZE
    )
    result.warnings += sent.store.warnings
    proposed = sum(propose_pushed(project, raw) for raw in _candidates(sent))
    if result.added or result.updated or result.files or proposed:
        counts = f"{result.added} added, {result.updated} updated, {proposed} proposed"
        record_act(actor, "pushed to the LLKB", counts, ", ".join(result.files))
    return result.as_json() | {"proposed": proposed}


def _save_file(project: Project, path: str, text: str, before: str) -> None:
    if day := history_day(path):
        added = lines_of(text)[len(lines_of(before)) :]
        lines = [HistoryLine(project=project, day=day, text=line) for line in added]
        HistoryLine.objects.bulk_create(lines, BATCH_SIZE)
        _save_receipts(project, event_ids_in(added))
    else:
        project.llkb_files.update_or_create(path=path, defaults={"text": text})


def _save_receipts(project: Project, event_ids: set[str]) -> None:
    """What was learned on files must not count again if it is then sent here."""
    receipts = [
        Receipt(project=project, event_id=storable(id), answer={"outcome": "repeated"})  # type: ignore[misc]
        for id in event_ids
        if len(id) <= LABEL_LENGTH  # No event with a longer one is taken.
    ]
    Receipt.objects.bulk_create(receipts, BATCH_SIZE, ignore_conflicts=True)


def _candidates(sent: Snapshot) -> list[Json]:
    try:
        listed = json.loads(sent.files.get(candidates.FILE, "{}")).get("candidates", [])
        return [raw for raw in listed if isinstance(raw, dict)]
    except (ValueError, RecursionError, AttributeError, TypeError):
        raise LLKBError(f"{candidates.FILE}: `candidates` must be a list of lessons.") from None

"""Archiving, and its undoing. Nothing here deletes a lesson or a component."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from llkb.errors import LLKBError
from llkb.sharing.entries import EDITED_AT
from llkb.store.contents import Store
from llkb.store.shapes import Item, Json
from llkb.times import spell_time
from llkb.upkeep import attention
from llkb.upkeep.analytics import analytics_of

HISTORY_RETENTION_DAYS = 365


@dataclass(frozen=True)
class Options:
    history_retention_days: int | None = None  # None leaves it to the store's config.
    archive_inactive_lessons: bool = False
    archive_inactive_components: bool = False
    inactive_days: int = 180
    archive_low_confidence: bool = False
    min_confidence: float = attention.LOW_CONFIDENCE
    archive_unused_components: bool = False
    dry_run: bool = False


@dataclass(frozen=True)
class Pruned:
    """History is not in a `Store`, so the caller drops what is past `history_retention_days`."""

    reasons: dict[Item, str]
    history_retention_days: int
    dry_run: bool

    @property
    def archived(self) -> list[Item]:
        return [*self.reasons]

    def as_json(self) -> Json:
        return {
            "archived": [
                {"kind": item.kind, "id": item.id, "reason": reason}
                for item, reason in self.reasons.items()
            ],
            "historyRetentionDays": self.history_retention_days,
            "dryRun": self.dry_run,
        }


def prune(store: Store, options: Options, *, now: datetime) -> Pruned:
    """Archives what the options ask for and regenerates analytics, unless it is a dry run."""
    reasons = dict([*_lessons_due(store, options, now), *_components_due(store, options, now)])
    if not options.dry_run:
        for item in reasons:
            archive(store, item)
        record_change(store, reasons, now=now)
    days = options.history_retention_days
    return Pruned(reasons, _retention_of(store.config) if days is None else days, options.dry_run)


def find(store: Store, id: str) -> Item:
    """The lesson or component with this id. An active entry goes before an archived namesake."""
    for shelf in (store.lessons, store.components):
        with suppress(LLKBError):
            return shelf.get(id)
    raise LLKBError(f"There is no lesson or component {id!r}.")


def archive(store: Store, item: Item) -> None:
    item.raw["archived"] = True


def restore(store: Store, item: Item) -> None:
    """Clears the flag, and moves the entry back if it is in the file's `archived` list."""
    item.raw.pop("archived", None)
    if item.is_in_archive:
        document, key = _file_of(store, item), f"{item.kind}s"
        document["archived"] = [raw for raw in document["archived"] if raw is not item.raw]
        document[key] = [*(document.get(key) or []), item.raw]
        item.is_in_archive = False


def record_change(store: Store, changed: Iterable[Item], *, now: datetime) -> None:
    """Regenerates analytics. The version, which marks tests as outdated, moves only for cause."""
    store.analytics = analytics_of(store, now=now)
    for item in changed:
        item.raw[EDITED_AT] = spell_time(now)  # So that a push or a pull does not undo it.
        _file_of(store, item)["lastUpdated"] = store.analytics["lastUpdated"] = spell_time(now)


def _file_of(store: Store, item: Item) -> Json:
    return store.lessons_file if item.kind == "lesson" else store.components_file


def _lessons_due(store: Store, options: Options, now: datetime) -> Iterator[tuple[Item, str]]:
    days = options.inactive_days
    if options.archive_inactive_lessons:
        for lesson in store.lessons.active:
            if attention.is_older(lesson.last_success_at, days, now):
                yield lesson, f"no success for over {days} days"
    if options.archive_low_confidence:
        for lesson in attention.low_confidence_lessons(store, options.min_confidence):
            yield lesson, f"confidence {lesson.confidence:g} is under {options.min_confidence:g}"


def _components_due(store: Store, options: Options, now: datetime) -> Iterator[tuple[Item, str]]:
    days = options.inactive_days
    if options.archive_unused_components:
        for component in attention.unused_components(store, now):
            yield component, f"not used for over {attention.UNUSED_DAYS} days"
    if options.archive_inactive_components:
        for component in store.components.active:
            if attention.is_older(component.last_used_at, days, now):
                yield component, f"not used for over {days} days"


def _retention_of(config: Json) -> int:
    history = config.get("history")
    days = history.get("retentionDays") if isinstance(history, dict) else None
    days = days or config.get("historyRetentionDays")
    return days if type(days) is int and days > 0 else HISTORY_RETENTION_DAYS

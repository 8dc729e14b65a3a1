"""Upkeep of a store that is a folder."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

from llkb.consumer.glossary import read_glossary
from llkb.errors import LLKBError
from llkb.store.contents import is_enabled
from llkb.store.disk import read_json, read_yaml
from llkb.store.folder import FILES, Folder
from llkb.store.shapes import Item, Json
from llkb.times import read_time
from llkb.upkeep.health import ExportFacts, Health, health_of
from llkb.upkeep.pruning import Options, find, prune, record_change, restore

CONFIGS = {"autogen-llkb.config.yml": read_yaml, "autogen-llkb.config.json": read_json}
GLOSSARY = "llkb-glossary.ts"


def folder_health(folder: Folder, exports: Iterable[Path], *, now: datetime) -> Health:
    """`exports` are the folders in which to look for the latest export."""
    store = folder.read(even_if_disabled=True)
    warnings = [
        f"{folder.root / name} is missing. `hardwon llkb init` adds it."
        for name in FILES.values()
        if not (folder.root / name).exists()
    ]
    if not is_enabled(store.config):
        warnings.append(f"The LLKB is disabled. Set `enabled: true` in {folder.root}/config.yml.")
    health = health_of(store, now=now, export=latest_export(exports, warnings))
    return replace(health, warnings=[*warnings, *health.warnings])


def latest_export(places: Iterable[Path], warnings: list[str]) -> ExportFacts:
    found: list[tuple[datetime, ExportFacts]] = []
    for place in dict.fromkeys(place.resolve() for place in places):
        try:
            if (facts := _export_in(place)).exported_at:
                found.append((facts.exported_at, facts))
        except LLKBError as error:
            warnings.append(f"Export again, as the last one cannot be read. {error}")
    return max(found, key=lambda pair: pair[0])[1] if found else ExportFacts()


def prune_folder(folder: Folder, options: Options, *, now: datetime) -> Json:
    with folder.editing() as store:
        analytics = deepcopy(store.analytics)
        pruned = prune(store, options, now=now)
        expired = [*_history_past(folder.root, pruned.history_retention_days, now)]
        if not options.dry_run:
            folder.save(store, *sorted({f"{item.kind}s_file" for item in pruned.archived}))
            if store.analytics != analytics:
                folder.save(store, "analytics")
            for file in expired:
                _delete(file)
    deleted = [file.name for file in expired]
    return pruned.as_json() | {"historyFilesDeleted": deleted, "warnings": store.warnings}


def restore_in_folder(folder: Folder, id: str, *, now: datetime) -> tuple[Item, bool]:
    """The entry, and whether it was archived."""
    with folder.editing() as store:
        item = find(store, id)
        if was_archived := item.is_archived:
            restore(store, item)
            record_change(store, [item], now=now)
            folder.save(store, f"{item.kind}s_file", "analytics")
    return item, was_archived


def _export_in(place: Path) -> ExportFacts:
    # The time written inside counts, since a checkout gives every file a new one.
    configs = [read(place / name) for name, read in CONFIGS.items()]
    dated = [(time, each) for each in configs if (time := _time(each.get("exportedAt")))]
    exported_at, config = max(dated, key=lambda pair: pair[0], default=(None, {}))
    patterns = config.get("additionalPatterns")
    glossary = read_glossary(place / GLOSSARY) if (place / GLOSSARY).exists() else None
    return ExportFacts(
        exported_at or (glossary.exported_at if glossary else None),
        len(patterns) if isinstance(patterns, list) else 0,
        len(glossary.phrases) if glossary else 0,
    )


def _time(value: object) -> datetime | None:
    # ARTK leaves the time unquoted, so YAML has parsed it already.
    return read_time(value.isoformat() if isinstance(value, datetime) else value)


def _history_past(root: Path, days: int, now: datetime) -> Iterator[Path]:
    today = now.astimezone().date()  # The files are named by local date.
    for file in sorted((root / "history").glob("????-??-??.jsonl")):
        with suppress(ValueError):
            if (today - date.fromisoformat(file.stem)).days > days:
                yield file


def _delete(file: Path) -> None:
    try:
        file.unlink(missing_ok=True)
    except OSError as error:
        raise LLKBError(f"Cannot delete {file}: {error.strerror}.") from error

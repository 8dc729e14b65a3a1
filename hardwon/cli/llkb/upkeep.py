"""The commands that start a store and keep it in order."""

import math
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click

from hardwon.cli.llkb import upkeep_reports as reports
from hardwon.cli.llkb.common import read_store, root_option, server_client, server_option
from hardwon.cli.output import json_option, show, show_json, tell
from llkb.store.folder import Folder
from llkb.upkeep import files
from llkb.upkeep.analytics import analytics_of
from llkb.upkeep.health import health_of
from llkb.upkeep.pruning import Options, find
from llkb.upkeep.starting import start_store

DAYS = click.IntRange(min=0)


@click.command()
@click.option("--force", is_flag=True, help="Accepted as in ARTK. No file is ever overwritten.")
@root_option
@json_option
def init(folder: Folder, force: bool, as_json: bool) -> None:
    """Create a store, or add the files that one lacks."""
    created = start_store(folder.root, now=datetime.now(UTC))
    if as_json:
        show_json({"root": str(folder.root), "created": created})
    elif created:
        show(f"Created in {folder.root}: {', '.join(created)}")
    else:
        show(f"{folder.root} is already a complete store. Nothing was changed.")


@click.command()
@root_option
@server_option
@json_option
def stats(folder: Folder, server: bool, as_json: bool) -> None:
    """Count lessons and components, and list the most useful."""
    store = read_store(folder, server)
    analytics = analytics_of(store, now=datetime.now(UTC))
    for warning in store.warnings:
        tell(f"Warning: {warning}")
    (show_json if as_json else reports.show_stats)(analytics)


@click.command()
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where the export was written.  [default: here, ./artk-e2e, or beside .artk]",
)
@root_option
@server_option
@json_option
def health(folder: Folder, output: Path | None, server: bool, as_json: bool) -> None:
    """Report what needs review, and how old the export is."""
    now = datetime.now(UTC)
    places = [output] if output else [Path(), Path("artk-e2e"), folder.root / "../.."]
    if server:
        unread: list[str] = []
        export = files.latest_export(places, unread)
        report = health_of(read_store(folder, server), now=now, export=export)
        report.warnings.extend(unread)
    else:
        report = files.folder_health(folder, places, now=now)
    (show_json if as_json else reports.show_health)(report.as_json())


@click.command()
@click.option(
    "--history-retention-days",
    type=DAYS,
    help="Delete older history.  [default: history.retentionDays in config.yml, or 365]",
)
@click.option("--archive-inactive-lessons", is_flag=True, help="Those with no recent success.")
@click.option("--archive-inactive-components", is_flag=True, help="Those with no recent use.")
@click.option("--inactive-days", type=DAYS, default=Options.inactive_days, show_default=True)
@click.option("--archive-low-confidence", is_flag=True, help="Lessons under --min-confidence.")
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=Options.min_confidence,
    show_default=True,
)
@click.option("--archive-unused-components", is_flag=True, help="Those that health calls unused.")
@click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")
@root_option
@server_option
@json_option
def prune(folder: Folder, server: bool, as_json: bool, **chosen: Any) -> None:
    """Delete old history, archive on request, and regenerate analytics."""
    options = Options(**chosen)
    if math.isnan(options.min_confidence):
        raise click.BadParameter("nan is not a number.", param_hint="--min-confidence")
    if server:
        result = server_client().post("llkb/prune/", **asdict(options))
    else:
        result = files.prune_folder(folder, options, now=datetime.now(UTC))
    for warning in result.get("warnings", []):
        tell(f"Warning: {warning}")
    (show_json if as_json else reports.show_pruned)(result)


@click.command()
@click.argument("id")
@root_option
@server_option
@json_option
def restore(id: str, folder: Folder, server: bool, as_json: bool) -> None:
    """Bring back an archived lesson or component."""
    if server:
        item = find(read_store(folder, server), id)
        if restored := item.is_archived:
            server_client().post(f"llkb/{item.kind}s/{quote(item.id, safe='')}/restore/")
    else:
        item, restored = files.restore_in_folder(folder, id, now=datetime.now(UTC))
    if as_json:
        show_json({"kind": item.kind, "id": item.id, "restored": restored})
    else:
        show(f"Restored {item.kind} {item.id}." if restored else f"{item.id} is not archived.")

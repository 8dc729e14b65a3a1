"""How health, stats and prune read in a terminal."""

from core.text import counted
from hardwon.cli.basics import Json
from hardwon.cli.output import show
from llkb.upkeep.attention import LOW_CONFIDENCE, UNUSED_DAYS

MOST_IDS = 10


def show_health(health: Json) -> None:
    lessons, components, export = health["lessons"], health["components"], health["export"]
    show(f"LLKB Health Check\n=================\nStatus: {health['status'].upper()}")
    _section(
        "Lessons",
        f"Active: {lessons['active']}",
        f"Archived: {lessons['archived']}",
        f"Low confidence (< {LOW_CONFIDENCE}): {_flagged(lessons['lowConfidence'])}",
        f"Declining: {_flagged(lessons['declining'])}",
    )
    _section(
        "Components",
        f"Active: {components['active']}",
        f"Archived: {components['archived']}",
        f"Unused ({UNUSED_DAYS}+ days): {_flagged(components['unused'], 'CONSIDER ARCHIVING')}",
    )
    if export["exists"]:
        _section(
            "AutoGen Integration",
            "Export file exists: YES",
            f"Export age: {counted(export['ageDays'], 'day')}",
            f"Patterns exported: {export['patternsExported']}",
            f"Glossary entries: {export['glossaryEntries']}",
        )
    else:
        _section("AutoGen Integration", "Export file exists: NO")
    _section("Warnings", *health["warnings"])
    if health["recommendations"]:
        show("\nRecommendations:")
    for number, advice in enumerate(health["recommendations"], start=1):
        show(f"  {number}. {advice}")


def show_stats(analytics: Json) -> None:
    lessons, components = analytics["lessonStats"], analytics["componentStats"]
    top = analytics["topPerformers"]
    show(f"LLKB Statistics\n===============\nVersion: {analytics['lastUpdated']}")
    _section(
        "Lessons",
        _totals(analytics["overview"], "Lessons"),
        f"Average confidence: {lessons['avgConfidence']}",
        f"Average success rate: {lessons['avgSuccessRate']}",
        f"By category: {_tally(lessons['byCategory'])}",
    )
    _section(
        "Components",
        _totals(analytics["overview"], "Components"),
        f"Reuses: {components['totalReuses']} ({components['avgReusesPerComponent']} each)",
        f"By category: {_tally(components['byCategory'])}",
        f"By scope: {_tally(components['byScope'])}",
    )
    _section("Top lessons", *("{id} {title} ({score})".format(**it) for it in top["lessons"]))
    _section("Top components", *("{id} {name} ({uses})".format(**it) for it in top["components"]))


def show_pruned(result: Json) -> None:
    archived, deleted = (
        ("Would archive", "Would delete") if result["dryRun"] else ("Archived", "Deleted")
    )
    for entry in result["archived"]:
        show(f"{archived} {entry['kind']} {entry['id']}: {entry['reason']}.")
    if "historyFilesDeleted" in result:
        history = counted(len(result["historyFilesDeleted"]), "history file")
    else:
        history = "history"
    show(f"{deleted} {history} older than {counted(result['historyRetentionDays'], 'day')}.")
    if not result["dryRun"]:
        show("Analytics are up to date.")
        if result["archived"]:
            show("Undo an archiving with `hardwon llkb restore ID`.")


def _section(title: str, *lines: str) -> None:
    if lines:
        show("\n".join([f"\n{title}:", *(f"  - {line}" for line in lines)]))


def _flagged(ids: list[str], flag: str = "REVIEW NEEDED") -> str:
    named = ", ".join(ids[:MOST_IDS]) + (", ..." if len(ids) > MOST_IDS else "")
    return f"{len(ids)} [{flag}] {named}" if ids else "0"


def _totals(overview: Json, of: str) -> str:
    total, active, archived = (overview[each + of] for each in ("total", "active", "archived"))
    return f"Total: {total} ({active} active, {archived} archived)"


def _tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.items() if count) or "none"

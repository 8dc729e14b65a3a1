"""The confirmation at a terminal: one question, and a second only to adjust the routing."""

import click

from hardwon.cli.basics import Json, printable
from hardwon.cli.output import show

CANCEL = "Cancel (no files written)"
ROUTINGS = {
    "MEMORY_ONLY": "a recurring pattern; no solution doc",
    "DOC_ONLY": "a one-time solution; only the doc",
    "BOTH": "the doc and a memory section",
    "AMEND_EXISTING": "add to the doc that already covers this",
}


def confirm(proposal: Json, chosen: Json) -> Json | None:
    """The fields to approve with, starting from those already `chosen`; None to cancel."""
    if _would_delete_plans(proposal) and "delete_plans" not in chosen:
        answers = [chosen, {**chosen, "delete_plans": False}, None]
        return answers[_choose(["Write, and delete the plans", "Write, but keep them", CANCEL])]
    if "routing" not in proposal:
        return chosen if _choose(["Write", CANCEL]) == 0 else None

    chosen = {**chosen, **_supply_missing_name(proposal, chosen)}
    current: str = chosen.get("routing") or proposal["routing"]
    match _choose([f"Write {current}", "Adjust routing", CANCEL]):
        case 0:
            return chosen
        case 1 if routing := _adjust(current, proposal["routings"]):
            return {**chosen, "routing": routing}
        case _:
            return None


def _would_delete_plans(proposal: Json) -> bool:
    deletes = any(change["action"] == "delete" for change in proposal["changes"])
    return deletes and proposal.get("mode") == "phase"


def _adjust(current: str, routings: list[str]) -> str | None:
    show(f"\nCurrent routing: {current}\nSelect new routing:")
    options = [f"{each}: {ROUTINGS[each]}{' (current)' * (each == current)}" for each in routings]
    return [*routings, None][_choose([*options, CANCEL])]


def _supply_missing_name(proposal: Json, chosen: Json) -> Json:
    categories = click.Choice([printable(category) for category in proposal["categories"]])
    questions = {"category": categories, "slug": click.STRING}
    return {
        name: click.prompt(f"The classifier gave no {name}. Enter one", type=answer, err=True)
        for name, answer in questions.items()
        if not proposal[name] and name not in chosen
    }


def _choose(options: list[str]) -> int:
    show()
    for number, option in enumerate(options, start=1):
        show(f"  {number}. {option}")
    # No default: a stray Enter must neither write nor cancel.
    return int(click.prompt("Choose", type=click.IntRange(1, len(options)), err=True)) - 1

from itertools import islice

import click

from core.text import counted
from hardwon.cli.basics import Json
from hardwon.cli.client import Client
from hardwon.cli.connection import current_connection
from hardwon.cli.output import json_option, show, show_json, tell


@click.command()
@click.option("--role", help="Only those learned by this role, or adapted for it.")
@click.option("--query", help="Words of the title, error or cause; or a learning's name.")
@click.option("--limit", type=click.IntRange(1, 1_000_000), default=20, show_default=True)
@json_option
def learnings(role: str | None, query: str | None, limit: int, as_json: bool) -> None:
    """List what the team has learned from its errors, last seen first."""
    client = Client(current_connection())
    # One more than is shown tells whether the list goes on.
    listed = client.get_all("learnings/", role=role, q=query, limit=limit + 1)
    found = list(islice(listed, limit + 1))
    if as_json:
        show_json({"results": found[:limit]})
    else:
        for learning in found[:limit]:
            _show_learning(client, learning)
    if len(found) > limit:
        tell("There are more. Raise --limit, or narrow the list with --role or --query.")
    elif not found and not as_json:
        tell("Nothing matches." if role or query else "No learnings yet. Try `hardwon error`.")


def _show_learning(client: Client, learning: Json) -> None:
    facts = [
        learning["name"],
        learning["role"],
        f"{counted(learning['occurrences'], 'error')}, {counted(learning['repeats'], 'repeat')}",
        "expected" if learning["is_expected"] else "",
    ]
    show(learning["title"], bold=True)
    show(f"  {' · '.join(filter(None, facts))}")
    for advice in learning["prevention"]:
        show(f"  - {advice}")
    show(f"  {client.link(learning['url'])}\n", dim=True)

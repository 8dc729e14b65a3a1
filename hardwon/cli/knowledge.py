from urllib.parse import quote

import click

from hardwon.cli.client import Client
from hardwon.cli.connection import current_connection
from hardwon.cli.consolidate import consolidate
from hardwon.cli.output import json_option, show, show_json, tell
from hardwon.cli.proposals import summary


@click.group()
def knowledge() -> None:
    """Load, list and rename the knowledge files, and clean up after a milestone."""


@knowledge.command()
@click.argument("text", nargs=-1)
@click.option("--phase", help="A phase's number, name or folder.")
@click.option("--subsystem", help="A subsystem's name.")
@json_option
def load(text: tuple[str, ...], phase: str | None, subsystem: str | None, as_json: bool) -> None:
    """Print the one to three files that matter for the work, or nothing if none does."""
    q = " ".join(text)
    # An empty variable in a script must not pour every file into an agent's context.
    if not f"{q}{phase or ''}{subsystem or ''}".strip():
        raise click.UsageError("Say what the work is: TEXT, --phase or --subsystem.")
    found = Client(current_connection()).get("knowledge/", q=q, phase=phase, subsystem=subsystem)
    if as_json:
        show_json(found)
        return
    for file in found["results"]:
        show(f"<!-- {file['path']} -->\n{file['content'].rstrip()}\n")


@knowledge.command("list")
@json_option
def list_files(as_json: bool) -> None:
    """List the subsystems, each with its summary."""
    found = Client(current_connection()).get("knowledge/")
    if as_json:
        show_json(found)
        return
    width = max((len(file["subsystem"]) for file in found["results"]), default=0)
    for file in found["results"]:
        show(f"{file['subsystem']:<{width}}  {file['summary']}".rstrip())
    if not found["results"]:
        tell("No knowledge files yet. Propose some with `hardwon consolidate PHASE`.")


@knowledge.command()
@click.argument("old")
@click.argument("new")
@json_option
def rename(old: str, new: str, as_json: bool) -> None:
    """Propose a new name for a subsystem: its file, vocabulary and cross-references."""
    if "/" in old or not old.strip(". "):
        raise click.UsageError("OLD is a subsystem's name. `hardwon knowledge list` has them.")
    client = Client(current_connection())
    proposal = client.post(f"knowledge/{quote(old)}/rename/", name=new)
    if as_json:
        show_json(proposal)
        return
    show(f"{summary(proposal)}\n")
    show(f"Nothing is written until it is approved: {client.link(proposal['url'])}")
    show(f"Or in this terminal: hardwon review {proposal['id']}")


@knowledge.command()
@click.argument("milestone", required=False)
@json_option
@click.pass_context
def cleanup(context: click.Context, milestone: str | None, as_json: bool) -> None:
    """Propose deleting the raw artifacts. Refuses while a phase is not consolidated."""
    context.invoke(consolidate, phase=milestone, mode="milestone", every=False, as_json=as_json)

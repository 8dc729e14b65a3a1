import click

from hardwon.cli.client import Client
from hardwon.cli.connection import current_connection
from hardwon.cli.jobs import finished_job
from hardwon.cli.output import Failure, Json, json_option, show, show_json, tell


@click.command()
@click.argument("phase", required=False)
@click.option(
    "--mode",
    type=click.Choice(["phase", "uat", "milestone"], case_sensitive=False),
    default="phase",
    help="uat adds fixed, severe findings as pitfalls; milestone deletes the raw artifacts.",
)
@click.option("--all", "every", is_flag=True, help="Catch up on every phase, archived ones too.")
@json_option
def consolidate(phase: str | None, mode: str, every: bool, as_json: bool) -> None:
    """Propose a phase's planning artifacts as knowledge files, one for each subsystem.

    PHASE is a number or a folder name. In milestone mode it is optional, and may name a milestone.
    """
    if phase and every:
        raise click.UsageError("Give PHASE or --all, not both.")
    if not phase and not every and mode != "milestone":
        raise click.UsageError("Give a PHASE, such as 3 or 03-auth, or --all.")
    client = Client(current_connection())
    job = client.post("consolidations/", phase="all" if every else phase or "", mode=mode)
    tell(f"Consolidating: {client.link(job['url'])}")
    job = finished_job(client, job["id"])

    if as_json:
        show_json(job)
    if job["status"] == "failed":
        raise Failure(job["reason"])
    if not as_json:
        _show_outcome(client, job)


def _show_outcome(client: Client, job: Json) -> None:
    if job["proposal"] is None:
        _warn(job["warnings"])
        show(f"Nothing proposed. {job['reason']}")
        return
    proposal = client.get(f"proposals/{job['proposal']}/")
    show(f"\n{proposal['report']}\n")
    _warn(proposal["warnings"])
    show(f"Nothing is written until it is approved: {client.link(proposal['url'])}")
    show(f"Or in this terminal: hardwon review {proposal['id']}")


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        tell(f"Warning: {warning}")

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

import click

from core.limits import MAX_TRANSCRIPT_BYTES, MB
from hardwon.cli.basics import Failure, Json
from hardwon.cli.claude_code import newest_conversation, projects_folder
from hardwon.cli.client import Client
from hardwon.cli.connection import current_connection
from hardwon.cli.jobs import report_job
from hardwon.cli.output import json_option, show, tell
from hardwon.cli.proposals import summary


@click.command()
@click.argument("hint", nargs=-1)
@click.option("--transcript", type=click.File("rb"), help="The conversation; - is stdin.")
@click.option("--draft", type=click.File("rb"), help="A doc's fields as JSON, from a coding agent.")
@json_option
def compound(
    hint: tuple[str, ...], transcript: BinaryIO | None, draft: BinaryIO | None, as_json: bool
) -> None:
    """Capture a solved problem and propose it for review.

    HINT names the problem. With no file, takes this folder's newest Claude Code conversation.
    """
    if transcript and draft:
        raise click.UsageError("Give --transcript or --draft, not both.")
    client = Client(current_connection())
    fields = {"hint": " ".join(hint)} if hint else {}
    if draft:
        job = client.post("captures/", draft=_parse(draft), **fields)
    else:
        upload = _named_bytes(transcript) if transcript else _newest_conversation()
        job = client.upload("captures/", {"transcript": upload}, **fields)
    tell(f"Capturing: {client.link(job['url'])}")
    report_job(client, job["id"], as_json=as_json, show_proposal=_show_proposal)


def _show_proposal(proposal: Json) -> None:
    show(f"\n{summary(proposal)}\n")


def _newest_conversation() -> tuple[str, bytes]:
    path = newest_conversation(Path.cwd())
    if path is None:
        raise Failure(
            f"Found no Claude Code conversation for this folder in {projects_folder()}. "
            "Name a file with --transcript."
        )
    changed = datetime.fromtimestamp(path.stat().st_mtime, UTC).astimezone()
    tell(f"Sending this folder's newest conversation ({changed:%Y-%m-%d %H:%M}): {path}")
    with path.open("rb") as file:
        return _named_bytes(file)


def _named_bytes(file: BinaryIO) -> tuple[str, bytes]:
    return Path(getattr(file, "name", "stdin")).name.strip("<>"), _read(file)


def _parse(draft: BinaryIO) -> object:
    try:
        return json.loads(_read(draft))
    except (ValueError, RecursionError) as error:
        raise Failure(f"The draft is not valid JSON: {error}") from None


def _read(file: BinaryIO) -> bytes:
    # Read whole, as a conversation in progress would outgrow the length declared for it.
    content = file.read(MAX_TRANSCRIPT_BYTES + 1)
    if len(content) > MAX_TRANSCRIPT_BYTES:
        raise Failure(f"The file is larger than the limit of {MAX_TRANSCRIPT_BYTES // MB} MB.")
    return content

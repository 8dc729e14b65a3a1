import sys
from pathlib import Path

import click

from hardwon.cli.client import Client
from hardwon.cli.connection import (
    PROJECT_FILE,
    Connection,
    committed_settings,
    save,
    saved_tokens,
    server_url,
    tokens_file,
)
from hardwon.cli.output import Failure, json_option, printable, show, show_json
from hardwon.cli.repository import checkout_root

DEFAULT_URL = "http://127.0.0.1:8000"


@click.command()
@click.option("--url", envvar="HARDWON_URL", show_envvar=True, help="The server's address.")
@click.option("--project", envvar="HARDWON_PROJECT", show_envvar=True, help="The project's slug.")
@click.option("--token", envvar="HARDWON_TOKEN", show_envvar=True, help="A token of that project.")
@json_option
def init(url: str | None, project: str | None, token: str | None, as_json: bool) -> None:
    """Connect this repository to a server and project.

    Asks for whatever is not given. The token is kept outside the repository.
    """
    committed = committed_settings(Path.cwd())
    url = server_url(url or _ask("url", "Server", committed.get("url", DEFAULT_URL)))
    project = project or _ask("project", "Project", committed.get("project"))
    connection = Connection(url, project, (token or _ask_token(url, project)).strip())
    found = Client(connection).get("")

    path = (checkout_root(Path.cwd()) or Path.cwd()) / PROJECT_FILE
    try:
        save(connection, path)
    except OSError as error:
        raise Failure(f"Cannot save the connection: {error}") from None
    if as_json:
        show_json({**found, "server": url, "file": str(path), "tokens_file": str(tokens_file())})
    else:
        show(f"Connected to {found['name']} at {url} with {found['access']} access.")
        show(f"Commit {path}. Your token is in {tokens_file()}.")


def _ask(option: str, question: str, default: str | None) -> str:
    if sys.stdin.isatty():
        return str(click.prompt(question, default=default and printable(default), err=True)).strip()
    if not default:
        raise click.UsageError(f"Give --{option} or set HARDWON_{option.upper()}.")
    return default


def _ask_token(url: str, project: str) -> str:
    saved = saved_tokens(url).get(project)
    if not sys.stdin.isatty():
        return _ask("token", "Token", saved)
    question = (
        "Token (Enter keeps the saved one)" if saved else "Token, from the project's settings"
    )
    return str(click.prompt(question, saved, hide_input=True, show_default=False, err=True))

import click

from hardwon.cli.client import Client
from hardwon.cli.connection import current_connection


@click.command()
def mcp() -> None:
    """Serve the project's tools to a coding agent, by MCP over stdin and stdout."""
    # Imported here: `hardwon --help` loads every command, and the SDK takes a second.
    from hardwon.mcp.server import build_server

    # Looked up at each call, so a missing connection is an error that the agent can read,
    # and `hardwon init` mends it with no restart.
    build_server(lambda _: Client(current_connection())).run("stdio")

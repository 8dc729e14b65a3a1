"""The `hardwon` command. Agent hooks run it on every prompt, so it loads only what is asked for."""

from importlib import import_module

import click

# Each is the name of a module in this package, and of the command in it.
COMMANDS = [
    "init",
    "compound",
    "consolidate",
    "review",
    "search",
    "knowledge",
    "error",
    "learnings",
    "stats",
    "memory",
    "serve",
    "manage",
]


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"hardwon.cli.{cmd_name}"), cmd_name)
        return command


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="hardwon")
def main() -> None:
    """One reviewed memory for a software team, so that no problem is solved twice."""

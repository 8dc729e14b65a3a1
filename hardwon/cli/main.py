"""The `hardwon` command. It loads only what is asked for."""

import click

from hardwon.cli.lazy import LazyGroup

# Each is the name of a module in this package, and of the command in it.
COMMANDS = [
    "init",
    "compound",
    "consolidate",
    "review",
    "search",
    "recall",
    "knowledge",
    "error",
    "learnings",
    "stats",
    "sync",
    "mcp",
    "memory",
    "llkb",
    "hook",
    "doctor",
    "serve",
    "manage",
]


@click.group(
    cls=LazyGroup,
    modules={name: f"hardwon.cli.{name}" for name in COMMANDS},
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="hardwon")
def main() -> None:
    """One reviewed memory for a software team, so that no problem is solved twice."""

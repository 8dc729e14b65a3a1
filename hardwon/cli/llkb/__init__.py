from typing import Any

import click

from hardwon.cli.basics import printable
from hardwon.cli.lazy import LazyGroup
from llkb.errors import LLKBError

MODULES = {
    "init": "upkeep",
    "export": "exporting",
    "learn": "learning",
    "health": "upkeep",
    "stats": "upkeep",
    "prune": "upkeep",
    "restore": "upkeep",
    "resolve": "resolving",
    "check-updates": "updating",
    "update-test": "updating",
    "update-tests": "updating",
    "push": "sharing",
    "pull": "sharing",
}


class Commands(LazyGroup):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except LLKBError as error:
            raise click.ClickException(printable(str(error))) from error


@click.group(cls=Commands, modules={name: f"{__name__}.{each}" for name, each in MODULES.items()})
def llkb() -> None:
    """Lessons and components for generated Playwright tests."""

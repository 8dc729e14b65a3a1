"""All that the client prints. Results go to stdout and messages to stderr."""

import json
import re
from typing import Any

import click

Json = dict[str, Any]

# Control characters drive a terminal, and direction overrides make text read as it is not.
UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


class Failure(click.ClickException):
    """Ends the command with this message and status 1."""

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))


def printable(text: str) -> str:
    """Spells out what would act on a terminal, so that a reviewer sees that it is there."""
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def show(text: str = "", **style: Any) -> None:
    click.echo(click.style(printable(text), **style) if style else printable(text))


def show_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def tell(message: str) -> None:
    click.echo(printable(message), err=True)

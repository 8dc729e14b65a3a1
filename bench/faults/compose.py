"""docker-compose.yml, as Compose would read it with the given `.env`."""

import re
import shlex
from pathlib import Path
from typing import Any, NamedTuple

import yaml

FILE = Path(__file__).parents[2] / "docker-compose.yml"
INNERMOST_VARIABLE = re.compile(r"\$\{(\w+):([-?])([^${}]*)\}")


class Definition(NamedTuple):
    command: list[str]
    health_check: list[str]
    environment: dict[str, str]


def read_services(variables: dict[str, str]) -> dict[str, Definition]:
    services = _interpolated(yaml.safe_load(FILE.read_text())["services"], variables)
    return {name: _definition(service, variables) for name, service in services.items()}


def _definition(service: dict[str, Any], variables: dict[str, str]) -> Definition:
    command = service.get("command", [])
    return Definition(
        command=shlex.split(command) if isinstance(command, str) else command,
        health_check=service["healthcheck"].get("test", [])[1:],
        environment=(variables if "env_file" in service else {}) | service.get("environment", {}),
    )


def _interpolated(node: Any, variables: dict[str, str]) -> Any:
    def value(match: re.Match[str]) -> str:
        name, operator, rest = match.groups()
        if operator == "?" and not variables.get(name):
            raise LookupError(rest)
        return variables.get(name) or rest

    match node:
        case dict():
            return {key: _interpolated(each, variables) for key, each in node.items()}
        case list():
            return [_interpolated(each, variables) for each in node]
        case str() if INNERMOST_VARIABLE.search(node):
            return _interpolated(INNERMOST_VARIABLE.sub(value, node), variables)
    return node

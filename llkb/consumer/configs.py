"""AutoGen's configs, merged as a consumer of the export sees them."""

from collections.abc import Iterable
from pathlib import Path

from llkb.errors import LLKBError
from llkb.store.disk import read_json, read_yaml
from llkb.store.shapes import Json

LEVELS = ("minimal", "enhance", "aggressive")
DEFAULTS: Json = {
    "version": 1,
    "selectorPolicy": {
        "priority": ["role", "label", "placeholder", "text", "testid", "css"],
        "forbiddenPatterns": [],
    },
    "llkb": {"enabled": True, "level": "enhance"},
}
DEEPEST_GROUP = 3  # As in validation.eslintRules. It also ends a YAML alias that holds itself.


def read_config(file: Path) -> Json:
    if not file.exists():
        raise LLKBError(f"There is no config at {file}.")
    config = read_json(file) if file.suffix.lower() == ".json" else read_yaml(file)
    try:
        merge_configs([config])
    except LLKBError as error:
        raise LLKBError(f"{file}: {error}") from error
    return config


def merge_configs(configs: Iterable[Json]) -> Json:
    """A later value wins, key by key within a group. Forbidden patterns add up."""
    merged = DEFAULTS
    for config in configs:
        earlier = merged["selectorPolicy"]["forbiddenPatterns"]
        merged = _overlay(merged, config, DEEPEST_GROUP)
        _check(merged)
        policy = merged["selectorPolicy"]
        forbidden = [*dict.fromkeys([*earlier, *policy["forbiddenPatterns"]])]
        merged["selectorPolicy"] = policy | {"forbiddenPatterns": forbidden}
    return merged


def _overlay(base: Json, later: Json, depth: int) -> Json:
    merged = dict(base)
    for key, value in later.items():
        if depth and isinstance(value, dict) and isinstance(base.get(key), dict):
            merged[key] = _overlay(base[key], value, depth - 1)
        elif value is not None:
            merged[key] = value
    return merged


def _check(config: Json) -> None:
    if config["version"] != 1:
        raise LLKBError("`version` must be 1.")
    for group in ("selectorPolicy", "llkb"):
        if not isinstance(config[group], dict):
            raise LLKBError(f"`{group}` must be a group of keys.")
    for key in ("priority", "forbiddenPatterns"):
        if not _is_list_of(str, config["selectorPolicy"][key]):
            raise LLKBError(f"`selectorPolicy.{key}` must be a list of strings.")
    for key in ("selectorOverrides", "modules"):
        if not _is_list_of(dict, config.get(key, [])):
            raise LLKBError(f"`{key}` must be a list of entries.")
    if config["llkb"]["level"] not in LEVELS:
        raise LLKBError(f"`llkb.level` must be one of {', '.join(LEVELS)}.")


def _is_list_of(kind: type, value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, kind) for each in value)

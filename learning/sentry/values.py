"""Reads an event's fields whatever their types. SDKs never resend, so a refusal loses the error."""

import json
from typing import Any

from learning.sentry.envelopes import Json


def as_text(value: object) -> str:
    if value is None or isinstance(value, str):
        return (value or "").strip()
    try:
        return json.dumps(value, ensure_ascii=False)
    except RecursionError:
        return ""


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    """A lone value is a list of one."""
    if isinstance(value, list):
        return value
    return [] if value is None or value == "" else [value]


def objects_in(value: object) -> list[Json]:
    return [each for each in as_list(value) if each and isinstance(each, dict)]

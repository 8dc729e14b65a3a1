"""Sentry's framing: a line of headers, then items, each a line of headers and a payload."""

import json
from collections import Counter
from dataclasses import dataclass
from io import BytesIO
from typing import Any

from core.errors import TooLarge
from core.limits import MAX_BATCH_EVENTS
from core.nesting import TOO_MANY_VALUES, has_too_many_values

# SDKs send a handful. Unbounded, 20 MB of empty items would take many seconds to skip.
MAX_ITEMS = 10_000

Json = dict[str, Any]


class Malformed(Exception):
    """The body is no envelope, or no event. The message says where."""


@dataclass(frozen=True)
class Envelope:
    headers: Json
    events: list[Json]


def read_envelope(body: bytes) -> Envelope:
    """Keeps the items of type `event`. The others are skipped unread."""
    _check_size(body)
    stream, payloads = BytesIO(body), []
    headers = _json_object(stream.readline(), "The envelope's first line")
    lines: Counter[bool] = Counter()
    for line in stream:
        # Counted apart: an item with a length leaves its line end behind.
        lines[line.isspace()] += 1
        if max(lines.values()) > MAX_ITEMS:
            raise TooLarge(f"An envelope holds at most {MAX_ITEMS:,} items.")
        if line.isspace():
            continue
        item = _json_object(line, "An item's header")
        payload = _payload(stream, item.get("length"), at_most=len(body))
        if _type_of(item) == "event":
            payloads.append(payload)
    if len(payloads) > MAX_BATCH_EVENTS:
        raise TooLarge(f"An envelope holds at most {MAX_BATCH_EVENTS:,} events.")
    events = [_json_object(payload, "An event") for payload in payloads]
    if len(events) == 1 and not events[0].get("event_id"):
        events[0]["event_id"] = headers.get("event_id")
    return Envelope(headers, events)


def read_bare_event(body: bytes) -> Envelope:
    """What old SDKs post to `store/`."""
    _check_size(body)
    event = _json_object(body, "The event")
    return Envelope({}, [] if _type_of(event) == "transaction" else [event])


def _type_of(item: Json) -> str:
    name = item.get("type")
    return name.strip().lower() if isinstance(name, str) else ""


def _check_size(body: bytes) -> None:
    if has_too_many_values(body):
        raise TooLarge(f"The JSON {TOO_MANY_VALUES}.")


def _payload(stream: BytesIO, length: object, *, at_most: int) -> bytes:
    if length is None:
        return stream.readline()
    if not isinstance(length, int) or length < 0:
        raise Malformed("An item's length must be a number of bytes.")
    payload = stream.read(min(length, at_most))
    if len(payload) < length:
        raise Malformed("An item is shorter than its length says.")
    return payload


def _json_object(content: bytes, name: str) -> Json:
    try:
        value = json.loads(content.decode("utf-8-sig", "replace"), strict=False)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise Malformed(f"{name} must be a JSON object.")
    return value

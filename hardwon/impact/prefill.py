"""The start of a capture, from what is known of an error that has no doc."""

import re
from typing import TypedDict

from django.template.defaultfilters import pluralize
from django.utils import timezone

from core.limits import MAX_HINT_LENGTH
from learning.learnings.models import Learning

MAX_QUOTED_LENGTH = 4_000


class Prefill(TypedDict):
    text: str
    hint: str


def capture_prefill(learning: Learning) -> Prefill:
    """Only what was seen: the learning's own diagnosis is a guess, and would pass for a cause."""
    latest = learning.events.order_by("-occurred_at").first()
    times = f"{learning.occurrences:,} time{pluralize(learning.occurrences)}"
    first, last = map(timezone.localdate, (learning.learned_at, learning.last_seen_at))
    period = f"on {first}" if first == last else f"from {first} to {last}"
    paragraphs = [
        f"This error was reported {times}, {period}:",
        _fenced(latest.message if latest else learning.error_line),
        f"Last seen in: {latest.context}" if latest and latest.context else "",
        "Root cause: ",
        "Fix: ",
    ]
    hint = " ".join((learning.error_line or learning.title).split())
    return {"text": "\n\n".join(filter(None, paragraphs)), "hint": hint[:MAX_HINT_LENGTH]}


def _fenced(message: str) -> str:
    if len(message) > MAX_QUOTED_LENGTH:  # Some tools put the error first, and some last.
        half = MAX_QUOTED_LENGTH // 2
        message = f"{message[:half]}\n…\n{message[-half:]}"
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", message))])
    return f"{fence}\n{message}\n{fence}"

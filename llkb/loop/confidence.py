"""How far a lesson can be trusted, and how each outcome moves that."""

import math
from datetime import datetime, timedelta
from statistics import fmean

from llkb.store.shapes import Lesson

PROVEN_AFTER_OCCURRENCES = 10
REVIEW_BOOST = 1.2
DECLINE_WINDOW = 30
DECLINE_SHARE = 0.8
# From here on, rounding to two places would outweigh the outcome itself.
FINE_RATES_FROM = 50


def rounded(number: float, places: int = 2) -> float:
    """Halves go up, as in JavaScript and unlike `round`."""
    scale = 10.0**places
    return math.floor(number * scale + 0.5) / scale


def confidence_of(lesson: Lesson, now: datetime) -> float:
    """What the metrics bear out today, whatever confidence is stored."""
    base = min(lesson.occurrences / PROVEN_AFTER_OCCURRENCES, 1)
    review = REVIEW_BOOST if lesson.is_reviewed else 1
    return rounded(min(base * _recency(lesson, now) * math.sqrt(lesson.success_rate) * review, 1))


def next_success_rate(rate: float, count: int, *, success: bool) -> float:
    """The rate after one more outcome, with as many places as it takes to show the move."""
    if rate == success:
        return rate
    exact = (rate * count + success) / (count + 1)
    for places in range(2 if count < FINE_RATES_FROM else 6, 16):
        shown = rounded(exact, places)
        if shown > rate if success else shown < rate:
            return shown
    return math.nextafter(rate, success)


def is_declining(lesson: Lesson) -> bool:
    values = [value for _, value in lesson.confidence_history[-DECLINE_WINDOW:]]
    # Rounded, so that a confidence exactly on the bar is not put under it by float error.
    return len(values) >= 2 and lesson.confidence < round(DECLINE_SHARE * fmean(values), 9)


def _recency(lesson: Lesson, now: datetime) -> float:
    if succeeded := lesson.last_success_at:
        return max(1 - 0.3 * (abs(now - succeeded) / timedelta(days=90)), 0.7)
    return max(1 - 0.5 * (abs(now - (lesson.created_at or now)) / timedelta(days=30)), 0.5)

"""Patterns gain confidence as they recur, and the surest get firmer prevention."""

FIRST_CONFIDENCE = 0.5
DOUBT_KEPT = 0.7  # By each recurrence.
STRENGTHEN_ABOVE = 0.9


def confidence(recurrences: int) -> float:
    return min(round(1 - (1 - FIRST_CONFIDENCE) * DOUBT_KEPT**recurrences, 2), 0.99)


def strengthened(prevention: list[str], *, category: str, recurrences: int) -> list[str]:
    if confidence(recurrences) <= STRENGTHEN_ABOVE:
        return prevention
    return ["This keeps coming back: add an automatic check.", *prevention]

"""Amounts are whole thousandths of a point, because SQLite sums decimals as floats."""

from decimal import Decimal

POINT = 1000


def points(thousandths: int) -> float:
    return thousandths / POINT


def thousandths(amount: Decimal) -> int:
    return round(amount * POINT)

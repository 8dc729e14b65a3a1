"""What each way of applying a lesson is worth."""

from typing import NamedTuple

from learning.actions.models import Application
from learning.scores.models import Score

Kind = Application.Kind

BASE = 500  # Thousandths.


class Bonus(NamedTuple):
    amount: int
    score: Score


# Heeding what the team knows is professionalism; a better result is quality.
BONUSES = {
    Kind.EXPLICIT_REFERENCE: Bonus(BASE, Score.P),
    Kind.PATTERN_APPLICATION: Bonus(BASE, Score.P),
    Kind.EXPERIENCE_REFERENCE: Bonus(BASE, Score.P),
    Kind.PATTERN_BREAKING: Bonus(round(BASE * 1.5), Score.P),
    Kind.PREVENTION: Bonus(round(BASE * 1.2), Score.Q),
    Kind.IMPROVEMENT: Bonus(round(BASE * 1.1), Score.Q),
    Kind.IMPLICIT: Bonus(BASE, Score.Q),
}

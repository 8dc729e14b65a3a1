"""What an error costs. Plain rules: the facts are looked up elsewhere."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from learning.errors.models import Reprieve, Verdict

REPEAT_FACTOR = 2
# SDK events of one learning that are closer than this are one run.
SDK_RUN_GAP = timedelta(hours=1)
# Clients' clocks differ, and requests overtake each other.
CLOCK_SLACK = timedelta(minutes=1)


@dataclass(frozen=True, kw_only=True)
class Circumstances:
    base: int  # For its severity; 0 if penalties are off.
    daily_cap: int
    is_first: bool = False
    is_in_cluster: bool = False
    is_expected: bool = False
    is_unscored: bool = False
    was_archived: bool = False
    predates_lesson: bool = False
    has_role: bool = True
    charges_that_day: int = 0


class Judgement(NamedTuple):
    verdict: Verdict
    penalty: int = 0
    reprieve: str = ""


def judge(case: Circumstances) -> Judgement:
    if case.is_first:
        return Judgement(Verdict.FORGIVEN)
    if case.is_in_cluster:
        return Judgement(Verdict.CLUSTERED)
    excuses = {
        Reprieve.EXPECTED: case.is_expected,
        Reprieve.UNSCORED: case.is_unscored,
        Reprieve.ARCHIVED: case.was_archived,
        Reprieve.EARLIER: case.predates_lesson,
        Reprieve.NO_ROLE: not case.has_role,
        Reprieve.DISABLED: not case.base,
        Reprieve.CAPPED: case.charges_that_day >= case.daily_cap,
    }
    for reprieve, applies in excuses.items():
        if applies:
            return Judgement(Verdict.PENALIZED, reprieve=reprieve)
    return Judgement(Verdict.PENALIZED, REPEAT_FACTOR * case.base)


def continues_spell(moment: datetime, *, started_at: datetime, ended_at: datetime) -> bool:
    # Events arrive out of order, so a spell grows at both ends.
    return started_at - SDK_RUN_GAP < moment < ended_at + SDK_RUN_GAP

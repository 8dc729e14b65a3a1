"""The order of the phases that Source cells name."""

import re
from functools import lru_cache
from typing import NamedTuple

_PHASE = re.compile(r"(?:(\S+) )?phase (\d{1,9}(?:\.\d{1,9})*)", re.I)
_NOTE = re.compile(r"debug|quick|adhoc|v?\d|(?:decisions|learnings)\.md", re.I)


class Moment(NamedTuple):
    milestone: tuple[int, ...]  # Empty for a phase that was live.
    phase: tuple[int, ...]


@lru_cache(maxsize=10_000)
def moment_of(source: str) -> Moment | None:
    moments = [Moment(*map(_numbers, each)) for each in _PHASE.findall(source)]
    return max(moments, default=None)


def is_before(source: str, other: str) -> bool:
    one, two = moment_of(source), moment_of(other)
    if not one or not two or (two.milestone and not one.milestone):
        return False
    return one < two if two.milestone else one.phase < two.phase


def is_same_phase(source: str, other: str) -> bool:
    """A phase gains its milestone's name when it is archived."""
    one, two = moment_of(source), moment_of(other)
    if not one or not two:
        return False
    return one.phase == two.phase and two.milestone in ((), one.milestone)


def names_an_artifact(source: str) -> bool:
    return bool(moment_of(source) or _NOTE.match(source))


def _numbers(text: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d{1,9}", text)))

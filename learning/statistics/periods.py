"""Spans of whole days in a project's time zone."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo

DEFAULT_DAYS = 30
MAX_DAYS = 3660
# Past these lengths, a chart would have more bars than a phone has room for.
LONGEST_DAILY = 60
LONGEST_WEEKLY = 730


@dataclass(frozen=True)
class Period:
    """Both ends are included."""

    since: date
    until: date

    @classmethod
    def ending(cls, until: date, *, days: int) -> "Period":
        return cls(until - timedelta(days - 1), until)

    @classmethod
    def week_before(cls, day: date) -> "Period":
        """The last Monday to Sunday that was over on this day."""
        return cls.ending(day - timedelta(day.isoweekday()), days=7)

    @property
    def days(self) -> int:
        return (self.until - self.since).days + 1

    @property
    def before(self) -> "Period":
        return Period.ending(self.since - timedelta(1), days=self.days)

    @property
    def bucket_days(self) -> int:
        if self.days <= LONGEST_DAILY:
            return 1
        return 7 if self.days <= LONGEST_WEEKLY else 28

    def start(self, zone: tzinfo) -> datetime:
        return datetime.combine(self.since, time.min, zone)

    def end(self, zone: tzinfo) -> datetime:
        """The first moment after it."""
        return datetime.combine(self.until + timedelta(1), time.min, zone)

    def buckets(self) -> list["Period"]:
        """Counted back from the end, so that a short last bucket never looks like a fall."""
        size = self.bucket_days
        ends = [self.until - timedelta(back) for back in range(0, self.days, size)]
        return [Period(max(self.since, end - timedelta(size - 1)), end) for end in reversed(ends)]

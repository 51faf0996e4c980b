"""A time is a whole period at some precision, counted in seconds from 1970.

The calendar is the proleptic Gregorian one with a year 0, as in XSD 1.1. Seconds are wall-clock seconds
in the index's time zone.
"""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, datetime
from enum import IntEnum

_MONTHS = "January February March April May June July August September October November December"
MONTH_NAMES = _MONTHS.split()
DAY = 86_400
_EPOCH = date(1970, 1, 1).toordinal()
_DAYS_IN_400_YEARS = 146_097


class Precision(IntEnum):
    """Coarsest first. The numbers are stored in indexes and never change."""

    CENTURY = 0
    DECADE = 1
    YEAR = 2
    QUARTER = 3
    MONTH = 4
    DAY = 5
    HOUR = 6
    MINUTE = 7
    SECOND = 8


MONTHS_IN = {
    Precision.CENTURY: 1200,
    Precision.DECADE: 120,
    Precision.YEAR: 12,
    Precision.QUARTER: 3,
    Precision.MONTH: 1,
}
SECONDS_IN = {Precision.DAY: DAY, Precision.HOUR: 3600, Precision.MINUTE: 60, Precision.SECOND: 1}


def _midnight(year: int, month: int, day: int) -> int:
    # The calendar repeats every 400 years, which brings any year within the reach of `datetime`.
    cycles, rest = divmod(year - 1, 400)
    return (date(rest + 1, month, day).toordinal() - _EPOCH + cycles * _DAYS_IN_400_YEARS) * DAY


def _month_start(months: int) -> int:
    return _midnight(months // 12, months % 12 + 1, 1)


@dataclass(frozen=True, slots=True, order=True)
class Time:
    """The period of one `precision` unit that begins at second `lo`. A century runs from year 00 to 99."""

    lo: int
    precision: Precision

    @classmethod
    def of(cls, year: int, month: int | None = None, day: int | None = None) -> Time:
        """A year, month or day. Raises ValueError for one that the calendar lacks."""
        if month is None:
            return cls(_midnight(year, 1, 1), Precision.YEAR)
        if day is None:
            return cls(_midnight(year, month, 1), Precision.MONTH)
        return cls(_midnight(year, month, day), Precision.DAY)

    @classmethod
    def today(cls) -> Time:
        now = datetime.now()
        return cls.of(now.year, now.month, now.day)

    @property
    def hi(self) -> int:
        """The first second after the period."""
        return self.shift(1, self.precision).lo

    @property
    def calendar(self) -> tuple[int, int, int]:
        """The year, month and day on which the period begins."""
        cycles, rest = divmod(self.lo // DAY + _EPOCH - 1, _DAYS_IN_400_YEARS)
        day = date.fromordinal(rest + 1)
        return day.year + 400 * cycles, day.month, day.day

    def coarsen(self, precision: Precision) -> Time:
        """The period at `precision` that holds this one, or this one if it is no finer."""
        if precision >= self.precision:
            return self
        if precision in SECONDS_IN:
            return Time(self.lo - self.lo % SECONDS_IN[precision], precision)
        year, month, _ = self.calendar
        months = year * 12 + month - 1
        return Time(_month_start(months - months % MONTHS_IN[precision]), precision)

    def shift(self, amount: int, unit: Precision) -> Time:
        """The period `amount` units later. A day that the new month lacks becomes its last day."""
        if unit in SECONDS_IN:
            moved = self.lo + amount * SECONDS_IN[unit]
        else:
            year, month, day = self.calendar
            months = year * 12 + month - 1 + amount * MONTHS_IN[unit]
            moved = min(_month_start(months) + (day - 1) * DAY, _month_start(months + 1) - DAY)
            moved += self.lo % DAY
        return Time(moved, Precision.SECOND).coarsen(self.precision)

    def __str__(self) -> str:
        """ISO 8601 at the time's own precision, with `19XX`, `198X` and `2024-Q3` for the others."""
        year, month, day = self.calendar
        digits = f"{year:05d}" if year < 0 else f"{year:04d}"
        match self.precision:
            case Precision.CENTURY:
                return f"{digits[:-2]}XX"
            case Precision.DECADE:
                return f"{digits[:-1]}X"
            case Precision.YEAR:
                return digits
            case Precision.QUARTER:
                return f"{digits}-Q{(month + 2) // 3}"
            case Precision.MONTH:
                return f"{digits}-{month:02d}"
        text = f"{digits}-{month:02d}-{day:02d}"
        clock = self.lo % DAY
        parts = (clock // 3600, clock // 60 % 60, clock % 60)[: self.precision - Precision.DAY]
        return f"{text}T{':'.join(f'{part:02d}' for part in parts)}" if parts else text

"""A group of facts as the sentence that is embedded."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from indices.time.value import MONTH_NAMES, Precision, Time

_YEARS_LISTED = 3


class Statement(NamedTuple):
    subject: str
    relation: str
    object: str
    when: str

    def forward(self) -> str:
        return f"{self.subject} {self.relation} {self.object} {self.when}".rstrip()

    def inverse(self) -> str:
        """The same facts, told from the object's side."""
        return f"{self.object} {self.relation} by {self.subject} {self.when}".rstrip()


def events_in_words(times: Sequence[Time]) -> str:
    """For times in order: the month that holds them all, or their years, or the years that they span."""
    first, last = times[0], times[-1]
    if first.precision >= Precision.MONTH and first.coarsen(Precision.MONTH) == last.coarsen(Precision.MONTH):
        year, month, _ = first.calendar
        return f"in {MONTH_NAMES[month - 1]} {year}"
    years = list(dict.fromkeys(map(_year, times)))
    return f"in {' '.join(years)}" if len(years) <= _YEARS_LISTED else stretch_in_words(first, last)


def stretch_in_words(start: Time | None, end: Time | None) -> str:
    if start is None:
        return f"until {_year(end)}" if end else ""
    return f"from {_year(start)} to {_year(end)}" if end else f"since {_year(start)}"


def _year(time: Time) -> str:
    return str(time.coarsen(Precision.YEAR))

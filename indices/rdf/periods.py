"""When one fact held."""

from typing import NamedTuple

from indices.facts.timing import Timing
from indices.time.value import Precision, Time

WIKIBASE_PRECISIONS = {8: Precision.DECADE, 9: Precision.YEAR, 10: Precision.MONTH, 11: Precision.DAY}
"""Wikibase's centuries begin in the year 01, so they and what is coarser are taken as unknown."""


class Period(NamedTuple):
    timing: Timing
    start: Time | None = None
    end: Time | None = None


UNDATED = Period(Timing.UNDATED)


def period_of(start: Time | None, end: Time | None, ongoing: bool) -> Period:
    if start and end:
        return Period(Timing.POINT if start == end else Timing.INTERVAL, start, end)
    if start:
        return Period(Timing.ONGOING if ongoing else Timing.UNKNOWN_END, start)
    return Period(
        Timing.UNKNOWN_START if end else Timing.UNKNOWN_START_ONGOING if ongoing else Timing.UNDATED,
        None,
        end,
    )

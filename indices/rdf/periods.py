"""When one fact held."""

from typing import NamedTuple

from indices.facts.timing import Timing
from indices.time.value import Time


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

"""The arithmetic of `Time`, on whole arrays of seconds and precisions."""

from __future__ import annotations

import numpy as np

from indices.time.value import DAY, MONTHS_IN, SECONDS_IN, Precision
from retriever.execution.arrays import Ints

MEAN_MONTH = 2_629_746
_YEAR_ZERO = 1970 * 12
_MONTHS = np.array([MONTHS_IN.get(unit, 1) for unit in Precision])
_SECONDS = np.array([SECONDS_IN.get(unit, 1) for unit in Precision])


def month(seconds: Ints) -> Ints:
    return seconds.astype("datetime64[s]").astype("datetime64[M]").astype(np.int64) + _YEAR_ZERO


def month_start(months: Ints) -> Ints:
    return (months - _YEAR_ZERO).astype("datetime64[M]").astype("datetime64[s]").astype(np.int64)


def floor(seconds: Ints, precision: Ints) -> Ints:
    """The first second of the period that holds each second."""
    months = month(seconds)
    by_calendar = month_start(months - months % _MONTHS[precision])
    return np.where(precision < Precision.DAY.value, by_calendar, seconds - seconds % _SECONDS[precision])


def ceiling(lo: Ints, precision: Ints) -> Ints:
    """The first second after each period."""
    by_calendar = month_start(month(lo) + _MONTHS[precision])
    return np.where(precision < Precision.DAY.value, by_calendar, lo + _SECONDS[precision])


def add_months(seconds: Ints, amount: Ints | int) -> Ints:
    """A day that the new month lacks becomes its last day."""
    months = month(seconds)
    clock = seconds % DAY
    same_day = month_start(months + amount) + (seconds - clock - month_start(months))
    return np.minimum(same_day, month_start(months + amount + 1) - DAY) + clock


def whole_months(start: Ints, end: Ints) -> Ints:
    """The most months that can be added to each start without passing its end."""
    months = month(end) - month(start)
    return months - (add_months(start, months) > end)

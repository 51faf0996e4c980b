"""How long facts lasted, and how far apart two times are."""

from __future__ import annotations

import numpy as np

from indices.facts.timing import Timing
from indices.time.value import MONTHS_IN, SECONDS_IN, Precision, Time
from retriever.execution import calendar
from retriever.execution.arrays import Ints, ranks, run_starts
from retriever.execution.rows import HAS_START, FactRows, timings
from retriever.execution.spans import Spans

_LASTING = timings(Timing.INTERVAL, Timing.ONGOING)


def stints(facts: FactRows) -> FactRows:
    """The facts that have a duration."""
    return facts[_LASTING.take(facts.timing)]


def lengths(lasting: FactRows, as_of: Time) -> Ints:
    """In seconds."""
    end = np.where(lasting.timing == Timing.ONGOING.value, as_of.lo, lasting.end)
    return np.maximum(end - lasting.start, 0)


def duration(facts: FactRows, unit: Precision, as_of: Time) -> float | None:
    lasting = stints(facts).distinct()
    if not len(lasting):
        return None
    _, starts, seconds = unbroken_runs(lasting, np.zeros(len(lasting), np.int64), as_of)
    return _whole_units(starts, seconds, unit)


def unbroken_runs(lasting: FactRows, keys: Ints, as_of: Time) -> tuple[Ints, Ints, Ints]:
    """Joins the stints of each key that overlap or touch. Gives each run's key, start and length, by key."""
    order = np.lexsort((lasting.start, keys))
    keys, starts = keys[order], lasting.start[order]
    ends = starts + lengths(lasting, as_of)[order]
    # Each key's times are moved past those of the key before, so that one pass serves all.
    offsets = run_starts(keys).cumsum() * 2 * len(keys)
    lo, hi = (offsets + rank for rank in ranks(starts, ends))
    firsts = np.flatnonzero(np.r_[True, lo[1:] > np.maximum.accumulate(hi)[:-1]])
    return keys[firsts], starts[firsts], np.maximum.reduceat(ends, firsts) - starts[firsts]


def earliest_start(spans: Spans) -> Ints:
    """The positions of the spans that start first, among those whose start is known."""
    known = HAS_START.take(spans.timing).nonzero()[0]
    starts = spans.first.lo[known]
    positions: Ints = known[starts == starts.min()] if len(known) else known
    return positions


def gap(first: Spans, second: Spans, unit: Precision) -> float | None:
    one, other = (spans.first.lo[earliest_start(spans)[:1]] for spans in (first, second))
    if not len(one) or not len(other):
        return None
    return _whole_units(np.minimum(one, other), np.abs(one - other), unit)


def _whole_units(starts: Ints, seconds: Ints, unit: Precision) -> float:
    """Each run gives its calendar months; the days left over from several add up to mean months."""
    if unit in SECONDS_IN:
        return float(seconds.sum(dtype=np.float64)) // SECONDS_IN[unit]
    months = calendar.whole_months(starts, starts + seconds)
    total = int(months.sum())
    if len(starts) > 1:
        total += int((starts + seconds - calendar.add_months(starts, months)).sum()) // calendar.MEAN_MONTH
    return total // MONTHS_IN[unit]

"""The periods without facts that a table by period also lists. Periods of a unit are numbered in order."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from indices.time.value import MONTHS_IN, SECONDS_IN, Precision, Time
from retriever.execution import calendar, spans
from retriever.execution.arrays import COMPARE, Ints
from retriever.plan import nodes as n

MOST_PERIODS = 10_000
"""In a longer range, only the periods with facts are listed."""


class Limits(NamedTuple):
    """The numbers of the first and last period that a plan asks about, where it does, and of today's."""

    first: int | None
    last: int | None
    now: int


def lists_empty_periods(plan: n.Group) -> bool:
    """Only a count of nothing is 0. A year without a census did not have a population of 0."""
    return isinstance(plan.key, Precision) and plan.measure in ("count", "subjects", "objects")


def sees_empty_periods(plan: n.Top | n.Having | n.Periods) -> bool:
    """Whether the node takes them from a grouping. A period without facts never "had the most"."""
    if isinstance(plan, n.Having):
        return bool(COMPARE[plan.comparison](0, plan.value))
    return isinstance(plan, n.Top) and plan.kind == "bottom"


def numbers(seconds: Ints, unit: Precision) -> Ints:
    return seconds // SECONDS_IN[unit] if unit in SECONDS_IN else calendar.month(seconds) // MONTHS_IN[unit]


def first_seconds(periods: Ints, unit: Precision) -> Ints:
    return (
        periods * SECONDS_IN[unit] if unit in SECONDS_IN else calendar.month_start(periods * MONTHS_IN[unit])
    )


def limits(facts: n.Facts, unit: Precision, as_of: Time) -> Limits:
    """From the dates in the time tests that stand directly around the facts."""
    firsts, lasts = [], []
    while isinstance(facts, n.Timed | n.Where):
        if isinstance(facts, n.Timed) and (span := _fixed(facts.times, as_of)):
            lo, hi = span.first.lo.item(0), span.last.hi.item(0)
            firsts += {"during": [lo], "starts-in": [lo], "after": [hi]}.get(facts.test, [])
            lasts += {"during": [hi], "starts-in": [hi], "before": [lo]}.get(facts.test, [])
        facts = facts.facts

    def number(second: int) -> int:
        return int(numbers(np.array([second]), unit)[0])

    return Limits(
        max((number(lo) for lo in firsts if abs(lo) != spans.FOREVER), default=None),
        min((number(hi - 1) for hi in lasts if abs(hi) != spans.FOREVER), default=None),
        number(as_of.lo),
    )


def _fixed(plan: n.Times, as_of: Time) -> spans.Spans | None:
    """The time, unless it comes from facts. Such an end of a range is taken as open."""
    match plan:
        case n.Date() | n.Now():
            return spans.date(plan.time if isinstance(plan, n.Date) else as_of)
        case n.Range():
            return spans.between(*(_fixed(end, as_of) if end else None for end in (plan.first, plan.last)))
        case n.Coarse() if inner := _fixed(plan.times, as_of):
            return spans.coarse(plan.unit, inner)
        case n.Shift() if inner := _fixed(plan.times, as_of):
            return spans.shift(inner, plan.amount, plan.unit)
    return None


def listed_range(earliest: int, latest: int, asked: Limits) -> range:
    """Given the first and last period with facts. What is still to come is not known to be empty."""
    last = latest if asked.last is None else min(asked.last, max(latest, asked.now))
    return range(earliest if asked.first is None else asked.first, last + 1)

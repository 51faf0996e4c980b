"""The value of a Times plan: stretches of time, each from a first period to a last one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from indices.errors import InputError
from indices.facts.timing import Timing
from indices.time.value import MONTHS_IN, SECONDS_IN, Precision, Time
from retriever.execution import calendar
from retriever.execution.arrays import NOTHING, Ints, Mask, run_starts
from retriever.execution.citing import interval_text, time_text
from retriever.execution.rows import HAS_END, HAS_START, IS_DATED, IS_ONGOING, FactRows, timings
from retriever.plan.nodes import Times

FOREVER = 2**58
_FARTHEST_SHIFT_YEARS = 10**7
_POINT = Timing.POINT.value
ENDS_A_STINT = timings(Timing.INTERVAL, Timing.UNKNOWN_START)


class Edge(NamedTuple):
    """One period for each span."""

    lo: Ints
    hi: Ints
    precision: Ints

    @classmethod
    def of(cls, lo: Ints, precision: Ints) -> Edge:
        return cls(lo, calendar.ceiling(lo, precision), precision)

    @classmethod
    def at(cls, time: Time) -> Edge:
        return cls(np.array([time.lo]), np.array([time.hi]), np.array([time.precision.value]))

    def take(self, chosen: Mask | Ints) -> Edge:
        return Edge(self.lo[chosen], self.hi[chosen], self.precision[chosen])

    def where(self, mask: Mask, other: Edge) -> Edge:
        return Edge(*(np.where(mask, mine, theirs) for mine, theirs in zip(self, other, strict=True)))

    def moved(self, lo: Ints, precision: Ints) -> Edge:
        """The periods that hold `lo`. The open end of a range stays open."""
        return self.where(np.abs(self.lo) == FOREVER, Edge.of(calendar.floor(lo, precision), precision))

    def is_open(self, position: int) -> bool:
        return bool(abs(self.lo.item(position)) == FOREVER)

    def text(self, position: int) -> str:
        return time_text(self.lo.item(position), self.precision.item(position))


@dataclass(frozen=True, eq=False)
class Spans:
    """Each span covers `first.lo` to `last.hi`, and an end that `timing` lacks is printed as open.

    Spans that came from facts stay one to a fact, in `source`. With `anchoring`, those facts never pass a
    test against them. With `handover`, what follows an interval may start in the period in which it ends.
    With `whole`, each is the unchanged time of its fact, whose last day may belong to a successor.
    """

    first: Edge
    last: Edge
    timing: Ints
    source: FactRows | None = None
    anchoring: bool = False
    handover: bool = False
    whole: bool = False

    def __len__(self) -> int:
        return len(self.timing)

    @cached_property
    def earliest(self) -> Ints:
        """The positions of the earliest span and of those just like it. There must be one."""
        chosen: Ints = np.arange(len(self))
        for column in (self.first.lo, self.last.hi, self.last.lo, self.first.hi, self.timing):
            if len(chosen) == 1:
                break
            values = column[chosen]
            chosen = chosen[values == values[values.argmin()]]
        return chosen

    @property
    def latest(self) -> Ints:
        ending = (self.last.hi == self.last.hi.max()).nonzero()[0]
        positions: Ints = ending[self.last.lo[ending] == self.last.lo[ending].max()]
        return positions

    def hands_over(self, position: int) -> bool:
        return self.handover and bool(ENDS_A_STINT[self.timing[position]])

    def distinct(self) -> Ints:
        """The position of one span for each text, in order of time."""
        if len(self) < 2:
            return np.arange(len(self))
        started, ended = HAS_START.take(self.timing), HAS_END.take(self.timing)
        keys = (
            np.where(ended, self.last.precision, 0),
            np.where(ended, self.last.lo, FOREVER),
            np.where(started, self.first.precision, 0),
            started,
            np.where(started | ended, self.first.lo, FOREVER),
        )
        order = np.lexsort(keys)
        return order[run_starts(*(key[order] for key in keys))]

    def text(self, position: int) -> str:
        timing = self.timing.item(position)
        start = self.first.text(position) if HAS_START[timing] else None
        return interval_text(start, self.last.text(position) if HAS_END[timing] else None)


SpansOf = Callable[[Times], Spans]


def points(edge: Edge, source: FactRows | None = None) -> Spans:
    return Spans(edge, edge, np.full(len(edge.lo), Timing.POINT.value), source, anchoring=source is not None)


def date(time: Time) -> Spans:
    return points(Edge.at(time))


def times_of(part: Literal["when", "start", "end"], facts: FactRows, as_of: Time) -> Spans:
    if part == "start":
        facts = facts.started()
    elif part == "end" or not facts.ordered:
        facts = facts[(HAS_END if part == "end" else IS_DATED).take(facts.timing)]
    first = Edge(facts.start, facts.start_hi, facts.start_precision)
    last = Edge(facts.end, facts.end_hi, facts.end_precision)
    if part != "when":
        return points(first if part == "start" else last, facts)
    if not np.count_nonzero(facts.timing != _POINT):
        return Spans(first, last, facts.timing, facts, anchoring=True)
    ended = HAS_END.take(facts.timing)
    if not ended.all():
        now = Edge.at(as_of)
        lasts = IS_ONGOING.take(facts.timing) & ((first.hi < now.hi) | ~HAS_START.take(facts.timing))
        last = last.where(ended, now.where(lasts, first))
    if not facts.ordered and not (started := HAS_START.take(facts.timing)).all():
        first = first.where(started, last)
    return Spans(first, last, facts.timing, facts, anchoring=True, handover=True, whole=True)


def between(start: Spans | None, end: Spans | None) -> Spans:
    """One span, or none if a bound is missing or they are the wrong way round."""
    none = points(Edge(NOTHING, NOTHING, NOTHING))
    if any(bound is not None and not len(bound) for bound in (start, end)):
        return none
    first = _open(-FOREVER) if start is None else start.first.take(start.earliest[:1])
    last = _open(FOREVER) if end is None else end.last.take(end.latest[:1])
    if first.lo[0] >= last.hi[0]:
        return none
    if first.lo[0] > -FOREVER:
        timing = Timing.INTERVAL if last.hi[0] < FOREVER else Timing.ONGOING
    else:
        timing = Timing.UNKNOWN_START if last.hi[0] < FOREVER else Timing.UNKNOWN_START_ONGOING
    return Spans(first, last, np.array([timing.value]))


def _open(second: int) -> Edge:
    return Edge(np.array([second]), np.array([second]), np.array([Precision.SECOND.value]))


def coarse(unit: Precision, spans: Spans) -> Spans:
    def widened(edge: Edge) -> Edge:
        return edge.moved(edge.lo, np.minimum(edge.precision, unit.value))

    first = widened(spans.first)
    last = first if spans.last is spans.first else widened(spans.last)
    return replace(spans, first=first, last=last, whole=False)


def check_shift(amount: int, unit: Precision) -> None:
    seconds = amount * (SECONDS_IN.get(unit) or MONTHS_IN[unit] * calendar.MEAN_MONTH)
    if abs(seconds) > _FARTHEST_SHIFT_YEARS * 12 * calendar.MEAN_MONTH:
        raise InputError(f"A time cannot be shifted by more than {_FARTHEST_SHIFT_YEARS:,} years.")


def shift(spans: Spans, amount: int, unit: Precision) -> Spans:
    check_shift(amount, unit)

    def shifted(edge: Edge) -> Edge:
        lo = (
            edge.lo + amount * SECONDS_IN[unit]
            if unit in SECONDS_IN
            else calendar.add_months(edge.lo, amount * MONTHS_IN[unit])
        )
        return edge.moved(lo, edge.precision)

    first, last = shifted(spans.first), shifted(spans.last)
    # A unit finer than the last period may move only the first one, and past it.
    return replace(
        spans, first=first, last=last.where(last.hi > first.lo, first), anchoring=False, whole=False
    )

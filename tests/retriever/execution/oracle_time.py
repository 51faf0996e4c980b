"""The time rules, restated one value at a time. Nothing here comes from the executor."""

import math
from dataclasses import dataclass, replace

from indices.time.value import DAY, MONTHS_IN, SECONDS_IN, Precision, Time


@dataclass(frozen=True)
class Span:
    """`first` and `last` are None at the open end of a range; `shown` tells which ends are known."""

    first: Time | None
    last: Time | None
    shown: tuple = (True, True)
    hands_over: bool = False
    anchor: object = None
    rank: int = 0

    @property
    def lo(self):
        return self.first.lo if self.first else -math.inf

    @property
    def hi(self):
        return self.last.hi if self.last else math.inf

    def __str__(self):
        start, end = (
            str(time) if shown else ".."
            for time, shown in zip((self.first, self.last), self.shown, strict=True)
        )
        return start if start == end != ".." else f"{start}/{end}"

    def overlaps(self, other):
        return self.lo < other.hi and other.lo < self.hi

    def mapped(self, change):
        first, last = (time and change(time) for time in (self.first, self.last))
        return replace(self, first=first, last=first if first and last and last.hi <= first.lo else last)


def moment(time, anchor=None):
    return Span(time, time, anchor=anchor)


def whole_time(fact, as_of):
    """None for an undated fact. `rank` settles which of two spans with the same bounds is the earlier."""
    start, end = fact.start, fact.end
    if start and end:
        return Span(start, end, hands_over=start != end, anchor=fact, rank=1 + (start != end))
    if start:
        last = as_of if fact.ongoing and as_of.hi > start.hi else start
        return Span(start, last, (True, False), anchor=fact, rank=3 if fact.ongoing else 4)
    if end:
        return Span(end, end, (False, True), hands_over=True, anchor=fact, rank=5)
    return Span(as_of, as_of, (False, False), anchor=fact, rank=6) if fact.ongoing else None


def earliest(spans):
    return min(
        spans, key=lambda s: (s.lo, s.hi, s.last.lo if s.last else 0, s.first.hi if s.first else 0, s.rank)
    )


def passes(test, fact, spans, as_of):
    whole = whole_time(fact, as_of)
    if whole is None or not spans:
        return False
    if test == "before":
        return whole.lo < earliest(spans).lo
    if test == "after":
        anchor = earliest(spans)
        if fact.start and anchor.hands_over:
            precision = min(fact.start.precision, anchor.last.precision)
            return fact.start.coarsen(precision).lo >= anchor.last.coarsen(precision).lo
        return bool(fact.start) and fact.start.lo >= anchor.hi
    time = fact.start if test == "starts-in" else fact.end
    tested = whole if test == "during" else time and moment(time)
    return bool(tested) and any(tested.overlaps(span) for span in spans)


def compares(time, comparison, spans):
    if not spans:
        return False
    value, anchor = moment(time), earliest(spans)
    if comparison in ("=", "!="):
        return any(value.overlaps(span) for span in spans) == (comparison == "=")
    strictly = value.lo < anchor.lo if "<" in comparison else value.lo >= anchor.hi
    return strictly or ("=" in comparison and value.overlaps(anchor))


def stint(fact, as_of):
    """The first and last second of a fact that has a duration."""
    end = as_of if fact.ongoing else fact.end
    if fact.start and end and (fact.ongoing or end != fact.start):
        return fact.start.lo, max(end.lo, fact.start.lo)
    return None


def whole_units(stints, unit):
    if unit in SECONDS_IN:
        return sum(end - start for start, end in stints) // SECONDS_IN[unit]
    total = left_over = 0
    for start, end in stints:
        origin, months = Time(start, Precision.SECOND), (end - start) // (31 * DAY)
        while origin.shift(months + 1, Precision.MONTH).lo <= end:
            months += 1
        total += months
        left_over += end - origin.shift(months, Precision.MONTH).lo
    if len(stints) > 1:
        total += left_over * 4800 // (146_097 * DAY)
    return total // MONTHS_IN[unit]

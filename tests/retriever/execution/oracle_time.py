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
    whole: bool = False
    """Whether it is the unchanged time of the fact in `anchor`."""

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
        last = first if first and last and last.hi <= first.lo else last
        return replace(self, first=first, last=last, whole=False)


def moment(time, anchor=None):
    return Span(time, time, anchor=anchor)


def whole_time(fact, as_of):
    """None for an undated fact. `rank` settles which of two spans with the same bounds is the earlier."""
    span = _covered(fact, as_of)
    return span and replace(span, whole=True)


def _covered(fact, as_of):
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


def is_stint(fact):
    return fact.start != fact.end


def has_successor(fact, stored):
    """Another stint starts as it ends, and nothing else that shares as much with it runs right through."""
    day = fact.end
    stints = [f for f in stored if f.relation == fact.relation and f.start and is_stint(f)]
    shared = [["subject"], ["subject", "object"]] + [["object"]] * (fact.relation not in ("score", "due"))
    for ends in shared:
        alike = [f for f in stints if all(getattr(f, end) == getattr(fact, end) for end in ends)]
        through = [f for f in alike if f.start.hi <= day.lo and (f.ongoing or (f.end and f.end.lo >= day.hi))]
        if any(f.start == day for f in alike) and not through:
            return True
    return False


def gives_way(one, other, stored):
    """Whether `other` starts on the last day of the stint `one`, and that day is no longer the stint's."""
    fact, start = one.anchor, other.first
    if not one.whole or not fact.end or not is_stint(fact) or fact.end.precision < Precision.DAY:
        return False
    if not start or start.precision < fact.end.precision or start.lo < fact.end.lo:
        return False
    if other.whole and is_stint(other.anchor) and other.anchor.start == fact.end:
        return True
    lines = fact.lines if fact.linked else {fact.line}
    return all(has_successor(f, stored) for f in stored if f.line in lines)


def meet(one, other, stored):
    return one.overlaps(other) and not gives_way(one, other, stored) and not gives_way(other, one, stored)


def guessed(part, fact, guess, as_of):
    """The fact's time with each unknown end as `early` or `late` as can be, or as `wide`."""
    past, future = (Time.of(year).coarsen(Precision.CENTURY) for year in (-500_000, 500_000))
    last = whole_time(fact, as_of).last if fact.ongoing else fact.end
    starts = (fact.start,) * 2 if fact.start else (past, last or future)
    ends = (last,) * 2 if last else (fact.start or past, future)
    if part == "end" and fact.ongoing:
        return None
    firsts, lasts = {"when": (starts, ends), "start": (starts, starts), "end": (ends, ends)}[part]
    span = Span(firsts[guess == "late"], lasts[guess != "early"], anchor=fact, rank=1)
    if part != "when" or (fact.start and not is_stint(fact)):
        return span
    return replace(span, whole=True, hands_over=not fact.ongoing, rank=2 + fact.ongoing)


def may_pass(test, fact, spans, as_of, stored):
    part = {"during": "when", "before": "when", "ends-in": "end"}.get(test, "start")
    own = guessed(part, fact, "wide", as_of)
    if not own or not spans:
        return False
    if test == "before":
        return own.lo < earliest(spans).lo
    if test == "after":
        return passes(test, replace(fact, start=own.last), spans, as_of, stored)
    return any(meet(own, span, stored) if test == "during" else own.overlaps(span) for span in spans)


def passes(test, fact, spans, as_of, stored):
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
    if test == "during":
        return any(meet(whole, span, stored) for span in spans)
    time = fact.start if test == "starts-in" else fact.end
    return bool(time) and any(moment(time).overlaps(span) for span in spans)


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


def reaches(earlier, later):
    if earlier.ongoing or later.start.lo < earlier.end.hi:
        return True
    return earlier.end.precision == Precision.DAY and later.start.lo == earlier.end.hi


def union(stints):
    runs = []
    for start, end in sorted(stints):
        if runs and start <= runs[-1][1]:
            runs[-1][1] = max(runs[-1][1], end)
        else:
            runs.append([start, end])
    return runs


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

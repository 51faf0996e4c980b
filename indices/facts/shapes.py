"""What occurs among a relation's facts. A query leaves out the cases that do not."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from pydantic import BaseModel

from indices.facts.timing import Timing
from indices.storage.arrays import Array
from indices.terms import TermKind
from indices.time.value import Precision, Time

if TYPE_CHECKING:
    from indices.facts.table import Facts
    from indices.terms import Terms

_FOUR_DIGITS = range(Time.of(1000).lo, Time.of(10_000).lo)
SAME_FACT = ("subject", "relation", "object", "timing", "start", "start_precision", "end", "end_precision")


class Clock(BaseModel, frozen=True):
    """The precisions of some times, and whether all their years have four digits."""

    precisions: frozenset[Precision] = frozenset()
    usual: bool = True

    @classmethod
    def of(cls, seconds: Iterable[int], precisions: Iterable[int]) -> Clock:
        found = frozenset(map(Precision, precisions))
        return cls(precisions=found, usual=all(second in _FOUR_DIGITS for second in seconds))

    def __or__(self, other: Clock) -> Clock:
        return Clock(precisions=self.precisions | other.precisions, usual=self.usual and other.usual)


class Shape(BaseModel, frozen=True):
    timings: frozenset[Timing] = frozenset()
    times: Clock = Clock()
    kinds: frozenset[TermKind] = frozenset()
    """Of the objects."""
    values: Clock = Clock()
    qualified: bool = False
    repeats: bool = False
    """Whether some facts differ only in their qualifiers."""

    def __or__(self, other: Shape) -> Shape:
        return Shape(**{name: value | getattr(other, name) for name, value in self})


def repeat_numbers(facts: Facts, rows: Array) -> Array:
    """1 for each fact, and 2 and on for those that differ from an earlier one only in their qualifiers."""
    columns = [getattr(facts, name)[rows] for name in SAME_FACT]
    order = np.lexsort((facts.id[rows], *columns))
    is_first = np.ones(len(rows), np.bool_)
    is_first[1:] = np.any([np.diff(column[order].astype(np.int64)) != 0 for column in columns], axis=0)
    positions, numbers = np.arange(len(rows)), np.empty(len(rows), np.int64)
    numbers[order] = positions - np.maximum.accumulate(np.where(is_first, positions, 0)) + 1
    return numbers


def measure_shape(facts: Facts, terms: Terms, relation: int) -> Shape:
    rows = facts.match(None, [relation], None)
    timings = facts.timing[rows]
    dated = rows[(timings != Timing.UNDATED) & (timings != Timing.UNKNOWN_START_ONGOING)]
    extremes = (int(facts.start[dated].min()), int(facts.end[dated].max())) if len(dated) else ()
    precisions = _present(facts.start_precision[dated]) + _present(facts.end_precision[dated])
    objects = facts.object[rows]
    kinds = terms.kinds[objects]
    values = [terms.time(term) for term in np.unique(objects[kinds == TermKind.TIME]).tolist()]
    qualified = facts.are_qualified(rows)
    return Shape(
        timings=frozenset(map(Timing, _present(timings))),
        times=Clock.of(extremes, precisions),
        kinds=frozenset(map(TermKind, _present(kinds))),
        values=Clock.of((time.lo for time in values), (time.precision for time in values)),
        qualified=qualified,
        repeats=qualified and bool((repeat_numbers(facts, rows) > 1).any()),
    )


def _present(codes: Array) -> list[int]:
    found: list[int] = np.flatnonzero(np.bincount(codes)).tolist()
    return found

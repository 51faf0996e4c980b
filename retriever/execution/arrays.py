"""Set operations on arrays that, unlike numpy's own, cost next to nothing on a handful of items."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from retriever.plan.nodes import Comparison

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]

NOTHING: Ints = np.empty(0, np.int64)

COMPARE: dict[Comparison, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


def run_starts(*columns: NDArray[Any]) -> Mask:
    """Where a row of the sorted columns differs from the one before it."""
    new = np.zeros(len(columns[0]), np.bool_)
    new[:1] = True
    for column in columns:
        new[1:] |= column[1:] != column[:-1]
    return new


def unique(values: Ints) -> Ints:
    if len(values) < 2:
        return values
    ordered = values.copy()
    ordered.sort()
    return ordered[:1] if ordered[0] == ordered[-1] else ordered[run_starts(ordered)]


def first_of_each(values: Ints) -> Ints:
    """The position at which each distinct value first stands, ascending."""
    order = values.argsort(kind="stable")
    return np.sort(order[run_starts(values[order])])


def member(values: Ints, wanted: Ints) -> Mask:
    """Which values are among `wanted`, which is sorted."""
    if not len(wanted):
        return np.zeros(len(values), np.bool_)
    found: Mask = values == (
        wanted[0] if len(wanted) == 1 else wanted.take(wanted.searchsorted(values), mode="clip")
    )
    return found


def threshold(values: NDArray[Any], count: int, *, highest: bool) -> Any:
    """The last of the `count` highest or lowest values; those that tie with it belong with them."""
    if count == 1:
        return values.max() if highest else values.min()
    count = min(count, len(values))
    position = len(values) - count if highest else count - 1
    return np.partition(values, position)[position]


def ranks(*columns: Ints) -> list[Ints]:
    """Small numbers that are in the same order as the values of all the columns together."""
    values = unique(np.concatenate(columns))
    return [values.searchsorted(column) for column in columns]


def overlapping(lo: Ints, hi: Ints, period_lo: Ints, period_hi: Ints) -> Mask:
    """Which stretches overlap any period: of the periods that begin in time, the farthest must reach them."""
    if len(period_lo) == 1:
        return (lo < period_hi.item(0)) & (hi > period_lo.item(0))
    if not len(period_lo):
        return np.zeros(len(lo), np.bool_)
    order = period_lo.argsort()
    reach = np.maximum.accumulate(period_hi[order])
    begun = period_lo[order].searchsorted(hi)
    return (begun > 0) & (reach[begun - 1] > lo)

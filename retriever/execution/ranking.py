"""First, last, n-th, longest, shortest, highest and lowest. Facts that tie stay together."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from retriever.execution.arrays import Floats, Ints, threshold
from retriever.execution.durations import lengths, stints
from retriever.execution.literals import dated, numbers, numeric
from retriever.execution.rows import FactRows
from retriever.execution.scope import Scope
from retriever.execution.sets import seen_in

_Measure = Callable[[FactRows], Ints | Floats]


def extreme(scope: Scope, kind: str, facts: FactRows, count: int) -> FactRows:
    highest = kind in ("last", "longest", "highest")
    if kind in ("first", "last"):
        if facts.ordered and len(facts):
            return _ordered_extreme(facts, min(count, len(facts)), highest)
        return _extreme(facts.started(), _start, count, highest)
    if kind in ("longest", "shortest"):
        return _extreme(stints(facts), partial(lengths, as_of=scope.as_of), count, highest)
    if len(valued := numeric(scope, facts)):
        return _extreme(valued, partial(numbers, scope), count, highest)
    return seen_in(facts, _extreme(dated(scope, facts), _start, count, highest))


def nth(facts: FactRows, position: int) -> FactRows:
    facts = facts.started()
    starts = facts.distinct().start
    if not 0 < abs(position) <= len(starts):
        return facts[:0]
    return facts[facts.start == threshold(starts, abs(position), highest=position < 0)]


def _start(facts: FactRows) -> Ints:
    return facts.start


def _extreme(facts: FactRows, measure: _Measure, count: int, highest: bool) -> FactRows:
    if not len(facts):
        return facts
    values = measure(facts)
    bound = threshold(values if facts.stored else measure(facts.distinct()), count, highest=highest)
    return facts[values >= bound if highest else values <= bound]


def _ordered_extreme(facts: FactRows, count: int, last: bool) -> FactRows:
    bound = facts.table.start.item(facts.at[-count if last else count - 1])
    return facts[facts.position_of(bound) :] if last else facts[: facts.position_of(bound + 1)]

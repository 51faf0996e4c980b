"""Steps that read a fact's object as a number or a time."""

from __future__ import annotations

from typing import Literal

import numpy as np

from indices.facts.timing import Timing
from indices.terms import TermKind
from retriever.execution.arrays import COMPARE, Floats, Ints, overlapping
from retriever.execution.rows import FactRows
from retriever.execution.scope import Scope
from retriever.execution.spans import Edge, Spans
from retriever.plan.nodes import Comparison


def numeric(scope: Scope, facts: FactRows) -> FactRows:
    return facts[~np.isnan(numbers(scope, facts))]


def numbers(scope: Scope, facts: FactRows) -> Floats:
    return scope.index.terms.numbers.take(facts.object)


def _with_times(scope: Scope, facts: FactRows) -> FactRows:
    return facts[scope.index.terms.kinds.take(facts.object) == TermKind.TIME.value]


def dated(scope: Scope, facts: FactRows) -> FactRows:
    facts = _with_times(scope, facts)
    lo, hi, precision = Edge.of(*scope.time_values.of(facts.object, scope.check_clock))
    timing = np.full(len(facts), Timing.POINT.value, np.uint8)
    start = {"start": lo, "start_hi": hi, "start_precision": precision}
    end = {"end": lo, "end_hi": hi, "end_precision": precision}
    return FactRows.of(facts.columns() | start | end | {"timing": timing})


def where_number(scope: Scope, facts: FactRows, comparison: Comparison, value: float | None) -> FactRows:
    if value is None:
        return facts[:0]
    facts = numeric(scope, facts)
    return facts[COMPARE[comparison](numbers(scope, facts), value)]


def where_time(scope: Scope, facts: FactRows, comparison: Comparison, spans: Spans) -> FactRows:
    """Equal means overlapping any of the spans; earlier and later refer to the earliest of them."""
    if not len(spans):
        return facts[:0]
    facts = _with_times(scope, facts)
    values = dated(scope, facts)
    lo, hi = values.start, values.start_hi
    if comparison in ("=", "!="):
        return facts[overlapping(lo, hi, spans.first.lo, spans.last.hi) == (comparison == "=")]
    anchor = spans.earliest[0]
    start, end = spans.first.lo[anchor], spans.last.hi[anchor]
    return facts[{"<": lo < start, "<=": lo < end, ">=": hi > start, ">": lo >= end}[comparison]]


def totals(kind: Literal["sum", "average"], values: Floats, starts: Ints) -> Floats:
    """The sum or average of each run of values, to the 15 digits that a decimal keeps: 0.1 + 0.2 is 0.3."""
    exact = np.add.reduceat(values.astype(np.longdouble), starts)
    if kind == "average":
        exact /= np.diff(starts, append=len(values))
    result = exact.astype(np.float64)
    fractional = result != np.floor(result)
    if fractional.any():
        result[fractional] = np.strings.mod("%.15g", result[fractional]).astype(np.float64)
    return result


def aggregate(scope: Scope, kind: Literal["sum", "average"], facts: FactRows) -> float | None:
    values = numbers(scope, numeric(scope, facts).distinct())
    return float(totals(kind, values, np.array([0]))[0]) if len(values) else None

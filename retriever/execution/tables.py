"""Grouped facts: one row for each entity or period, with a measure."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from indices.errors import InputError
from indices.time.value import DAY, Precision
from retriever.execution import calendar, empty_periods
from retriever.execution.arrays import COMPARE, Floats, Ints, Mask, member, run_starts, threshold
from retriever.execution.durations import stints, unbroken_runs
from retriever.execution.literals import numbers, numeric, totals
from retriever.execution.rows import FactRows
from retriever.execution.scope import Scope
from retriever.execution.spans import Edge, Spans, points
from retriever.plan.nodes import Comparison, End, Measure

NEEDS_ENTITIES = "keys needs a table grouped by subject or object; use periods for this one."
NEEDS_PERIODS = "periods needs a table grouped by a unit of time; use keys for this one."
_PRECISION_BITS = 4


@dataclass(frozen=True, slots=True, eq=False)
class Groups:
    """`keys` and `values` are the rows. A key is a term's id, or a period's first second and precision."""

    key: End | Precision
    measure: Measure
    keys: Ints
    values: Floats
    facts: FactRows
    fact_keys: Ints

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, rows: Ints | Mask) -> Groups:
        return replace(self, keys=self.keys[rows], values=self.values[rows])

    def facts_of(self, keys: Ints) -> FactRows:
        return self.facts[member(self.fact_keys, np.sort(keys))]


def group(scope: Scope, facts: FactRows, key: End | Precision, measure: Measure) -> Groups:
    if measure == "duration":
        facts = stints(facts)
    elif measure in ("sum", "average"):
        facts = numeric(scope, facts)
    if isinstance(key, Precision):
        facts = facts.started() if measure in ("subjects", "objects") else facts.started().distinct()
        precision = np.minimum(facts.start_precision, key.value)
        keys = calendar.floor(facts.start, precision) << _PRECISION_BITS | precision
    else:
        keys = facts.at_end(key)
    if not len(facts):
        return Groups(key, measure, keys, np.empty(0), facts, keys)
    order = keys.argsort(kind="stable")
    starts = run_starts(keys[order]).nonzero()[0]
    values = _measured(scope, measure, facts, keys, order, starts)
    groups = Groups(key, measure, keys[order[starts]], values, facts, keys)
    if isinstance(key, Precision):
        return groups
    start = facts.start_or_last[order]
    earliest = np.minimum.reduceat(start, starts)
    is_earliest = start == earliest.repeat(np.diff(starts, append=len(order)))
    first_id = np.minimum.reduceat(np.where(is_earliest, facts.id[order], facts.id.max()), starts)
    return groups.take(np.lexsort((first_id, earliest, -values)))


def _measured(
    scope: Scope, measure: Measure, facts: FactRows, keys: Ints, order: Ints, starts: Ints
) -> Floats:
    if measure == "sum" or measure == "average":
        return totals(measure, numbers(scope, facts)[order], starts)
    if measure == "duration":
        owners, _, seconds = unbroken_runs(facts, keys, scope.as_of)
        return np.add.reduceat(seconds, run_starts(owners).nonzero()[0], dtype=np.float64) // DAY
    if measure == "count":
        return np.diff(starts, append=len(order)).astype(np.float64)
    terms = facts.subject if measure == "subjects" else facts.object
    order = np.lexsort((terms, keys))
    return np.add.reduceat(run_starts(keys[order], terms[order]), starts, dtype=np.float64)


def with_empty_periods(groups: Groups, asked: empty_periods.Limits) -> Groups:
    """Adds a 0 for each. A fact that is dated more coarsely than the unit may lie in any, so it adds none."""
    unit = groups.key
    assert isinstance(unit, Precision)
    if not len(groups) or (groups.keys % (1 << _PRECISION_BITS) != unit.value).any():
        return groups
    earliest, latest = empty_periods.numbers(groups.keys[[0, -1]] >> _PRECISION_BITS, unit).tolist()
    listed = empty_periods.listed_range(earliest, latest, asked)
    if len(listed) > empty_periods.MOST_PERIODS:
        return groups
    starts = empty_periods.first_seconds(np.arange(listed.start, listed.stop), unit)
    keys = np.union1d(groups.keys, starts << _PRECISION_BITS | unit.value)
    values = np.zeros(len(keys))
    values[keys.searchsorted(groups.keys)] = groups.values
    return replace(groups, keys=keys, values=values)


def top(kind: str, groups: Groups, count: int) -> Groups:
    if not len(groups):
        return groups
    ranks = -groups.values if kind == "top" else groups.values
    kept = (ranks <= threshold(ranks, count, highest=False)).nonzero()[0]
    return groups.take(kept[ranks[kept].argsort(kind="stable")])


def having(groups: Groups, comparison: Comparison, value: float) -> Groups:
    return groups.take(COMPARE[comparison](groups.values, value))


def entities(groups: Groups) -> Ints:
    if isinstance(groups.key, Precision):
        raise InputError(NEEDS_ENTITIES)
    return np.sort(groups.keys)


def periods(groups: Groups) -> Spans:
    if not isinstance(groups.key, Precision):
        raise InputError(NEEDS_PERIODS)
    return points(Edge.of(groups.keys >> _PRECISION_BITS, groups.keys % (1 << _PRECISION_BITS)))

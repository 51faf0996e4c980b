"""Plans that give a table."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from indices.errors import InputError
from indices.facts.shapes import Clock
from indices.time.value import DAY, Precision
from retriever.execution.empty_periods import limits, lists_empty_periods, sees_empty_periods
from retriever.execution.evaluator import misplaced
from retriever.execution.tables import NEEDS_ENTITIES, NEEDS_PERIODS
from retriever.plan import nodes as n
from retriever.sparql.compiling import calendar
from retriever.sparql.compiling.blocks import Block
from retriever.sparql.compiling.calendar import Edge
from retriever.sparql.compiling.durations import covered
from retriever.sparql.compiling.empty_periods import every_period
from retriever.sparql.compiling.expressions import ZERO, Expr, call, of
from retriever.sparql.compiling.ranking import keep_best
from retriever.sparql.compiling.rows import Row
from retriever.sparql.compiling.subqueries import COUNT, aggregate, distinct, united
from retriever.sparql.compiling.times import coarse

if TYPE_CHECKING:
    from retriever.sparql.compiling.compiler import Compiler


@dataclass(frozen=True, slots=True)
class Entry:
    """Each key stands in one row."""

    key: Expr | Edge
    value: Expr

    @property
    def identity(self) -> list[Expr]:
        return [self.key.min, self.key.precision] if isinstance(self.key, Edge) else [self.key]

    def entity(self) -> Expr:
        if isinstance(self.key, Edge):
            raise InputError(NEEDS_ENTITIES)
        return self.key

    def period(self) -> Edge:
        if not isinstance(self.key, Edge):
            raise InputError(NEEDS_PERIODS)
        return self.key


def entries(c: Compiler, block: Block, plan: n.Table) -> Entry:
    match plan:
        case n.Group(_, Precision() as unit) if lists_empty_periods(plan):
            return _with_empty_periods(c, block, plan, unit)
        case n.Group():
            return _group(c, block, plan)
        case n.Having():
            entry = input_of(c, block, plan)
            block.filter(entry.value.compare(plan.comparison, plan.value))
            return entry
        case n.Top():

            def again(inner: Block) -> list[Expr]:
                other = input_of(c, inner, plan)
                return [other.value, *other.identity]

            entry = input_of(c, block, plan)
            keep_best(block, entry.value, again, plan.kind == "top", plan.count)
            return entry
    raise misplaced(plan, "a table")


def input_of(c: Compiler, block: Block, plan: n.Top | n.Having | n.Periods) -> Entry:
    if isinstance(plan.table, n.Group) and not sees_empty_periods(plan):
        return _group(c, block, plan.table)
    return c.table(block, plan.table)


def _keyed(c: Compiler, block: Block, plan: n.Group) -> tuple[Row, Edge | Expr]:
    """The facts that the measure takes, each with its key."""
    row = c.facts(block, plan.facts)
    if plan.measure == "duration":
        row = row.lasting(block)
    elif plan.measure in ("sum", "average"):
        block.filter(row.is_number)
    if isinstance(plan.key, Precision):
        return row, coarse(block, row.started(block).period.start, plan.key)
    return row, row.at_end(plan.key)


def _columns(block: Block, key: Edge | Expr, name: object) -> list[Expr]:
    if isinstance(key, Edge):
        return [block.named("period", key.min), block.let("precision", key.precision)]
    return [block.named(str(name), key)]


def _group(c: Compiler, block: Block, plan: n.Group) -> Entry:
    """Only the rows that have facts."""
    inner, facts = block.child(), block.child()
    row, key = _keyed(c, inner, plan)
    if plan.measure == "duration":

        def again(own: Block) -> tuple[Row, list[Expr]]:
            copy, its_key = _keyed(c, own, plan)
            return copy, _columns(own, its_key, plan.key)

        seconds, keys = covered(block, again, c.as_of)
        value = block.let("days", seconds // DAY)
    else:
        keys, function = _columns(inner, key, plan.key), {"sum": "SUM", "average": "AVG"}.get(plan.measure)
        counted = {"subjects": [row.subject], "objects": [row.object]}.get(plan.measure)
        counted = counted or (row.identity if isinstance(key, Edge) else row.view)
        amount = distinct(facts, inner, [row.number if function else ZERO, *keys, *counted])[0]
        (value,) = aggregate(
            block, facts, {plan.measure: call(function, amount) if function else COUNT}, keys
        )
    if isinstance(key, Edge):
        return Entry(calendar.period(block, keys[0], keys[1], key.clock, aligned=True), value)
    return Entry(keys[0], value)


def _with_empty_periods(c: Compiler, block: Block, plan: n.Group, unit: Precision) -> Entry:
    """A row of 0 for every period of the range is added to those with facts, and each period summed."""
    found, empty, inner, both = (block.child() for _ in range(4))
    key = _keyed(c, inner, plan)[1]
    assert isinstance(key, Edge)
    if unit not in key.clock.precisions:
        return _group(c, block, plan)
    entry, asked = _group(c, found, plan), limits(plan.facts, unit, c.as_of)
    precision = of(int(unit))
    zero = Entry(Edge(every_period(empty, inner, key, unit, asked), precision=precision), ZERO)
    entry = united(both, [(found, entry), (empty, zero)])
    keys = _columns(both, entry.key, unit)
    (value,) = aggregate(block, both, {plan.measure: call("SUM", entry.value)}, keys)
    clock = Clock(precisions=key.clock.precisions, usual=key.clock.usual and asked[:2] == (None, None))
    return Entry(calendar.period(block, keys[0], keys[1], clock, aligned=True), value)

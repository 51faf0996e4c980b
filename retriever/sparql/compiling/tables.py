"""Plans that give a table."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from indices.errors import InputError
from indices.time.value import DAY, Precision
from retriever.execution.evaluator import misplaced
from retriever.execution.tables import NEEDS_ENTITIES, NEEDS_PERIODS
from retriever.plan import nodes as n
from retriever.sparql.compiling import calendar
from retriever.sparql.compiling.blocks import Block
from retriever.sparql.compiling.calendar import Edge
from retriever.sparql.compiling.durations import length
from retriever.sparql.compiling.expressions import ZERO, Expr, call
from retriever.sparql.compiling.ranking import keep_best
from retriever.sparql.compiling.subqueries import COUNT, aggregate, distinct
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
        case n.Group():
            return _group(c, block, plan)
        case n.Having():
            entry = c.table(block, plan.table)
            block.filter(entry.value.compare(plan.comparison, plan.value))
            return entry
        case n.Top():

            def again(inner: Block) -> list[Expr]:
                other = c.table(inner, plan.table)
                return [other.value, *other.identity]

            entry = c.table(block, plan.table)
            keep_best(block, entry.value, again, plan.kind == "top", plan.count)
            return entry
    raise misplaced(plan, "a table")


def _group(c: Compiler, block: Block, plan: n.Group) -> Entry:
    inner, facts = block.child(), block.child()
    row, amount, edge = c.facts(inner, plan.facts), ZERO, None
    if plan.measure == "duration":
        row = row.lasting(inner)
        amount = length(inner, row, c.as_of)
    elif plan.measure in ("sum", "average"):
        inner.filter(row.is_number)
        amount = row.number
    if isinstance(plan.key, Precision):
        edge = coarse(inner, row.started(inner).period.start, plan.key)
        keys = [inner.named("period", edge.min), inner.let("precision", edge.precision)]
    else:
        keys = [inner.named(plan.key, row.at_end(plan.key))]
    counted = {"subjects": [row.subject], "objects": [row.object]}.get(plan.measure)
    amount = distinct(facts, inner, [amount, *keys, *(counted or (row.identity if edge else row.view))])[0]
    function = {"sum": "SUM", "duration": "SUM", "average": "AVG"}.get(plan.measure)
    (value,) = aggregate(block, facts, {plan.measure: call(function, amount) if function else COUNT}, keys)
    key = calendar.period(block, keys[0], keys[1], edge.clock, aligned=True) if edge else keys[0]
    return Entry(key, block.let("days", value // DAY) if plan.measure == "duration" else value)

"""The rows at one extreme. A second copy of the pattern finds the bound, so that ties stay together."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from retriever.plan import nodes as n
from retriever.sparql.compiling.blocks import Block, braced
from retriever.sparql.compiling.durations import length
from retriever.sparql.compiling.expressions import FALSE, Expr, call, choose
from retriever.sparql.compiling.rows import Row
from retriever.sparql.compiling.subqueries import aggregate, distinct, order_by, pick

if TYPE_CHECKING:
    from retriever.sparql.compiling.compiler import Compiler
    from retriever.sparql.compiling.facts import Ends


def keep_best(
    block: Block, value: Expr, again: Callable[[Block], list[Expr]], highest: bool, count: int
) -> None:
    """`again` builds the pattern once more, and gives the value followed by what tells its rows apart."""
    inner = block.child()
    ranked, *identity = again(inner)
    if count > 1:
        ranked, rows, inner = inner.named("rank", ranked), inner, block.child()
        distinct(
            inner, rows, [ranked, *identity], f"{order_by((ranked,) if highest else ranked)} LIMIT {count}"
        )
    extreme = "MAX" if highest == (count == 1) else "MIN"
    (bound,) = aggregate(block, inner, {"bound": call(extreme, ranked)}, always=True)
    block.filter(value >= bound if highest else value <= bound)


def extreme(c: Compiler, block: Block, plan: n.Extreme, ends: Ends) -> Row:
    def again(inner: Block) -> list[Expr]:
        row, value = _measured(c, inner, plan, {})
        return [value, *row.identity]

    row, value = _measured(c, block, plan, ends)
    keep_best(block, value, again, plan.kind in ("last", "longest", "highest"), plan.count)
    return row


def nth(c: Compiler, block: Block, plan: n.Nth, ends: Ends) -> Row:
    row = c.facts(block, plan.facts, ends).started(block)
    inner, facts = block.child(), block.child()
    again = c.facts(inner, plan.facts).started(inner)
    start = distinct(facts, inner, [again.period.start.min, *again.identity])[0]
    order = order_by((start,) if plan.position < 0 else start)
    bound = pick(block, facts, start, order, max(abs(plan.position) - 1, 0))
    block.filter(row.period.start.min.equals(bound) if plan.position else FALSE)
    return row


def _measured(c: Compiler, block: Block, plan: n.Extreme, ends: Ends) -> tuple[Row, Expr]:
    row = c.facts(block, plan.facts, ends)
    if plan.kind in ("first", "last"):
        return row.started(block), row.period.start.min
    if plan.kind in ("longest", "shortest"):
        row = row.lasting(block)
        return row, length(block, row, c.as_of)
    by_number = ~row.is_time if row.is_time == FALSE else row.is_number
    if not by_number.is_constant:
        inner, once = block.child(), block.child()
        inner.filter(c.facts(inner, plan.facts).is_number)
        by_number = once.named("hasNumbers", inner.exists())
        block.add(*braced(once.lines([by_number.text])))
    block.filter(choose(by_number, row.is_number, row.is_time))
    return row, block.let("value", choose(by_number, row.number, row.value.min))

"""Plans that give a number or a truth value."""

from __future__ import annotations

from functools import reduce
from operator import and_, or_
from typing import TYPE_CHECKING

from retriever.execution.doubts import in_doubt
from retriever.execution.evaluator import misplaced
from retriever.plan import nodes as n
from retriever.plan.walk import children
from retriever.sparql.compiling import durations, times
from retriever.sparql.compiling.blocks import Block, braced
from retriever.sparql.compiling.expressions import FALSE, TRUE, Expr, call, choose, of
from retriever.sparql.compiling.subqueries import COUNT, aggregate, distinct

if TYPE_CHECKING:
    from retriever.sparql.compiling.compiler import Compiler


def items(c: Compiler, block: Block, plan: n.Plan) -> list[Expr]:
    """Adds the plan's pattern, and gives what tells its facts, terms, times or rows apart."""
    match plan:
        case n.Facts():
            return c.facts(block, plan).identity
        case n.Terms():
            c.terms(block, plan, variable := block.variable("item"), whole=True)
            return [variable]
        case n.Times():
            return [times.written(block, c.times(block, plan).period)]
        case n.Table():
            return c.table(block, plan).identity
    raise misplaced(plan, "facts, terms or times")


def count(c: Compiler, block: Block, plan: n.Plan) -> Expr:
    inner = block.child()
    varying = [key for key in items(c, inner, plan) if not key.is_constant]
    if len(varying) == 1:
        return aggregate(block, inner, {"count": Expr(f"COUNT(DISTINCT {varying[0]})")}, always=True)[0]
    distinct(rows := block.child(), inner, varying)
    return aggregate(block, rows, {"count": COUNT}, always=True)[0]


def number(c: Compiler, block: Block, plan: n.Number) -> Expr:
    inner = block.child()
    match plan:
        case n.Constant():
            return of(plan.value)
        case n.Count():
            found = count(c, block, plan.items)
            if (widened := in_doubt(c.graph, plan.items)) is not None:
                block.filter((found > 0) | count(c, block, widened).equals(0))
            return found
        case n.Duration():
            return durations.duration(block, lambda own: (c.facts(own, plan.facts), []), plan.unit, c.as_of)
        case n.Gap():
            one, other = (
                times.one(c, block, own, times.first_known_start).period.start
                for own in (plan.first, plan.second)
            )
            return durations.gap(block, one, other, plan.unit)
        case n.Aggregate():
            row, facts = c.facts(inner, plan.facts), block.child()
            inner.filter(row.is_number)
            value = distinct(facts, inner, [row.number, *row.identity])[0]
            return aggregate(block, facts, {plan.kind: call("SUM" if plan.kind == "sum" else "AVG", value)})[
                0
            ]
    raise misplaced(plan, "a number")


def truth(c: Compiler, block: Block, plan: n.Truth) -> Expr:
    """What has no value is unbound. SPARQL's errors then follow the same three-valued logic."""
    match plan:
        case n.Exists():
            found = _exists(c, block, plan.items)
            if (widened := in_doubt(c.graph, plan.items)) is None:
                return found
            return choose(found, TRUE, choose(_exists(c, block, widened), block.variable("unknown"), FALSE))
        case n.Not():
            return ~truth(c, block, plan.operand)
        case n.Logic():
            return reduce(
                and_ if plan.operator == "and" else or_, [truth(c, block, o) for o in plan.operands]
            )
        case n.Compare():
            return _optional(c, block, plan.left).compare(plan.comparison, _optional(c, block, plan.right))
    raise misplaced(plan, "a truth value")


def _exists(c: Compiler, block: Block, plan: n.Facts | n.Terms) -> Expr:
    items(c, inner := block.child(), plan)
    return inner.exists()


def always_has_value(c: Compiler, plan: n.Plan) -> bool:
    match plan:
        case n.Exists() | n.Count():
            return in_doubt(c.graph, plan.items) is None
        case n.Not() | n.Logic() | n.Compare():
            return all(always_has_value(c, child) for child in children(plan))
    return isinstance(plan, n.Constant)


def _optional(c: Compiler, block: Block, plan: n.Number) -> Expr:
    if always_has_value(c, plan):
        return c.number(block, plan)
    inner = block.child()
    value = inner.named("number", c.number(inner, plan))
    block.add(*braced(inner.select(value.text), "OPTIONAL "))
    return value

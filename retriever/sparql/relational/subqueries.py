"""Expressions that look at other rows: `value`, `in` and `exists`, and the numbers of plans over facts."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING

from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.plan.operators import is_relational
from retriever.relational.subqueries import spelled_out
from retriever.sparql.compiling import measures
from retriever.sparql.compiling.expressions import FALSE, TRUE, Expr, bound, choose
from retriever.sparql.compiling.subqueries import aggregate
from retriever.sparql.relational import keys
from retriever.sparql.relational.relation import Relation, distinct, subquery
from retriever.sparql.relational.values import Value, derived, only_if, unsaid

if TYPE_CHECKING:
    from retriever.sparql.relational.expressions import Expressions


def scalar(scope: Expressions, plan: r.Rows) -> Value:
    """The one value of the first column, if it has one."""
    rows = scope.compiler.rows(plan)
    first = rows.shown[0].load().usable().showable()
    is_one_row = isinstance(plan, r.Grouping) and not plan.by
    if not is_one_row:
        first = first.as_key(rows.block)
        check_one_value(scope, rows, first, [])
    first = replace(first, expr=rows.block.named("value", first.expr), constant=None)
    subquery(scope.block, rows.where(first.is_known(rows.block)).block, "LIMIT 1", "OPTIONAL ")
    is_total = is_one_row and first.is_total
    return replace(first, origins=frozenset(), is_total=is_total, is_unique=False, vocabulary=None)


def check_one_value(scope: Expressions, rows: Relation, value: Value, by: list[Expr]) -> None:
    counts = scope.compiler.block()
    different = Expr(f"COUNT(DISTINCT {keys.identity(rows.block, value)})")
    (count,) = aggregate(counts, rows.block, {"count": different}, by, always=True)
    message = f"One value of {value.called} is needed, and there are several."
    scope.compiler.check(Relation(counts).where(count > 1), message)


def exists(scope: Expressions, plan: r.Rows) -> Value:
    compiler = scope.compiler
    had_doubts, compiler.has_doubts = compiler.has_doubts, False
    rows = compiler.rows(plan)
    if compiler.has_doubts:
        raise unsaid("whether there is such a row, since some rows lack the time that would tell")
    compiler.has_doubts = had_doubts
    return Value(_has_rows(scope, rows), "truth", is_total=True)


def _has_rows(scope: Expressions, rows: Relation) -> Expr:
    block = rows.layered().block
    found = block.named("found", TRUE)
    subquery(scope.block, block, "LIMIT 1", "OPTIONAL ")
    return bound(found)


def of_facts(scope: Expressions, plan: n.Number | n.Truth) -> Value:
    inner, c = scope.block.child(), scope.compiler.facts
    is_number = isinstance(plan, n.Number)
    found = c.number(inner, plan) if isinstance(plan, n.Number) else measures.truth(c, inner, plan)
    value = inner.named("value", found)
    subquery(scope.block, inner, "LIMIT 1", "OPTIONAL ")
    return Value(value, "number" if is_number else "truth", "number")


def among(scope: Expressions, value: Value, options: r.Rows | n.Terms) -> Value:
    if isinstance(options, r.Rows):
        rows = scope.compiler.rows(options)
        option = rows.shown[0].load()
    elif not value.is_term and None not in (names := list(spelled_out(options))):
        tests = [scope.compared("=", value, scope.value(e.Text(name or ""))).expr for name in names]
        return derived(reduce(or_, tests), "truth", value)
    elif value.usable().is_term and value.is_node and not is_relational(options):
        rows = Relation(scope.compiler.block())
        option = Value(rows.block.variable("option"), "text", is_node=True, is_term=True, is_total=True)
        scope.compiler.facts.terms(rows.block, options, option.expr, whole=True)
    else:
        raise unsaid(f"whether {value.called} is among the things of a plan")
    rows, block = rows.where(option.is_known(rows.block)), scope.block
    if (pair := keys.shared(block, value, rows.block, option)) is None:
        raise unsaid(f"whether {value.called} is among the values of {option.called}")
    key, matches = block.variable("key"), rows.layered().block
    block.bind(key, keys.never_missing(value, pair[0]))
    matches.bind(key, pair[1])
    distinct(block, matches, [key, found := matches.named("found", TRUE)], opening="OPTIONAL ")
    if value.is_total:
        return derived(bound(found), "truth", value, is_total=True)
    # As in SQL, even a missing value is not among no values.
    scope.compiler.repeat()
    otherwise = only_if(block, ~_has_rows(scope, rows), FALSE)
    return derived(choose(value.is_known(block), bound(found), otherwise), "truth", value)

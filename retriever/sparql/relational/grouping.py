"""One row for each combination of some keys."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from indices.time.value import Precision
from retriever.execution.empty_periods import limits
from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.relational.grouping import needed_summaries, unnamed
from retriever.sparql.compiling.empty_periods import every_period
from retriever.sparql.compiling.expressions import TRUE, Expr, bound
from retriever.sparql.relational import times
from retriever.sparql.relational.expressions import Expressions
from retriever.sparql.relational.relation import Field, Relation, SortKey, distinct, sort_keys
from retriever.sparql.relational.summaries import Summaries
from retriever.sparql.relational.values import Value, unsaid

if TYPE_CHECKING:
    from retriever.sparql.relational.compiler import Compiler

_HAVE_A_VALUE_FOR_NO_ROWS = ("sum", "count", "count-distinct")


def aggregate(c: Compiler, plan: r.Grouping) -> Relation:
    rows, by = c.rows(plan.rows).layered(), list(dict.fromkeys(plan.by))
    needed = {node: own for measure in plan.measures for node, own in needed_summaries(measure, by).items()}
    fields = [Expressions(c, rows).field(node) for node in by]
    keys = [field.load().showable().as_key(rows.block) for field in fields]
    for at, node in enumerate(by):
        if isinstance(unnamed(node), e.Period):
            rows, keys[at] = c.dated(rows, keys[at]), replace(keys[at], is_total=True)
    is_real = TRUE
    if len(by) == 1 and isinstance(period := unnamed(by[0]), e.Period) and any(map(_counts, needed.values())):
        rows, keys[0], is_real = _with_empty_periods(c, rows, period, keys[0])
    summaries = Summaries(Expressions(c, rows), [part for key in keys for part in key.variables], is_real)
    measures = {node: summaries.measure(summary) for node, summary in needed.items()}
    result = _grouped(c, Relation(summaries.finished()), fields, keys, measures)
    named = {
        own: key for node, key in zip(by, result.group_keys, strict=True) for own in (node, unnamed(node))
    }
    result = replace(result, computed={**result.computed, **named})
    values = [Expressions(c, result).value(node) for node in plan.measures]
    return replace(result, fields=(*result.fields, *map(Field.of, values)), natural=_order(result, values))


def _counts(summary: e.GroupValue) -> bool:
    return isinstance(summary, e.Size) or (
        isinstance(summary, e.Summary) and summary.kind in _HAVE_A_VALUE_FOR_NO_ROWS
    )


def _with_empty_periods(
    c: Compiler, rows: Relation, plan: e.Period, key: Value
) -> tuple[Relation, Value, Expr]:
    """Adds a blank row for each period of the range. The condition tells the real rows from these."""
    assert isinstance(plan.unit, Precision)
    c.repeat()
    tested: n.Facts = n.Match(None, (), None)
    if rows.tests and Expressions(c, rows).value(plan.value).expr == rows.timed().expr:
        for test, when in rows.tests:
            tested = n.Timed(test, tested, when)
    asked = limits(tested, plan.unit, c.facts.as_of)
    real, blank, both = rows.layered().block, c.block(), c.block()
    period, is_real = both.variable("period"), real.bind(real.variable("isReal"), TRUE)
    real.bind(period, key.expr)
    blank.bind(period, every_period(blank, rows.block, times.edge_of(rows.block, key), plan.unit, asked))
    both.union([real, blank])
    clock = key.clock.model_copy(update={"usual": key.clock.usual and asked[:2] == (None, None)})
    return replace(rows, block=both), replace(key, expr=period, clock=clock), bound(is_real)


def _grouped(
    c: Compiler,
    rows: Relation,
    fields: Sequence[Field],
    keys: Sequence[Value],
    measures: Mapping[n.Plan, Value],
) -> Relation:
    """The keys are its fields, and the measures are among its `computed`."""
    origin = c.next_origin()
    origins = frozenset([origin])
    keys = [replace(key, origins=origins, is_unique=len(keys) == 1) for key in keys]
    fields = [
        Field.of(key, own.qualifier, own.base and own.base._replace(origin=origin))
        for own, key in zip(fields, keys, strict=True)
    ]
    moments = [field for field in fields if field.load().type == "time"]
    return replace(
        rows,
        fields=tuple(fields),
        computed={node: replace(value, origins=origins) for node, value in measures.items()},
        group_keys=tuple(keys),
        start=moments[0] if len(moments) == 1 else None,
        is_moment=True,
    )


def _order(rows: Relation, measures: Sequence[Value]) -> tuple[SortKey, ...]:
    """Names go by their measure, highest first. Times and numbers go by themselves."""
    keys = [part for key in rows.group_keys for part in sort_keys(rows.block, key, key.expr, False)]
    amounts = [value for value in measures if value.type == "number"]
    if not keys or not amounts or any(key.type in ("time", "number") for key in rows.group_keys):
        return tuple(keys)
    return (*sort_keys(rows.block, amounts[0], amounts[0].expr, True), *keys)


def different(c: Compiler, rows: Relation) -> Relation:
    if rows.sorting:
        raise unsaid("the order of distinct rows that were sorted before. Sort them afterwards")
    keys, block = [field.load().showable().as_key(rows.block) for field in rows.shown], c.block()
    distinct(block, rows.block, [part for key in keys for part in key.variables])
    result = _grouped(c, Relation(block), rows.shown, keys, {})
    return replace(result, group_keys=(), is_partly_sorted=rows.is_partly_sorted)

"""One row for each combination of some keys."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.plan.walk import children
from retriever.relational import checks, summaries
from retriever.relational.empty_periods import with_empty_periods
from retriever.relational.expressions import parts
from retriever.relational.intervals import RowTime
from retriever.relational.relation import Citation, Origin, Relation, SortKey, over, sort_keys
from retriever.relational.statement import any_of, listed
from retriever.relational.summaries import Measure
from retriever.relational.values import Value, group_by
from retriever.relational.windows import with_windows

if TYPE_CHECKING:
    from retriever.relational.compiler import Compiler


def aggregate(
    compiler: Compiler, rows: Relation, by: Sequence[n.Plan], measures: Sequence[n.Plan]
) -> Relation:
    by = list(dict.fromkeys(by))
    needed = {
        node: summary for measure in measures for node, summary in needed_summaries(measure, by).items()
    }
    inner = [child for summary in needed.values() for child in children(summary)]
    rows = with_windows(compiler, rows, [*by, *inner])
    rows, keys = compiler.usable(rows, by)
    rows = rows.knowing(dict(zip(by, keys, strict=True)))
    periods = [node for node in by if isinstance(unnamed(node), e.Period)]
    for node, key in zip(by, keys, strict=True):
        if node in periods:
            compiler.checks.append(checks.undated(rows, f"{key.sql} IS NULL"))
            rows = rows.where(f"{key.sql} IS NOT NULL")
    for summary in dict.fromkeys(needed.values()):
        rows = summaries.prepared(compiler, rows, summary, by)
    keys = [rows.computed[node] for node in by]
    group = group_by(keys)
    found = {node: summaries.measure(compiler, rows, summary, group) for node, summary in needed.items()}
    result = grouped(compiler, rows, keys, found)
    result = result.knowing(
        {own: key for node, key in zip(by, result.group_keys, strict=True) for own in (node, unnamed(node))}
    )
    if len(by) == 1 and isinstance(period := unnamed(by[0]), e.Period):
        is_own_time = (
            rows.time is not None and compiler.usable(rows, [period.value])[1][0].sql == rows.time.start.sql
        )
        result = with_empty_periods(
            compiler, result, period.unit, found, rows.asked if is_own_time else (None, None)
        )
    result, values = compiler.values(result, measures)
    keys = list(result.group_keys)
    return _ordered(replace(result, fields=(*keys, *values)), keys, values)


def unnamed(node: n.Plan) -> n.Plan:
    return unnamed(node.value) if isinstance(node, e.Renamed) else node


def needed_summaries(node: n.Plan, by: Sequence[n.Plan]) -> dict[n.Plan, e.GroupValue]:
    """What a measure needs from the grouping. A column that is no key must have one value in each group."""
    if not isinstance(node, r.Expression) or node in map(unnamed, by):
        return {}
    if isinstance(node, e.GroupValue):
        return {node: node}
    is_plain = not any(isinstance(part, e.GroupValue | e.Windowed) for part in parts(node))
    reads_rows = any(isinstance(part, e.Column | e.OwnTime | e.Length | e.Holds) for part in parts(node))
    is_key_name = isinstance(node, e.Column) and any(
        isinstance(key, e.Renamed) and key.name == node.name for key in by
    )
    if is_plain and reads_rows and not isinstance(node, e.Descending) and not is_key_name:
        return {node: e.Summary("only", node)}
    return {own: summary for child in children(node) for own, summary in needed_summaries(child, by).items()}


def grouped(
    compiler: Compiler, rows: Relation, keys: Sequence[Value], measures: Mapping[n.Plan, Measure]
) -> Relation:
    """The keys are its fields, and the measures are among its `computed`."""
    group, number = group_by(keys), compiler.next_origin()
    step = compiler.statement.step("grouped", f"{rows.clauses} GROUP BY {listed(group) or '()'}")
    own = frozenset([number])

    def of_group(sql: str, name: str) -> str:
        return step.select(sql if sql in group and "\0" in sql else f"min({sql})", name)

    new_keys = [replace(key.moved(of_group), origins=own, is_shadowed=False) for key in keys]
    identity = tuple(of_group(sql, "key") for sql in group)
    computed: dict[object, Value] = {
        node: replace(measure.value.moved(step.select), origins=own) for node, measure in measures.items()
    }
    used = rows.where(any_of(measure.uses for measure in measures.values())) if measures else rows
    citations = [
        Citation((*identity, computed[node].sql), rows.where(measure.uses), (*group, measure.attained))
        for node, measure in measures.items()
        if measure.attained
    ]
    if not citations or len(citations) < len(measures):
        citations = [Citation(identity, used, tuple(group), is_whole=True)]
    moments = [key for key in new_keys if key.type == "time"]
    time = RowTime(moments[0]) if len(moments) == 1 else None
    things = tuple(key for key in new_keys if key.type != "time") if time else ()
    origin = Origin(
        number,
        "group",
        identity or (step.select("0", "key"),),
        unique=frozenset(key.name for key in new_keys),
        thing=tuple(group_by(things)),
        moment=sort_keys(time.start)[0].sql if time else None,
    )
    order = [*(part for key in new_keys for part in sort_keys(key)), *map(SortKey, identity)]
    return Relation(
        step.sql,
        tuple(new_keys),
        origins=(origin,),
        citations=tuple(citations),
        time=time,
        things=things,
        natural=tuple(order),
        group_keys=tuple(new_keys),
        computed=computed,
    )


def _ordered(rows: Relation, keys: Sequence[Value], measures: Sequence[Value]) -> Relation:
    """Names go by their measure, highest first. Times and numbers go by themselves."""
    amounts = [value for value in measures if value.type == "number" and value.unit_sql is None]
    if not keys or not amounts or any(key.type in ("time", "number") for key in keys):
        return rows
    return replace(rows, natural=(*sort_keys(amounts[0], descending=True), *rows.natural))


def distinct(compiler: Compiler, rows: Relation) -> Relation:
    """Each row keeps the place of the first that is like it."""
    position = Value(f"row_number() {over((), rows.order)}", "number", "position", scale=0)
    node = e.RowNumber()
    rows = rows.knowing({node: position}).sealed(compiler.statement, "numbered")
    first = Measure(replace(position, sql=f"min({rows.computed[node].sql})"))
    result = grouped(compiler, rows, rows.shown, {node: first})
    order = (SortKey(result.computed[node].sql),)
    return replace(result, computed={}, natural=order, sorting=order if rows.sorting else (), group_keys=())

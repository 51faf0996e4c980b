"""The measures of a grouping: sums, counts and the like, with each joined row counted once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from indices.errors import InputError
from indices.time.value import MONTHS_IN, SECONDS_IN
from retriever.execution.calendar import MEAN_MONTH
from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan.phrases import units
from retriever.relational import checks, times
from retriever.relational.relation import Origin, Relation, SortKey, over, sort_keys
from retriever.relational.statement import TRUE, all_of, listed, surely
from retriever.relational.values import Value, group_by, like
from retriever.relational.windows import first_of, repeating

if TYPE_CHECKING:
    from retriever.relational.compiler import Compiler

_COUNTED_ONCE = ("sum", "average", "median", "count")
_NAMES = {
    "sum": "total",
    "min": "lowest",
    "max": "highest",
    "count": "count of",
    "count-distinct": "different",
}
_SUMMARISE = "Use a summary, such as sum or average."
_TIME_NAMES = {"min": "earliest", "max": "latest"}


class Measure(NamedTuple):
    value: Value
    uses: str = TRUE
    """Whether it rests on a row."""
    attained: str | None = None
    """For a lowest or highest value: the row's own, since only those that have it are evidence."""
    of_nothing: str | None = None
    """Its value in a period with no rows, if it has one."""


def heading(kind: e.SummaryKind, name: str, is_time: bool = False) -> str:
    return f"{(_NAMES | _TIME_NAMES if is_time else _NAMES).get(kind, kind)} {name}"


def prepared(compiler: Compiler, rows: Relation, node: e.GroupValue, by: Sequence[n.Plan]) -> Relation:
    """With the operands of the measure among `computed`, and any windows that it needs."""
    if isinstance(node, e.Coverage):
        return _with_runs(compiler, rows, node, by)
    assert isinstance(node, e.Summary | e.Size | e.Percent)
    conditions = (node.condition,) if isinstance(node, e.Percent) else node.where
    rows, test = compiler.condition(rows, conditions)
    rows = rows.knowing({("test", node): test})
    if not isinstance(node, e.Summary):
        return rows
    is_shown = node.kind in ("only", "count")
    rows, (value,) = (compiler.values if is_shown else compiler.usable)(rows, [node.value], within=test.sql)
    rows = rows.knowing({("value", node): value})
    if node.kind not in _COUNTED_ONCE or not (origins := repeating(rows, value)):
        return rows
    keys = group_by(rows.computed[key] for key in by)
    compiler.checks += checks.repeats(rows.where(test.sql), value, origins, keys)
    first = first_of(origins, [*keys, surely(test.sql)])
    return rows.knowing({("first", node): first}).sealed(compiler.statement, "marked")


def measure(compiler: Compiler, rows: Relation, node: e.GroupValue, keys: Sequence[str]) -> Measure:
    if isinstance(node, e.Coverage):
        return _coverage(rows, node)
    test = rows.computed["test", node].sql
    if isinstance(node, e.Size):
        return Measure(Value(f"count(*){_filter(test)}", "number", "count", scale=0), test, of_nothing="0")
    if isinstance(node, e.Percent):
        sql = f"(100 * count(*){_filter(test)} / nullif(count({test}), 0))"
        return Measure(Value(sql, "number", "percent", unit="%"), f"({test} IS NOT NULL)")
    assert isinstance(node, e.Summary)
    value, first = rows.computed["value", node], rows.computed.get(("first", node))
    tested, has_value = rows.where(test), f"({value.sql} IS NOT NULL)"
    if node.kind != "only":
        compiler.checks += checks.strays(tested, value)
    if node.kind.startswith("count"):
        counted = f"DISTINCT {_with_unit(value)}" if node.kind == "count-distinct" else value.sql
        sql = f"count({counted}){_filter(all_of([test, first.sql if first else TRUE]))}"
        count = Value(sql, "number", heading(node.kind, value.name), scale=0)
        return Measure(count, all_of([test, has_value]), of_nothing="0")
    compiler.checks += checks.one_unit(tested, value, keys)
    chosen = _filter(all_of([test, has_value]))
    if node.kind == "only" and (origin := _renamed_thing(rows, value)):
        return _latest_name(compiler, rows, value, origin, test, keys)
    if node.kind == "only":
        compiler.checks.append(checks.one_value(tested, value, keys, _SUMMARISE))
        only = value.moved(lambda sql, _: f"min({sql}){_filter(test)}")
        return Measure(replace(only, unit_sql=value.unit_sql and f"min({value.unit_sql}){chosen}"), test)
    unit = value.unit_sql and f"min({value.unit_sql}){chosen}"
    name = heading(node.kind, value.name, value.type == "time")
    if node.kind in ("min", "max"):
        key = sort_keys(value)[0].sql
        sql = (
            f"{node.kind}({value.sql})"
            if key == value.sql
            else f"arg_{node.kind}({value.sql}, row({key}, {value.sql}))"
        )
        extreme = replace(like(value, sql + chosen), name=name, unit_sql=unit, strays=(), is_level=False)
        return Measure(extreme, all_of([test, has_value]), attained=value.sql)
    value = value.need("number", f"({node.kind} ...)")
    call = {
        "sum": f"sum({value.sql})",
        "average": f"avg({value.sql})",
        "median": f"median({value.sql}::DOUBLE)",
    }
    sql = call[node.kind] + _filter(all_of([test, first.sql if first else TRUE]))
    is_sum = node.kind == "sum"
    if is_sum:
        compiler.checks += checks.one_time(tested, value, keys)
    summary = Value(
        sql,
        "number",
        name,
        scale=value.scale if is_sum else None,
        unit=value.unit,
        unit_sql=unit,
        is_level=value.is_level,
    )
    return Measure(
        summary, all_of([test, has_value]), of_nothing="0" if is_sum and not value.is_level else None
    )


def _renamed_thing(rows: Relation, value: Value) -> Origin | None:
    """The origin of a name, if it has a row for each name that a thing has had."""
    for origin in rows.origins:
        if value.origins == {origin.number} and value.base and origin.table and origin.has_versions:
            is_name = value.base.column.name in origin.table.meaning.label
            is_in_order = not any(encoding.ambiguity for encoding in origin.table.encodings)
            return origin if is_name and origin.moment and is_in_order else None
    return None


def _latest_name(
    compiler: Compiler, rows: Relation, name: Value, origin: Origin, test: str, keys: Sequence[str]
) -> Measure:
    """A group of one thing has one name even if that changed."""
    thing = f"row({listed(origin.thing)})"
    several = f"count(DISTINCT {thing}) > 1"
    compiler.checks.append(checks.one_value(rows.where(test), name, keys, _SUMMARISE, several))
    order = f"row({origin.moment} IS NOT NULL, {origin.moment}, {origin.identity[0]})"
    return Measure(name.moved(lambda sql, _: f"arg_max({sql}, {order}){_filter(test)}"), test)


def _filter(condition: str) -> str:
    return "" if condition == TRUE else f" FILTER (WHERE {condition})"


def _with_unit(value: Value) -> str:
    if value.unit_sql is None:
        return value.key
    return f"CASE WHEN {value.sql} IS NOT NULL THEN row({value.sql}, {value.unit_sql}) END"


def _with_runs(compiler: Compiler, rows: Relation, node: e.Coverage, by: Sequence[n.Plan]) -> Relation:
    """Joins the stints of each group that overlap or touch. One row of each run gets its start and stop."""
    if rows.timed("duration").end is None:
        raise InputError("(duration ...) needs rows with a start and an end, and these have one time.")

    def stint(rows: Relation) -> tuple[list[str], str, str]:
        time = rows.timed("duration")
        stop = time.stop(compiler.now)
        keys = [*group_by(rows.computed[key] for key in by), f"({stop} IS NULL)"]
        return keys, times.lo(time.start), stop

    def step(rows: Relation, **sql: str) -> Relation:
        known = {(name, node): Value(own, "number", name) for name, own in sql.items()}
        return rows.knowing(dict(known.items())).sealed(compiler.statement, "stints")

    keys, start, stop = stint(rows)
    compiler.checks.append(checks.undated(rows, all_of([f"({stop} IS NULL)", rows.timed("duration").lasts])))
    earlier = over(keys, [SortKey(start)], "RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW EXCLUDE GROUP")
    rows = step(rows, opens=f"CASE WHEN coalesce(max({stop}) {earlier} < {start}, TRUE) THEN {start} END")
    keys, start, stop = stint(rows)
    rows = step(rows, start=f"max({rows.computed['opens', node].sql}) {over(keys, [SortKey(start)])}")
    keys, _, stop = stint(rows)
    run = over([*keys, rows.computed["start", node].sql])
    return step(rows, stop=f"CASE WHEN row_number() {run} = 1 THEN max({stop}) {run} END")


def _coverage(rows: Relation, node: e.Coverage) -> Measure:
    """Each run gives its calendar months. The days left over from several add up to mean months."""
    start, stop = (f"{rows.computed[name, node].sql}::TIMESTAMP" for name in ("start", "stop"))
    if node.unit in SECONDS_IN:
        sql = f"(sum(date_sub('second', {start}, {stop})) // {SECONDS_IN[node.unit]})"
    else:
        months = f"date_sub('month', {start}, {stop})"
        rest = f"sum(date_sub('second', {start} + to_months({months}::INTEGER), {stop})) // {MEAN_MONTH}"
        total = f"sum({months}) + CASE WHEN count({stop}) > 1 THEN {rest} ELSE 0 END"
        sql = f"(({total}) // {MONTHS_IN[node.unit]})"
    return Measure(Value(sql, "number", units(node.unit), scale=0, unit=units(node.unit, 1)))

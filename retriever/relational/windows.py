"""Values that depend on other rows. Each becomes a column of a step, where later expressions find it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.relational import checks
from retriever.relational.expressions import parts
from retriever.relational.relation import Citation, Origin, Relation, SortKey, over, sort_keys
from retriever.relational.statement import TRUE
from retriever.relational.values import Value, derived

if TYPE_CHECKING:
    from retriever.relational.compiler import Compiler

_SO_FAR = "ROWS UNBOUNDED PRECEDING"


def with_windows(compiler: Compiler, rows: Relation, nodes: Sequence[n.Plan]) -> Relation:
    for node in dict.fromkeys(part for own in nodes for part in parts(own)):
        if isinstance(node, e.Windowed) and node not in rows.computed:
            rows = _with_window(compiler, rows, node)
    return rows


def without_windows(rows: Relation) -> Relation:
    """What one operator computed over its rows would be different over the rows of the next."""
    kept: dict[object, Value] = {
        node: value
        for node, value in rows.computed.items()
        if isinstance(node, n.Plan) and not any(isinstance(part, e.Windowed) for part in parts(node))
    }
    return replace(rows, computed=kept)


def ordered(compiler: Compiler, rows: Relation, nodes: Sequence[n.Plan]) -> tuple[Relation, list[SortKey]]:
    plain = [node.value if isinstance(node, e.Descending) else node for node in nodes]
    rows, values = compiler.usable(rows, plain)
    keys: list[SortKey] = []
    for node, value in zip(nodes, values, strict=True):
        compiler.checks += checks.strays(rows, value)
        compiler.checks += checks.one_unit(rows, value, [key.sql for key in keys])
        keys += sort_keys(value, isinstance(node, e.Descending))
    return rows, keys


def sequence(
    compiler: Compiler, rows: Relation, order: Sequence[n.Plan], by_time: bool = True
) -> tuple[Relation, list[SortKey], str]:
    """The order in which rows follow each other, and the condition that a row has a place in it."""
    if order:
        rows, keys = ordered(compiler, rows, order)
    elif rows.sorting or not by_time or rows.time is None:
        return rows, list(rows.order), TRUE
    else:
        time = rows.timed("previous")
        keys = [*sort_keys(time.start), *(sort_keys(time.end) if time.end else ())]
    return rows, [*keys, *rows.order], f"({keys[0].sql} IS NOT NULL)"


def repeating(rows: Relation, value: Value) -> list[Origin]:
    """The origins of a value if a join may have repeated it, and otherwise none."""
    origins = [origin for origin in rows.origins if origin.number in value.origins]
    return origins if all(origin.is_repeated for origin in origins) else []


def first_of(origins: Sequence[Origin], keys: Sequence[str], order: Sequence[SortKey] = ()) -> Value:
    """A window that is true for one of the rows that repeat the same origins within a group."""
    identity = [sql for origin in origins for sql in origin.identity]
    return Value(f"(row_number() {over([*keys, *identity], order)} = 1)", "truth", "counts")


def _with_window(compiler: Compiler, rows: Relation, node: e.Windowed) -> Relation:
    assert isinstance(node, e.Sequential | e.Standing | e.RowNumber)
    inner = () if isinstance(node, e.RowNumber) else (node.value,)
    is_added = not isinstance(node, e.RowNumber) and node.kind in ("running-sum", "share")
    if is_added and not isinstance(node, e.RowNumber):
        rows = _with_firsts(compiler, rows, node)
    rows, values = compiler.usable(rows, [*node.by, *inner])
    keys = [value.key for value in values[: len(node.by)]]
    if isinstance(node, e.RowNumber):
        rows, order, is_placed = sequence(compiler, rows, node.order, by_time=False)
        sql = _if(is_placed, f"row_number() {over(keys, order)}")
        result = Value(sql, "number", "position", scale=0)
    elif isinstance(node, e.Sequential) and not is_added:
        rows, result = _neighbour(compiler, rows, node, values[-1], keys)
    elif is_added:
        rows, result = _added(compiler, rows, node, values[-1].need("number", f"({node.kind} ...)"), keys)
    else:
        value = values[-1]
        compiler.checks += [*checks.one_unit(rows, value, keys), *checks.strays(rows, value)]
        sql = _if(f"{value.sql} IS NOT NULL", f"rank() {over(keys, sort_keys(value, True))}")
        result = Value(sql, "number", "rank", scale=0)
    return rows.knowing({node: result}).sealed(compiler.statement, "windowed")


def _if(condition: str, sql: str) -> str:
    return sql if condition == TRUE else f"(CASE WHEN {condition} THEN {sql} END)"


def _with_firsts(compiler: Compiler, rows: Relation, node: e.Sequential | e.Standing) -> Relation:
    """Marks the rows in which a value that a join repeats is counted."""
    rows, (*by, value) = compiler.usable(rows, [*node.by, node.value])
    if not (origins := repeating(rows, value)):
        return rows
    order = sequence(compiler, rows, node.order)[1] if isinstance(node, e.Sequential) else rows.order
    first = first_of(origins, [own.key for own in by], order)
    return rows.knowing({("first", node): first}).sealed(compiler.statement, "marked")


def _neighbour(
    compiler: Compiler, rows: Relation, node: e.Sequential, value: Value, keys: list[str]
) -> tuple[Relation, Value]:
    rows, order, is_placed = sequence(compiler, rows, node.order)
    window = over(keys if is_placed == TRUE else [*keys, is_placed], order)

    def beside(sql: str, _: str) -> str:
        return _if(is_placed, f"{'lag' if node.kind == 'previous' else 'lead'}({sql}) {window}")

    neighbours = [
        replace(own.moved(beside), hop=1, is_whole=False)
        for own in rows.citations
        if own.keys and not own.hop
    ]
    result = replace(value.moved(beside), name=f"{node.kind} {value.name}", qualifier="", origins=frozenset())
    return rows.citing(neighbours), result


def _added(
    compiler: Compiler, rows: Relation, node: e.Sequential | e.Standing, value: Value, keys: list[str]
) -> tuple[Relation, Value]:
    for check in (checks.one_unit, checks.one_time):
        compiler.checks += check(rows, value, keys)
    compiler.checks += checks.strays(rows, value)
    first = rows.computed.get(("first", node))
    total = f"sum({_if(first.sql, value.sql) if first else value.sql})"
    everything = rows
    if isinstance(node, e.Standing):
        sql = f"(100 * {value.sql}::DOUBLE / nullif({total} {over(keys)}, 0))"
        result = derived(sql, "number", name="share", unit="%")
    else:
        rows, order, is_placed = sequence(compiler, rows, node.order)
        sql = _if(is_placed, f"{total} {over(keys, order, _SO_FAR)}")
        unit = value.unit_sql and f"any_value({value.unit_sql}) {over(keys)}"
        result = Value(
            sql, "number", f"running {value.name}", scale=value.scale, unit=value.unit, unit_sql=unit
        )
    return rows.citing([Citation(tuple(keys), everything, tuple(keys), hop=1)]), result

"""The union, intersection and difference of rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from indices.errors import InputError
from indices.tables.sql import literal
from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.relational import comparing, times
from retriever.relational.grouping import grouped
from retriever.relational.relation import Citation, Relation, SortKey, over
from retriever.relational.scanning import scan
from retriever.relational.statement import all_of, any_of, negated
from retriever.relational.summaries import Measure
from retriever.relational.values import Value, folded_text, group_by

if TYPE_CHECKING:
    from retriever.relational.compiler import Compiler

_SQL_PARTS = ("sql", "identity", "unit_sql")


def combine(compiler: Compiler, operator: n.SetOperator, operands: Sequence[Relation]) -> Relation:
    """Whole rows of one table are the same if they are the same row, and others if their values are."""
    table = operands[0].whole_rows_of
    if table is None or any(operand.whole_rows_of is not table for operand in operands):
        return _by_value(compiler, operator, operands)
    rows = scan(compiler, table)
    row = rows.origins[0].identity[0]
    tests = [f"({row} IN (SELECT {own.origins[0].identity[0]} {own.clauses}))" for own in operands]
    cited = [Citation((row,), own, own.origins[0].identity) for own in _cited(operator, operands)]
    return rows.where(_chosen(operator, tests)).citing(cited)


def _cited(operator: n.SetOperator, operands: Sequence[Relation]) -> Sequence[Relation]:
    return operands[:1] if operator == "except" else operands


def _chosen(operator: n.SetOperator, tests: Sequence[str]) -> str:
    if operator == "except":
        return all_of([tests[0], *map(negated, tests[1:])])
    return all_of(tests) if operator == "and" else any_of(tests)


def _alike(column: Sequence[Value]) -> list[Value]:
    """One column of each operand, in a form that they can share."""
    if unusable := next((value.ambiguity for value in column if value.ambiguity), None):
        raise InputError(unusable)
    values = [comparing.read_as(value, other) for value in column for other in [_model(column)]]
    if len({value.type for value in values}) > 1:
        values = list(map(comparing.as_text, values))
    elif values[0].type == "time":
        values = times.alike(values)
    if values[0].type == "text" and not all(value.is_term for value in values):
        keys = [comparing.matching_keys(value, values[0]) for value in values[1:]]
        is_exact = all(
            pair == (value.sql, values[0].sql) for pair, value in zip(keys, values[1:], strict=True)
        )
        is_same_thing = all(value.identity and value.base == values[0].base for value in values)
        values = [
            value
            if is_same_thing
            else replace(value, identity=None if is_exact else folded_text(value.sql), is_term=False)
            for value in values
        ]
    if len({value.unit for value in values} - {None}) > 1 or any(value.unit_sql for value in values):
        values = [
            replace(
                value, unit=None, unit_sql=value.unit_sql or (literal(value.unit) if value.unit else "NULL")
            )
            for value in values
        ]
    return [replace(value, written=None) for value in values]


def _model(column: Sequence[Value]) -> Value:
    return next((value for value in column if value.type == "time"), column[0])


def _by_value(compiler: Compiler, operator: n.SetOperator, operands: Sequence[Relation]) -> Relation:
    widths = sorted({len(operand.shown) for operand in operands})
    if len(widths) > 1:
        raise InputError(
            f"({operator} ...) needs rows with the same columns, and has {widths[0]} and {widths[-1]}."
        )
    columns = [_alike(column) for column in zip(*(operand.shown for operand in operands), strict=True)]
    slots = [
        (at, part) for at, column in enumerate(columns) for part in _SQL_PARTS if getattr(column[0], part)
    ]
    selects = [
        f"SELECT {number} AS operand, row_number() {over((), operand.order)} AS place, "
        + ", ".join(f"{getattr(columns[at][number], part) or 'NULL'} AS {part}{at}" for at, part in slots)
        + f" {operand.clauses}"
        for number, operand in enumerate(operands)
    ]
    step = compiler.statement.step("stacked", f"FROM ({' UNION ALL '.join(selects)})")
    fields = [_stacked(column) for column in columns]
    for at, part in slots:
        moved: dict[str, Any] = {part: step.select(f"{part}{at}", fields[at].name)}
        fields[at] = replace(fields[at], **moved)
    operand, place = step.select("operand", "operand"), step.select("place", "place")
    citations = [
        Citation(tuple(group_by(fields)), own, tuple(group_by([column[number] for column in columns])))
        for number, own in enumerate(_cited(operator, operands))
    ]
    first, is_kept = e.RowNumber(), e.Size()
    tests = [f"bool_or({operand} = {number})" for number in range(len(operands))]
    measures: dict[n.Plan, Measure] = {
        first: Measure(Value(f"min(row({operand}, {place}))", "number", "position")),
        is_kept: Measure(Value(_chosen(operator, tests), "truth", "kept")),
    }
    stacked = Relation(step.sql, tuple(fields), citations=tuple(citations))
    rows = grouped(compiler, stacked, fields, measures)
    order = (SortKey(rows.computed[first].sql),)
    return replace(rows.where(rows.computed[is_kept].sql), computed={}, natural=order, group_keys=())


def _stacked(column: Sequence[Value]) -> Value:
    first, scales = column[0], [value.scale for value in column if value.scale is not None]
    return replace(
        first,
        scale=max(scales) if len(scales) == len(column) else None,
        base=first.base if all(value.base == first.base for value in column) else None,
        constant=None,
        ongoing=None,
        strays=(),
    )

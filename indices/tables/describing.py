"""What a table was taken to be, in a few plain lines."""

from __future__ import annotations

from collections.abc import Sequence

from indices.tables.nouns import article
from indices.tables.schema import Column, TableSchema
from indices.tables.stored import StoredTable

_MOST_LISTED = 12
_OPEN_ENDS = {"unknown": " (an empty end is unknown)", "point": " (with no end, a moment)", "ongoing": ""}


def describe(table: StoredTable) -> list[str]:
    schema = table.meaning
    rows = f"{table.rows:,} row{'s' * (table.rows != 1)}"
    opening = ", ".join(filter(None, [rows, _what_a_row_is(schema), _names(schema), _time(schema)]))
    lines = [f"{schema.name}: {opening}."]
    if measures := [_measure(one) for one in schema.columns if one.role == "measure" and not one.period]:
        lines.append(f"Measures: {_listed(measures)}.")
    if periods := [one for one in schema.columns if one.period]:
        cells = _measure(periods[0].model_copy(update={"name": schema.period_relation or "value"}))
        is_column = any(one.name == schema.period_relation for one in schema.columns)
        holds = f"what {schema.period_relation} says" if is_column else cells
        lines.append(f"The columns {periods[0].name} to {periods[-1].name} are times, and hold {holds}.")
    lines += [
        f"{_joined(columns)} each hold {article(word)}." for word, columns in schema.participants.items()
    ]
    if links := [f"{' + '.join(one.columns)} refers to {one.table}" for one in schema.foreign_keys]:
        lines.append(f"{'; '.join(links)}.")
    if schema.ignore:
        lines.append(f"Left out: {_listed(schema.ignore)}.")
    return [*lines, *table.notes]


def _what_a_row_is(schema: TableSchema) -> str:
    if schema.key_repeats:
        is_named = len(schema.key) == 1 and schema.noun != "row"
        return f"one or more for each {schema.noun if is_named else _joined(schema.key)}"
    return "" if schema.noun == "row" else f"each {article(schema.noun)}"


def _names(schema: TableSchema) -> str:
    parts = []
    if schema.key and set(schema.key) != set(schema.label):
        parts.append(f"identified by {_joined(schema.key)}")
    if schema.label:
        parts.append(f"named by {_joined(schema.label)}")
    return ", ".join(parts)


def _time(schema: TableSchema) -> str:
    if schema.time:
        return f"dated by {schema.time}"
    if schema.start and schema.end:
        return f"lasting from {schema.start} to {schema.end}{_OPEN_ENDS[schema.open_end]}"
    if schema.start:
        return f"lasting from {schema.start}{_OPEN_ENDS[schema.open_end]}"
    return f"lasting until {schema.end}" if schema.end else ""


def _measure(column: Column) -> str:
    unit = column.unit or (column.unit_column and f"in the unit of {column.unit_column}")
    unit = None if unit and f"({unit})" in column.name else unit
    details = ", ".join(filter(None, [unit, column.over_time]))
    return f"{column.name} ({details})" if details else column.name


def _listed(items: Sequence[str]) -> str:
    more = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + f" and {more:,} more" * (more > 0)


def _joined(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))

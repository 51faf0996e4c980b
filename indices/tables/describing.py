"""What a table was taken to be, in a few plain lines."""

from __future__ import annotations

import re
from collections.abc import Sequence

from indices.tables.nouns import article
from indices.tables.schema import Column, TableSchema
from indices.tables.stored import StoredTable
from indices.text import relation_words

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
        return f"one or more for each {_joined(schema.key)}"
    # A noun that only repeats the table's name, such as `weather`, may not be what a row is.
    is_own = not set(schema.noun.split()) <= set(re.findall(r"[^\W\d_]+", relation_words(schema.name)))
    return f"each {article(schema.noun)}" if is_own and schema.noun != "row" else ""


def _names(schema: TableSchema) -> str:
    parts, is_key = [], set(schema.key) == set(schema.label)
    if schema.key and not is_key and not schema.key_repeats:
        parts.append(f"identified by {_joined(schema.key)}")
    if schema.label and not (is_key and schema.key_repeats):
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
    unit = None if unit and re.search(rf"(?<![^\W_]){re.escape(unit)}(?![^\W_])", column.name) else unit
    details = ", ".join(filter(None, [unit, column.over_time]))
    return f"{column.name} ({details})" if details else column.name


def _listed(items: Sequence[str]) -> str:
    if (more := len(items) - _MOST_LISTED) < 2:
        return ", ".join(items)
    return f"{', '.join(items[:_MOST_LISTED])} and {more:,} more"


def _joined(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))

"""Typing new rows as the table that they are for, and widening that table to hold them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import polars as pl

from indices.errors import InputError
from indices.options import BuildOptions
from indices.reading.columns import named_column
from indices.reading.problems import shown
from indices.tables.cells.names import is_case_sensitive
from indices.tables.cells.table import read_cells
from indices.tables.content import RawTable, TypedTable
from indices.tables.database import fetch
from indices.tables.encoding import LINE, SOURCE, Encoding, state_column, value_column, written_column
from indices.tables.inference.periods import periods_of
from indices.tables.pieces import rows_of
from indices.tables.schema import Column, TableSchema
from indices.tables.stored import StoredTable
from indices.tables.widening import widened
from indices.text import name_key

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_PARTS = (value_column, written_column, state_column)
_SAMPLED = 500
_FIRST_ROWS = 8000


@dataclass(frozen=True)
class Incoming:
    """One source's rows, with each cell at its position in the table."""

    rows: pl.DataFrame
    encodings: dict[int, Encoding]
    """By position, of the columns that the source has and that hold any value."""
    units: dict[int, str]
    positions: frozenset[int]
    """Of all the columns that the source has."""
    notes: tuple[str, ...]


def fitted(
    raw: RawTable,
    held: StoredTable,
    table: StoredTable,
    options: BuildOptions,
    cursor: DuckDBPyConnection,
    is_excerpt: bool = False,
) -> tuple[Incoming, StoredTable]:
    """`held` is the table as it is stored, and `table` as earlier sources of this update have widened it.

    An excerpt of the table's own file has its dates and numbers written as the table's are.
    """
    raw = _under_own_headings(raw, table.meaning, options)
    columns, encodings = list(table.meaning.columns), list(table.encodings)
    position = {column.name: at for at, column in enumerate(columns)}
    counted = ", ".join(f"count({value_column(at)})" for at in range(len(held.encodings)))
    [counts] = cursor.execute(f"SELECT {counted} FROM {rows_of(held)}").fetchall()
    # A column that has been empty so far is whatever its first cells are.
    is_open = {at for at, count in enumerate(counts) if not count and encodings[at] == held.encodings[at]}
    told = [
        column
        if is_excerpt and column.type != "text" and encodings[at].storage != "text"
        else _as_told(column, encodings[at])
        for at, column in enumerate(columns)
        if column.name in raw.headings and (at not in is_open or column.type != "text")
    ]
    typed = read_cells(
        raw, replace(options, types=()), table.meaning.model_copy(update={"columns": tuple(told)})
    )
    series, own_encodings, units = [typed.rows[SOURCE], typed.rows[LINE]], {}, {}
    for source_at, (column, own) in enumerate(zip(typed.schema.columns, typed.encodings, strict=True)):
        if own.ambiguity:
            raise InputError(f"{raw.source}: {own.ambiguity}")
        at = position.setdefault(column.name, len(columns))
        cells = typed.rows.select(
            pl.col(part(source_at)).alias(part(at))
            for part in _PARTS
            if part(source_at) in typed.rows.columns
        )
        has_values = cells[value_column(at)].is_not_null().any()
        if at == len(columns):
            columns.append(_new_column(column, table.meaning))
            encodings.append(own)
        elif has_values and at in is_open:
            columns[at], encodings[at] = column if column.type != columns[at].type else columns[at], own
        elif has_values:
            if own.storage == "text" and at < len(counts):
                cells = _as_spelled_before(cells, at, columns[at], held, cursor)
            columns[at], encodings[at] = _holding_both(
                columns[at], encodings[at], column, own, typed, source_at, held, cursor
            )
        series += cells.get_columns()
        if has_values:
            own_encodings[at] = own
        if column.unit:
            units[at] = column.unit
    rows, every = pl.DataFrame(series), range(len(columns))
    is_changed = {at for at, own in own_encodings.items() if own != encodings[at]}
    is_changed |= {at for at, own in enumerate(table.encodings) if own != encodings[at]}
    wider = table.model_copy(
        update={
            "meaning": table.meaning.model_copy(update={"columns": tuple(columns)}),
            "encodings": tuple(encodings),
            "with_written": table.with_written
            | is_changed
            | {at for at in every if written_column(at) in rows},
            "with_state": table.with_state | {at for at in every if state_column(at) in rows},
        }
    )
    positions = frozenset(position[name] for name in raw.headings)
    return Incoming(rows, own_encodings, units, positions, typed.notes), wider


def _under_own_headings(raw: RawTable, schema: TableSchema, options: BuildOptions) -> RawTable:
    """Without the ignored columns, and with the table's spelling of each heading that it has."""
    known, ignored = [column.name for column in schema.columns], [*schema.ignore, *options.ignore]
    kept: dict[str, int] = {}
    for at, heading in enumerate(raw.headings):
        if named_column(ignored, heading) is None or (heading in known and heading not in options.ignore):
            found = named_column(known, heading)
            is_taken = (
                found is not None and known[found] != heading and known[found] in (*raw.headings, *kept)
            )
            kept[heading if found is None or is_taken else known[found]] = at
    if not kept:
        raise InputError(f"{raw.source}: every column is ignored.")
    declared = {
        name: raw.declared_types[raw.headings[at]]
        for name, at in kept.items()
        if raw.headings[at] in raw.declared_types
    }
    cells = raw.cells.select("line", **{str(new): str(old) for new, old in enumerate(kept.values())})
    return replace(raw, headings=tuple(kept), cells=cells, declared_types=declared)


def _as_told(column: Column, encoding: Encoding) -> Column:
    """The order of dates and the decimal mark belong to a file. A column that was left as text stays so."""
    kind = "text" if encoding.storage == "text" else column.type
    return column.model_copy(update={"type": kind, "day_first": None, "decimal_comma": None})


def _new_column(column: Column, schema: TableSchema) -> Column:
    """A further period is like the table's others."""
    like = next((one for one in schema.columns if one.period and one.type == column.type), None)
    if like and (period := periods_of(one.name for one in (*schema.columns, column)).get(column.name)):
        return like.model_copy(
            update={"name": column.name, "period": period, "unit": column.unit or like.unit}
        )
    return column


def _holding_both(
    column: Column,
    encoding: Encoding,
    new: Column,
    own: Encoding,
    typed: TypedTable,
    source_at: int,
    held: StoredTable,
    cursor: DuckDBPyConnection,
) -> tuple[Column, Encoding]:
    if encoding.ambiguity:
        return column, encoding
    largest = 0.0
    if {encoding.storage, own.storage} <= {"integer", "decimal"} and encoding != own:
        largest = typed.rows.select(pl.col(value_column(source_at)).cast(pl.Float64).abs().max()).item()
        if (at := _position(held.meaning.columns, column.name)) is not None:
            [(most,)] = cursor.execute(
                f"SELECT max(abs({value_column(at)}::DOUBLE)) FROM {rows_of(held)}"
            ).fetchall()
            largest = max(largest, most or 0)
    if (wider := widened(encoding, own, largest)) is None:
        raise InputError(
            f"{typed.rows[SOURCE][0]}: the cells under {shown(column.name)} are of another kind than those "
            f"in the table {shown(held.name)}. Mend them, or run `tkgqa index` again with all the rows."
        )
    if column.unit and new.unit and column.unit != new.unit:
        wider = Encoding(storage="amount")
    unit = None if wider.storage == "amount" else column.unit or new.unit
    return column.model_copy(update={"unit": unit}), wider


def _position(columns: Sequence[Column], name: str) -> int | None:
    return next((at for at, column in enumerate(columns) if column.name == name), None)


def _as_spelled_before(
    cells: pl.DataFrame, at: int, column: Column, held: StoredTable, cursor: DuckDBPyConnection
) -> pl.DataFrame:
    """A name that the table has in another case, spacing or accents gets the table's spelling."""
    value, written = value_column(at), written_column(at)
    if at not in held.with_written and column.role not in ("name", "category"):
        return cells
    stored = written if at in held.with_written else "NULL::VARCHAR"
    given, rows = (
        cells[value].drop_nulls().unique(),
        f"SELECT {value} AS value, {stored} AS written FROM {rows_of(held)}",
    )
    # The first rows have all the values of most categories.
    for limit in (f"LIMIT {_FIRST_ROWS}", ""):
        known = fetch(cursor, f"SELECT DISTINCT * FROM ({rows} {limit})")
        values = known["value"].drop_nulls().unique()
        if (new := given.filter(~given.is_in(values.implode()))).is_empty():
            return cells
    read_as = dict(
        known.filter(pl.col("written").is_in(new.implode())).select("written", "value").iter_rows()
    )
    schema = held.meaning
    has_id = column.name in schema.label and column.name not in schema.key and schema.key
    if (
        column.role in ("name", "category")
        and not has_id
        and not is_case_sensitive(values.sort()[:_SAMPLED].to_list())
    ):
        spellings: dict[str, list[str]] = {}
        for name in values:
            spellings.setdefault(name_key(name), []).append(name)
        read_as = {
            name: own[0] for name in new if len(own := spellings.get(name_key(name), [])) == 1
        } | read_as
    if not read_as:
        return cells
    before = pl.when(pl.col(value).is_in(list(read_as))).then(value)
    return cells.with_columns(
        pl.col(value).replace(read_as),
        (pl.coalesce(written, before) if written in cells else before).alias(written),
    )

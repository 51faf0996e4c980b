"""Given rows in the encodings of the table that they are for, and digests by which rows are compared."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

import polars as pl

from indices.options import BuildOptions
from indices.tables.content import RawTable
from indices.tables.database import ArrowStream, fetch
from indices.tables.encoding import LINE, ROW, SOURCE, CellState, state_column, value_column, written_column
from indices.tables.pieces import rows_of, select_cells
from indices.tables.sql import printed
from indices.tables.stored import StoredTable
from indices.updating.tables.fitting import fitted

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

OLD = "old"
"""The position of the held row that a given one is paired with."""


class GivenRows:
    """They are the cursor's table `given`, numbered through all their sources."""

    def __init__(
        self, raws: Sequence[tuple[RawTable, BuildOptions]], held: StoredTable, cursor: DuckDBPyConnection
    ) -> None:
        self._cursor, self.sources, table = cursor, [], held
        for raw, options in raws:
            incoming, table = fitted(raw, held, table, options, cursor)
            self.sources.append(incoming)
        self.table = table
        """Widened to hold them."""
        self.selects: list[str] = []
        """For each source, what can follow FROM."""
        parts, first = [], 0
        for number, own in enumerate(self.sources):
            rows = own.rows.with_columns((first + pl.int_range(pl.len())).alias(ROW))
            cursor.register(f"incoming{number}", ArrowStream(rows))
            cells = select_cells(own.encodings, own.units, set(rows.columns), table)
            parts.append(f"SELECT {cells} FROM incoming{number} AS piece")
            self.selects.append(f"(FROM given WHERE {ROW} >= {first} AND {ROW} < {first + rows.height})")
            first += rows.height
        if parts:
            cursor.execute(f"CREATE OR REPLACE TEMP TABLE given AS {' UNION ALL '.join(parts)}")
        self._at = {column.name: at for at, column in enumerate(table.meaning.columns)}

    def merged(self, pairs: pl.DataFrame, positions: Collection[int], cited: str = "given") -> pl.DataFrame:
        """The given rows in `pairs`. Outside these `positions`, each has the old row's cells."""
        table, columns = self.table, [f"{cited}.{SOURCE}", f"{cited}.{LINE}"]
        for at in range(len(table.encodings)):
            parts = [value_column(at), *[written_column(at)] * (at in table.with_written)]
            parts += [state_column(at)] * (at in table.with_state)
            columns += [f"{'given' if at in positions else 'held'}.{part}" for part in parts]
        self._cursor.register("pairs", ArrowStream(pairs.select(ROW, OLD)))
        return fetch(
            self._cursor,
            f"SELECT {', '.join(columns)} FROM pairs JOIN given USING ({ROW}) "
            f"LEFT JOIN {rows_of(table)} AS held ON held.{ROW} = pairs.{OLD} ORDER BY pairs.{ROW}",
        )

    def described(self, rows: str, positions: Collection[int], new: Collection[int] = ()) -> pl.DataFrame:
        """Digests of each row's cells in these columns. `new` are those that the held rows do not have."""
        schema, known = self.table.meaning, sorted(set(positions) - set(new))
        end = self._at[schema.end] if schema.end and self._at[schema.end] not in new else None
        has_end = "NULL::BOOLEAN" if end is None or end not in known else f"{value_column(end)} IS NOT NULL"
        plain = [at for at in known if at != end and schema.columns[at].role != "measure"]
        described = {
            "whole": self._digest(known),
            "all": self._digest(range(len(schema.columns))),
            "endless": "NULL::UBIGINT" if end is None else self._digest(at for at in known if at != end),
            "unmeasured": self._digest(plain) if plain else "NULL::UBIGINT",
            "keyless": self._digest(at for at in known if schema.columns[at].name not in schema.key),
            "key": self._key_digest(schema.key, positions),
            "identity": self._key_digest(_identity(self.table), positions),
            "is_open": f"coalesce(NOT ({has_end}), false)",
            "is_closed": f"coalesce({has_end}, false)",
            "has_new_cells": " OR ".join(f"cell{at} IS NOT NULL" for at in new) or "false",
        }
        listed = ", ".join(f'{sql} AS "{name}"' for name, sql in described.items())
        cells = ", ".join(f"{self._cell(at)} AS cell{at}" for at in range(len(schema.columns)))
        query = (
            f"SELECT {ROW}, {SOURCE}, {LINE}, {listed} FROM (SELECT *, {cells} FROM {rows}) ORDER BY {ROW}"
        )
        return fetch(self._cursor, query)

    def _cell(self, at: int) -> str:
        """The value as it prints, or a stray as it is written, after its position and length."""
        text = printed(value_column(at), self.table.encodings[at])
        if at in self.table.with_state:
            stray = f"CASE WHEN {state_column(at)} = {CellState.STRAY:d} THEN {written_column(at)} END"
            text = f"coalesce({text}, {stray})"
        return f"'{at} ' || strlen({text}) || ' ' || {text}"

    @staticmethod
    def _digest(positions: Iterable[int]) -> str:
        """An empty cell adds nothing, so a row keeps its digest when its table gets a column."""
        return f"md5_number_lower(concat('', {', '.join(f'cell{at}' for at in positions) or 'NULL'}))"

    def _key_digest(self, names: Sequence[str], positions: Collection[int]) -> str:
        """Null for a row that lacks a part of the key."""
        own = [self._at[name] for name in names]
        if not own or not set(own) <= set(positions):
            return "NULL::UBIGINT"
        key = (f"{value_column(self._at[name])} IS NOT NULL" for name in self.table.meaning.key)
        return f"CASE WHEN {' AND '.join(key)} THEN {self._digest(own)} END"


def _identity(table: StoredTable) -> tuple[str, ...]:
    """The columns in which a row agrees with the one that it corrects, whatever file it comes from.

    A thing may have another row for another time, and may have two at one time unless they give a level.
    """
    schema = table.meaning
    when = tuple(filter(None, (schema.time, schema.start)))
    if not schema.key:
        return ()
    if not schema.key_repeats:
        return schema.key if schema.is_event else (*schema.key, *when)
    measures = [column.over_time for column in schema.columns if column.role == "measure"]
    others = [
        one.name for one in schema.columns if one.role not in ("measure", "text") and one.name != schema.end
    ]
    return tuple(others) if when and "level" in measures and "flow" not in measures else ()


def paired(given: pl.DataFrame, held: pl.DataFrame, *on: str) -> pl.DataFrame:
    """`_row` and `old`. The first of the given rows that agree goes with the first of the held, and so on."""
    turn = pl.int_range(pl.len()).over(on).alias("turn")
    left, right = given.select(ROW, *on, turn), held.select(pl.col(ROW).alias(OLD), *on, turn)
    return left.join(right, on=[*on, "turn"], maintain_order="left").select(ROW, OLD)


def unpaired(
    given: pl.DataFrame, held: pl.DataFrame, pairs: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    return (
        given.join(pairs, on=ROW, how="anti", maintain_order="left"),
        held.join(pairs, left_on=ROW, right_on=OLD, how="anti", maintain_order="left"),
    )


def once(given: pl.DataFrame) -> pl.DataFrame:
    """Files that overlap state their common rows once. Two equal rows of one file are two."""
    copy = pl.int_range(pl.len()).over("whole", SOURCE)
    return given.filter(pl.struct("whole", copy.alias("copy")).is_first_distinct())


def with_key_checked(table: StoredTable, keys: pl.Series) -> StoredTable:
    """`keys` has the digest of each row's key."""
    if not keys.drop_nulls().is_duplicated().any():
        return table
    return table.model_copy(update={"meaning": table.meaning.model_copy(update={"key_repeats": True})})

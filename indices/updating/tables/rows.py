"""Which of some rows a table already holds, and which of its rows they replace."""

from __future__ import annotations

import hashlib
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import polars as pl

from indices.errors import InputError
from indices.options import BuildOptions
from indices.reading.problems import shown
from indices.tables.content import RawTable
from indices.tables.database import ArrowStream, fetch
from indices.tables.encoding import LINE, ROW, SOURCE, CellState, state_column, value_column, written_column
from indices.tables.pieces import rows_of, select_cells
from indices.tables.sql import printed
from indices.tables.stored import StoredTable
from indices.updating.tables.fitting import fitted

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_LISTED = 10
_OLD = "old"
"""The number of the held row that a given one replaces."""


@dataclass(frozen=True)
class TableChange:
    table: StoredTable
    """As it will be, but for its pieces, removals and counts."""
    added: pl.DataFrame = field(default_factory=pl.DataFrame)
    """In the table's encodings, and without `_row`."""
    removed: Sequence[int] = ()
    closed: int = 0
    """How many of the removed rows come back, among the added, with an end."""
    unchanged: int = 0

    def counts(self) -> dict[str, int]:
        added, removed = self.added.height - self.closed, len(self.removed) - self.closed
        return {"added": added, "removed": removed, "closed": self.closed, "unchanged": self.unchanged}

    def digest(self) -> str:
        rows = self.added.hash_rows().to_numpy().tobytes() if self.added.height else b""
        return hashlib.sha256(f"{self.table.meaning!r} {self.removed!r}".encode() + rows).hexdigest()


class Comparison:
    """Given rows beside those of a table. The second of two equal rows matches only a second one."""

    def __init__(
        self, raws: Sequence[RawTable], held: StoredTable, options: BuildOptions, cursor: DuckDBPyConnection
    ) -> None:
        self._cursor, self._held, sources, table = cursor, held, [], held
        for raw in raws:
            incoming, table = fitted(raw, held, table, options, cursor)
            sources.append(incoming)
        if len({own.positions for own in sources}) > 1:
            raise InputError(
                f"The files for the table {shown(held.name)} have different columns. Give one at a time."
            )
        self.table, self._positions = table, sources[0].positions
        self._notes = [note for own in sources for note in own.notes]
        selects, first = [], 0
        for number, own in enumerate(sources):
            rows = own.rows.with_columns((first + pl.int_range(pl.len())).alias(ROW))
            cursor.register(f"incoming{number}", ArrowStream(rows))
            cells = select_cells(own.encodings, own.units, set(rows.columns), table)
            selects.append(f"SELECT {cells} FROM incoming{number} AS piece")
            first += rows.height
        cursor.execute(f"CREATE OR REPLACE TEMP TABLE given AS {' UNION ALL '.join(selects)}")
        self._known = sorted(at for at in self._positions if at < len(held.encodings))
        self._at = {column.name: at for at, column in enumerate(table.meaning.columns)}

    def adding(self) -> TableChange:
        """A row with an end closes the open row that it continues, and an open row does not reopen that."""
        given, held = self._described("given", SOURCE), self._described(rows_of(self.table))
        count, given = given.height, given.unique(["whole", "copy"], keep="first", maintain_order=True)
        equal = _paired(given, held, "whole", "copy")
        new, unstated = _unpaired(given, held, equal)
        outdated = _paired(new.filter("is_open"), unstated.filter("is_closed"), "endless")
        new, unstated = _unpaired(new, unstated, outdated)
        closing = _paired(new.filter("is_closed"), unstated.filter("is_open"), "endless")
        new, unstated = _unpaired(new, unstated, closing)
        is_single = pl.col("identity").is_not_null() & pl.col("identity").is_unique()
        singles = [
            own.filter(is_single).join(rest, on=ROW, how="semi")
            for own, rest in ((given, new), (held, unstated))
        ]
        correcting = _paired(*singles, "identity")
        new, _ = _unpaired(new, unstated, correcting)
        completing = equal.join(given.filter("has_new_cells"), on=ROW, how="semi")
        pairs = pl.concat(
            [closing, correcting, completing, new.select(ROW, pl.lit(None, pl.Int64).alias(_OLD))]
        )
        if correcting.height:
            places = _places(given.join(correcting, on=ROW, how="semi"))
            warnings.warn(
                f"Rows that replace an earlier row of {self.table.name} with their key: {places}.",
                stacklevel=1,
            )
        for note in self._notes if pairs.height else ():
            warnings.warn(f"{self.table.name}: {note}", stacklevel=1)
        kept = held.join(pairs, left_on=ROW, right_on=_OLD, how="anti")
        keys = pl.concat([kept["key"], given.join(pairs, on=ROW, how="semi")["key"]]).drop_nulls()
        table = self.table
        if keys.is_duplicated().any():
            table = table.model_copy(
                update={"meaning": table.meaning.model_copy(update={"key_repeats": True})}
            )
        removed = pairs[_OLD].drop_nulls().to_list()
        return TableChange(table, self.merged(pairs), removed, closing.height, count - pairs.height)

    def removing(self) -> TableChange:
        """Only a row goes that is equal in every column that is given, and that no other row could be."""
        given, held = self._described("given", SOURCE), self._described(rows_of(self.table))
        count, given = given.height, given.unique(["whole", "copy"], keep="first", maintain_order=True)
        equal = _paired(given.remove(pl.col("has_new_cells")), held, "whole", "copy")
        missing, unstated = _unpaired(given, held, equal)
        if (
            len(self._known) < len(self._held.encodings)
            and (vague := given.join(unstated, on="whole", how="semi")).height
        ):
            raise InputError(
                f"Rows that fit several of {self.table.name}, so nothing was removed: {_places(vague)}. "
                "Give all of the table's columns."
            )
        if missing.height:
            warnings.warn(f"Rows that {self.table.name} does not hold: {_places(missing)}.", stacklevel=1)
        return TableChange(self._held, removed=equal[_OLD].to_list(), unchanged=count - equal.height)

    def replacing(self, rows: Sequence[int]) -> pl.DataFrame:
        """These rows of the table, each with the cells of the given row at its position."""
        return self.merged(pl.DataFrame({ROW: range(len(rows)), _OLD: rows}), cited="held")

    def merged(self, pairs: pl.DataFrame, cited: str = "given") -> pl.DataFrame:
        """The given rows in `pairs`. In a column that they lack, each has the replaced row's cell."""
        table, columns = self.table, [f"{cited}.{SOURCE}", f"{cited}.{LINE}"]
        for at in range(len(table.encodings)):
            parts = [value_column(at)]
            parts += [written_column(at)] * (at in table.with_written) + [state_column(at)] * (
                at in table.with_state
            )
            columns += [f"{'given' if at in self._positions else 'held'}.{part}" for part in parts]
        self._cursor.register("pairs", ArrowStream(pairs))
        return fetch(
            self._cursor,
            f"SELECT {', '.join(columns)} FROM pairs JOIN given USING ({ROW}) "
            f"LEFT JOIN {rows_of(table)} AS held ON held.{ROW} = pairs.{_OLD} ORDER BY pairs.{ROW}",
        )

    def _described(self, rows: str, *apart: str) -> pl.DataFrame:
        """Digests of each row's cells. `copy` numbers the equal rows that also agree on `apart`."""
        table, schema = self.table, self.table.meaning
        end = self._at[schema.end] if schema.end and self._at[schema.end] in self._known else None
        is_open = is_closed = "false"
        if end is not None:
            is_closed = f"{value_column(end)} IS NOT NULL"
            is_open = f"{value_column(end)} IS NULL"
        new_cells = [f"{self._cell(at)} IS NOT NULL" for at in self._positions.difference(self._known)]
        described = {
            "whole": self._digest(self._known),
            "endless": self._digest(at for at in self._known if at != end) if end is not None else "''",
            "key": self._key_digest(() if schema.key_repeats else schema.key),
            "identity": self._key_digest(_identity(table)),
            "is_open": is_open,
            "is_closed": is_closed,
            "has_new_cells": " OR ".join(new_cells) or "false",
        }
        listed = ", ".join(f'{sql} AS "{name}"' for name, sql in described.items())
        found = fetch(self._cursor, f"SELECT {ROW}, {SOURCE}, {LINE}, {listed} FROM {rows} ORDER BY {ROW}")
        return found.with_columns(copy=pl.int_range(pl.len()).over("whole", *apart))

    def _cell(self, at: int) -> str:
        """The value as it prints, or a stray as it is written."""
        text = printed(value_column(at), self.table.encodings[at])
        if at not in self.table.with_state:
            return text
        stray = f"CASE WHEN {state_column(at)} = {CellState.STRAY:d} THEN {written_column(at)} END"
        return f"coalesce({text}, {stray})"

    def _digest(self, positions: Iterable[int]) -> str:
        cells = (f"coalesce(strlen({cell}) || ':' || {cell}, '-')" for cell in map(self._cell, positions))
        return f"unhex(md5(concat({', '.join(cells) or 'NULL'})))"

    def _key_digest(self, names: Sequence[str]) -> str:
        """Null for a row that lacks a part of the key."""
        positions = [self._at[name] for name in names]
        if not positions or not self._positions.issuperset(positions):
            return "NULL::BLOB"
        key = (f"{value_column(self._at[name])} IS NOT NULL" for name in self.table.meaning.key)
        return f"CASE WHEN {' AND '.join(key)} THEN {self._digest(positions)} END"


def _identity(table: StoredTable) -> tuple[str, ...]:
    """The columns in which a row agrees with the one that it corrects. With none, every edited row is new.

    A thing may have another row for another time, and may have two at one time unless they give a level.
    """
    schema = table.meaning
    when = tuple(filter(None, (schema.time, schema.start)))
    if not schema.key:
        return ()
    if not schema.key_repeats:
        return schema.key if schema.is_event else (*schema.key, *when)
    measures = [column.over_time for column in schema.columns if column.role == "measure"]
    others = [column.name for column in schema.columns if column.role not in ("measure", "text")]
    return tuple(others) if when and "level" in measures and "flow" not in measures else ()


def _paired(given: pl.DataFrame, held: pl.DataFrame, *on: str) -> pl.DataFrame:
    """`_row` and `old`. The first of the given rows that agree goes with the first of the held, and so on."""
    turn = pl.int_range(pl.len()).over(on).alias("turn")
    left, right = given.select(ROW, *on, turn), held.select(pl.col(ROW).alias(_OLD), *on, turn)
    return left.join(right, on=[*on, "turn"], maintain_order="left").select(ROW, _OLD)


def _unpaired(
    given: pl.DataFrame, held: pl.DataFrame, pairs: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    return (
        given.join(pairs, on=ROW, how="anti", maintain_order="left"),
        held.join(pairs, left_on=ROW, right_on=_OLD, how="anti", maintain_order="left"),
    )


def _places(rows: pl.DataFrame) -> str:
    places = [f"{source}:{line}" for source, line in rows.select(SOURCE, LINE)[:_LISTED].iter_rows()]
    return f"{rows.height:,} ({', '.join(places)}{', ...' * (rows.height > _LISTED)})"

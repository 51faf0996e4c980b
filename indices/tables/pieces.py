"""A table's rows as SQL over its pieces: those of the build, and those that updates added and removed."""

from __future__ import annotations

from indices.tables.encoding import LINE, ROW, SOURCE, state_column, value_column, written_column
from indices.tables.sql import printed
from indices.tables.stored import Piece, Place, StoredTable
from indices.tables.widening import converted

REMOVED_IN = "_version"
"""Beside a removed row's number, the version of the index that removed it."""


def located(place: Place) -> str:
    return f"file{place.file}.main.{place.name}"


def rows_of(table: StoredTable) -> str:
    """What can follow FROM. The columns are those of `indices.tables.encoding`."""
    (first, *later), removals = table.pieces, table.removals
    if not later and not removals and (first.encodings, first.next_row) == (table.encodings, table.next_row):
        return located(first)
    rows = " UNION ALL ".join(select_piece(piece, located(piece), table) for piece in table.pieces)
    conditions = [f"{ROW} < {table.next_row}"]
    if removals:
        removed = " UNION ALL ".join(f"FROM {located(place)}" for place in removals)
        conditions.append(
            f"{ROW} NOT IN (SELECT {ROW} FROM ({removed}) WHERE {REMOVED_IN} <= {table.version})"
        )
    return f"(FROM ({rows}) WHERE {' AND '.join(conditions)})"


def select_piece(piece: Piece, rows: str, table: StoredTable) -> str:
    """A query for the piece's `rows` with the columns and encodings that the table has now."""
    columns = [ROW, SOURCE, LINE]
    for at, (own, wanted) in enumerate(zip(piece.encodings, table.encodings, strict=True)):
        value, written, state = value_column(at), written_column(at), state_column(at)
        columns.append(f"{converted(value, own, wanted, piece.units.get(at))} AS {value}")
        if at in table.with_written:
            text = written if at in piece.with_written else "NULL::VARCHAR"
            if own != wanted:
                text = f"coalesce({text}, {printed(f'piece.{value}', own)})"
            columns.append(f"{text} AS {written}")
        if at in table.with_state:
            columns.append(f"{state if at in piece.with_state else 'NULL::UTINYINT'} AS {state}")
    return f"SELECT {', '.join(columns)} FROM {rows} AS piece"

"""A table's rows as SQL over its pieces: those of the build, and those that updates added and removed."""

from __future__ import annotations

from collections.abc import Container, Mapping

from indices.tables.encoding import LINE, ROW, SOURCE, Encoding, state_column, value_column, written_column
from indices.tables.sql import printed
from indices.tables.stored import Piece, Place, StoredTable
from indices.tables.widening import converted

REMOVED_IN = "_version"
"""Beside a removed row's number, the version of the index that removed it."""


def located(place: Place) -> str:
    return f"file{place.file}.main.{place.name}"


def rows_of(table: StoredTable) -> str:
    """What can follow FROM. The columns are those of `indices.tables.encoding`."""
    first, removals = table.pieces[0], table.removals
    pieces = [first, *(piece for piece in table.pieces[1:] if piece.first_row < table.next_row)]
    is_whole = len(pieces) == 1 and not removals and first.next_row == table.next_row
    parts = (first.encodings, first.with_written, first.with_state)
    if is_whole and parts == (table.encodings, table.with_written, table.with_state):
        return located(first)
    rows = " UNION ALL ".join(select_piece(piece, table) for piece in pieces)
    conditions = [f"{ROW} < {table.next_row}"]
    if removals:
        removed = " UNION ALL ".join(f"FROM {located(place)}" for place in removals)
        conditions.append(
            f"{ROW} NOT IN (SELECT {ROW} FROM ({removed}) WHERE {REMOVED_IN} <= {table.version})"
        )
    return f"(FROM ({rows}) WHERE {' AND '.join(conditions)})"


def select_piece(piece: Piece, table: StoredTable) -> str:
    """A query for the piece's rows with the columns and encodings that the table has now."""
    stored = {*map(written_column, piece.with_written), *map(state_column, piece.with_state)}
    cells = select_cells(dict(enumerate(piece.encodings)), piece.units, stored, table)
    return f"SELECT {cells} FROM {located(piece)} AS piece"


def select_cells(
    encodings: Mapping[int, Encoding], units: Mapping[int, str], stored: Container[str], table: StoredTable
) -> str:
    """The table's columns, from rows called `piece` that have values in these encodings.

    `stored` has the names of their other columns.
    """
    columns = [ROW, SOURCE, LINE]
    for at, wanted in enumerate(table.encodings):
        own, value = encodings.get(at), f"piece.{value_column(at)}"
        written, state = written_column(at), state_column(at)
        columns.append(f"{converted(value, own, wanted, units.get(at))} AS {value_column(at)}")
        if at in table.with_written:
            text = f"piece.{written}" if written in stored else "NULL::VARCHAR"
            if own and own != wanted:
                text = f"coalesce({text}, {printed(value, own)})"
            columns.append(f"{text} AS {written}")
        if at in table.with_state:
            columns.append(f"{state if state in stored else 'NULL::UTINYINT'} AS {state}")
    return ", ".join(columns)

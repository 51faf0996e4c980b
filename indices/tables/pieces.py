"""A table's rows as SQL over its pieces: those of the build, and those that updates added."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Mapping

from indices.tables.encoding import LINE, ROW, SOURCE, Encoding, state_column, value_column, written_column
from indices.tables.sql import literal, printed
from indices.tables.stored import Piece, Place, StoredTable
from indices.tables.widening import converted

ARRANGED = "arranged"
"""The database in memory that has the runs of each table's `Arrangement`."""
_MOST_ROWS_SORTED = 20_000


def located(place: Place) -> str:
    return f"file{place.file}.main.{place.name}"


def runs_of(table: StoredTable) -> str:
    return f"{ARRANGED}.main.runs{table.id}"


def rows_of(table: StoredTable, runs: str | None = None) -> str:
    """What can follow FROM. The columns are those of `indices.tables.encoding`, and `_row` is a position.

    `runs` is a table to use in place of the table's own arrangement.
    """
    first = table.pieces[0]
    parts = (first.encodings, first.with_written, first.with_state)
    if table.block_bits is None and parts == (table.encodings, table.with_written, table.with_state):
        return located(first)
    rows = " UNION ALL ".join(select_piece(piece, table) for piece in table.pieces)
    if table.block_bits is None:
        return f"({rows})"
    # SQL promises no order, but a small table is read by people, who expect that of their file.
    order = f" ORDER BY piece.{ROW} + to_position" * (table.rows <= _MOST_ROWS_SORTED)
    return (
        f"(SELECT piece.* REPLACE (piece.{ROW} + to_position AS {ROW}, ({LINE} + to_line)::INT AS {LINE}) "
        f"FROM ({rows}) AS piece JOIN {runs or runs_of(table)} ON piece.{ROW} >> {table.block_bits} = block "
        f"AND piece.{ROW} >= first_row AND piece.{ROW} < next_row{order})"
    )


def written_cells(table: StoredTable) -> list[str]:
    """For each column, SQL for its cell as it was written."""
    texts = (printed(value_column(at), encoding) for at, encoding in enumerate(table.encodings))
    return [
        f"coalesce({written_column(at)}, {text})" if at in table.with_written else text
        for at, text in enumerate(texts)
    ]


def may_mention(table: StoredTable, names: Iterable[str]) -> str:
    """A quick condition that every row meets which holds one of the names, in any case or accents."""
    row = f"strip_accents(lower(concat_ws(' ', {', '.join(written_cells(table))})))"
    words = {max(re.findall(r"[^\W_]+", name) or [name], key=len) for name in names}
    tests = (f"contains({row}, strip_accents(lower({literal(word)})))" for word in sorted(words))
    return " OR ".join(tests) or "false"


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

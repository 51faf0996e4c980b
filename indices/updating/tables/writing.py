"""Storing changes of tables as one more file of rows. Removed rows stay, so old versions stay whole."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

import polars as pl

from indices.storage.files import StoredFile
from indices.storage.manifest import Manifest
from indices.storage.writer import Writer
from indices.tables.database import new_file, piece_for, write_frame
from indices.tables.encoding import ROW, SOURCE
from indices.tables.pieces import REMOVED_IN, located
from indices.tables.stored import Piece, Place, StoredTable
from indices.updating.tables.rows import TableChange

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MOST_FILES = 8


def write_changes(
    writer: Writer, manifest: Manifest, changes: Sequence[TableChange], version: int
) -> tuple[tuple[StoredTable, ...], tuple[StoredFile, ...]]:
    """The tables and the files of the next version, whose number is `version`."""
    tables, path = {table.id: table for table in manifest.tables}, writer.new_database()
    earlier = [writer.folder / file.name for file in manifest.rows]
    is_merging, file = len(earlier) >= _MOST_FILES, len(earlier)
    with new_file(path, sum(change.added.height for change in changes), earlier) as connection:
        for change in changes:
            tables[change.table.id] = _changed(connection, change, file, version)
        if is_merging:
            tables = {id: _merged(connection, table, file) for id, table in tables.items()}
    return tuple(tables.values()), (*manifest.rows[: 1 if is_merging else None], writer.seal(path))


def _changed(connection: DuckDBPyConnection, change: TableChange, file: int, version: int) -> StoredTable:
    table, added = change.table, change.added
    pieces, removals, sources = table.pieces, table.removals, table.sources
    if added.height or not pieces:
        rows = added.with_columns((table.next_row + pl.int_range(pl.len())).alias(ROW))
        place = Place(file=file, name=f"rows{table.id}_{version}")
        write_frame(connection, rows, place)
        pieces += (piece_for(rows, table.meaning, table.encodings, place, table.next_row),)
        sources = tuple(dict.fromkeys((*sources, *rows[SOURCE].unique(maintain_order=True))))
    if change.removed:
        removals += (Place(file=file, name=f"removed{table.id}_{version}"),)
        numbers = pl.DataFrame({ROW: change.removed}).with_columns(pl.lit(version).alias(REMOVED_IN))
        write_frame(connection, numbers, removals[-1])
    return table.model_copy(
        update={
            "rows": table.rows + added.height - len(change.removed),
            "next_row": table.next_row + added.height,
            "pieces": pieces,
            "removals": removals,
            "sources": sources,
            "version": version,
        }
    )


def _merged(connection: DuckDBPyConnection, table: StoredTable, file: int) -> StoredTable:
    """Moves all that is not in the first file to the one being written, which will be the second."""

    def moved(places: Sequence[Place], name: str) -> str:
        rows = " UNION ALL BY NAME ".join(f"FROM {located(place)}" for place in places)
        connection.execute(f"CREATE TABLE {located(Place(file=file, name=name))} AS {rows}")
        for place in (place for place in places if place.file == file):
            connection.execute(f"DROP TABLE {located(place)}")
        return name

    pieces: list[Piece] = [piece for piece in table.pieces if not piece.file]
    later = (piece for piece in table.pieces if piece.file)
    for _, group in groupby(later, lambda piece: (piece.encodings, piece.units)):
        alike = list(group)
        update = {
            "file": 1,
            "name": moved(alike, f"rows{table.id}_0_{len(pieces)}"),
            "next_row": alike[-1].next_row,
            "with_written": frozenset().union(*(piece.with_written for piece in alike)),
            "with_state": frozenset().union(*(piece.with_state for piece in alike)),
        }
        pieces.append(alike[0].model_copy(update=update))
    removals = [Place(file=1, name=moved(table.removals, f"removed{table.id}_0"))] if table.removals else []
    return table.model_copy(update={"pieces": tuple(pieces), "removals": tuple(removals)})

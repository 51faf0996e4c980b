"""Storing changes of tables as one more file of rows. Removed rows stay, so old versions stay whole."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

import polars as pl

from indices.index import Index
from indices.storage.writer import Writer
from indices.tables.arrangement import Arrangement, placed
from indices.tables.database import new_file, piece_for, write_frame
from indices.tables.encoding import ROW, SOURCE
from indices.tables.pieces import located
from indices.tables.stored import Piece, Place, StoredTable
from indices.updating.tables.change import TableChange

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MOST_FILES = 8


def write_changes(
    writer: Writer, index: Index, changes: Sequence[TableChange], version: int
) -> tuple[dict[str, Any], dict[int, Arrangement]]:
    """The manifest's fields that change, and each table's arrangement. `version` is the new one's number."""
    manifest = index.manifest
    tables, files = {table.id: table for table in index.tables}, manifest.rows
    orders = {id: index.tables.order(table) for id, table in tables.items()}
    pieces = {id: manifest.pieces(id) for id in (*manifest.table_ids, *(own.table.id for own in changes))}
    new: dict[Place, pl.DataFrame] = {}
    for change in changes:
        table, id = change.table, change.table.id
        if change.order is None:
            del tables[id], orders[id]
            continue
        first = max((piece.next_row for piece in pieces[id]), default=0)
        if change.added.height or not pieces[id]:
            rows = change.added.with_columns((first + pl.int_range(pl.len())).alias(ROW))
            place = Place(file=len(files), name=f"rows{id}_{version}")
            pieces[id].append(piece_for(rows, table.meaning, table.encodings, place, first))
            new[place] = rows
            sources = dict.fromkeys((*table.sources, *rows[SOURCE].unique(maintain_order=True)))
            table = table.model_copy(update={"sources": tuple(sources)})
        tables[id], orders[id] = table, change.order.stored_from(first)
    if new:
        path, is_merging = writer.new_database(), len(files) >= _MOST_FILES
        earlier = [writer.folder / file.name for file in files]
        with new_file(path, sum(rows.height for rows in new.values()), earlier) as connection:
            for place, rows in new.items():
                write_frame(connection, rows, place)
            if is_merging:
                pieces = {id: _merged(connection, id, own, len(files)) for id, own in pieces.items()}
        files = (*files[: 1 if is_merging else None], writer.seal(path))
    return table_fields(tables, orders, pieces) | {"rows": files}, orders


def table_fields(
    tables: Mapping[int, StoredTable],
    orders: Mapping[int, Arrangement],
    pieces: Mapping[int, Sequence[Piece]],
) -> dict[str, Any]:
    """The manifest's `tables` and `retired`. `pieces` are all that each table has had."""
    stored = {id: placed(table, orders[id], pieces[id]) for id, table in sorted(tables.items())}
    retired = {
        id: spare
        for id, own in pieces.items()
        if (spare := tuple(piece for piece in own if id not in stored or piece not in stored[id].pieces))
    }
    return {"tables": tuple(stored.values()), "retired": retired}


def _merged(connection: DuckDBPyConnection, id: int, pieces: Sequence[Piece], file: int) -> list[Piece]:
    """Moves all that is not in the first file to the one being written, which will be the second."""
    kept = [piece for piece in pieces if not piece.file]
    later = (piece for piece in pieces if piece.file)
    for _, group in groupby(later, lambda piece: (piece.encodings, piece.units)):
        alike, name = list(group), f"rows{id}_0_{len(kept)}"
        rows = " UNION ALL BY NAME ".join(f"FROM {located(piece)}" for piece in alike)
        connection.execute(f"CREATE TABLE {located(Place(file=file, name=name))} AS {rows}")
        for piece in (piece for piece in alike if piece.file == file):
            connection.execute(f"DROP TABLE {located(piece)}")
        update = {
            "file": 1,
            "name": name,
            "next_row": alike[-1].next_row,
            "with_written": frozenset().union(*(piece.with_written for piece in alike)),
            "with_state": frozenset().union(*(piece.with_state for piece in alike)),
        }
        kept.append(alike[0].model_copy(update=update))
    return kept

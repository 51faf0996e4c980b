"""The tables as their sources are now.

A table with one source is typed afresh, just as a build would do it, and the rows that come out the same are
not stored again. A table with several sources, or with rows closed by hand, keeps its schema.
"""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import polars as pl

from indices.index import Index
from indices.options import BuildOptions
from indices.tables.content import RawTable, TypedTable
from indices.tables.database import ArrowStream, fetch
from indices.tables.encoding import LINE, ROW, SOURCE, Encoding, state_column, value_column, written_column
from indices.tables.pieces import rows_of, select_cells
from indices.tables.sql import printed
from indices.tables.stored import Piece, StoredTable
from indices.tables.widening import widened
from indices.updating.origins import rows_by_source
from indices.updating.overrides import CLOSED, overridden
from indices.updating.syncing.readings import Plan, Reading
from indices.updating.syncing.rows import shared_table
from indices.updating.tables.change import TableChange
from indices.updating.tables.given import OLD, paired
from indices.updating.tables.new_tables import new_table, typed_beside


def synced_tables(plan: Plan, readings: Sequence[Reading]) -> list[TableChange]:
    """One for each table that is compared, whether or not it changes. Each has all its overrides."""
    index, changes = plan.index, list[TableChange]()
    held = {table.name: table for table in index.tables}
    raws: dict[str, list[tuple[RawTable, Reading]]] = {name: [] for name in held}
    for reading in readings:
        for raw in reading.tables:
            raws.setdefault(raw.name, []).append((raw, reading))
    shared, dropped = set[str](), set[str]()
    for name, table in held.items():
        own, cited = raws[name], rows_by_source(index, table)
        is_all_compared = all(map(plan.compares, cited or table.sources))
        if not own and is_all_compared and table.sources:
            dropped.add(name)
            changes.append(TableChange(table, None, removed=table.rows, is_restated=True))
        elif not (is_all_compared and len(own) == 1 and _is_its_own(index, table, *own[0])):
            shared.add(name)
            if (compared := [pair for pair in own if plan.compares(pair[0].source)]) or any(
                map(plan.compares, cited)
            ):
                changes.append(shared_table(index, table, compared, plan.compares))
            if any(reading.options.schema for _, reading in compared):
                warnings.warn(
                    f"{name} has rows that were added or closed, so it keeps its schema.", stacklevel=1
                )
    ids = count(1 + max(index.manifest.table_ids, default=-1))
    for reading in readings:
        fresh = [raw for raw in reading.tables if raw.name not in shared and raws[raw.name][0][0] is raw]
        if not any(plan.compares(raw.source) for raw in fresh):
            continue
        # The flags of a build must each fit one of its tables, so all of those are typed.
        typed = reading.tables if reading.is_build else fresh
        names = dropped | {raw.name for raw in typed}
        others = [table for name, table in held.items() if name not in names]
        if reading.is_build:
            others = [
                one
                for one in others
                if any(
                    key.table == one.name
                    for own in held.values()
                    if own.name in names
                    for key in own.meaning.foreign_keys
                )
            ]
        for raw, made in zip(typed, _typed(index, typed, others, reading.options), strict=True):
            if any(raw is own for own in fresh) and plan.compares(raw.source):
                known = held.get(raw.name)
                change = new_table(made, known.id if known else next(ids), reading.options)
                changes.append(_sharing_rows(index, known, change) if known else change)
    return _without_keys_to(dropped, index, changes)


def _is_its_own(index: Index, table: StoredTable, raw: RawTable, reading: Reading) -> bool:
    is_first = reading.is_build or table.sources[:1] == (raw.source,)
    return is_first and not overridden(index.overrides, table.id, CLOSED)


def _typed(
    index: Index, raws: Sequence[RawTable], others: Sequence[StoredTable], options: BuildOptions
) -> list[TypedTable]:
    """If the file that `--schema` named is gone, the tables keep what it made of them."""
    if not options.schema or Path(options.schema).exists():
        return typed_beside(raws, others, index.tables, options)
    given = [table.meaning for table in index.tables if any(raw.name == table.name for raw in raws)]
    return typed_beside(raws, others, index.tables, replace(options, schema=None), given)


def _without_keys_to(dropped: set[str], index: Index, changes: list[TableChange]) -> list[TableChange]:
    found = {table.id: TableChange(table, index.tables.order(table)) for table in index.tables}
    changed = {change.table.id: change for change in changes}
    for id, change in (found | changed).items():
        schema = change.table.meaning
        kept = tuple(key for key in schema.foreign_keys if key.table not in dropped)
        if kept != schema.foreign_keys and change.order is not None:
            table = change.table.model_copy(
                update={"meaning": schema.model_copy(update={"foreign_keys": kept})}
            )
            changed[id] = replace(change, table=table, is_restated=True)
    return list(changed.values())


def _holds(wanted: Encoding, own: Encoding) -> bool:
    return wanted.storage == own.storage == "text" or widened(own, wanted) == wanted


def _can_share(piece: Piece, table: StoredTable) -> bool:
    """Whether the table shows all that the piece's rows hold. A hidden cell might show again later."""
    columns = table.meaning.columns
    return (
        len(piece.encodings) <= len(columns)
        and all(map(_holds, table.encodings, piece.encodings))
        and all(columns[at].unit in (unit, None) for at, unit in piece.units.items())
    )


def _sharing_rows(index: Index, held: StoredTable, fresh: TableChange) -> TableChange:
    """The fresh table, with the stored rows in place of those that are equal to them in every way."""
    table, rows, before = fresh.table, fresh.added, index.tables.order(held)
    table = table.model_copy(
        update={"sources": tuple(rows[SOURCE].unique(maintain_order=True)) or held.sources[:1]}
    )
    pairs = pl.DataFrame(schema=dict.fromkeys((ROW, OLD, "move"), pl.Int64))
    if all(_can_share(piece, table) for piece in held.pieces):
        shown = table.model_copy(
            update={
                "rows": held.rows,
                "pieces": held.pieces,
                "block_bits": held.block_bits,
                "with_written": table.with_written.union(*(piece.with_written for piece in held.pieces)),
                "with_state": table.with_state.union(*(piece.with_state for piece in held.pieces)),
            }
        )
        with index.tables.cursor() as cursor:
            cursor.register("fresh", ArrowStream(rows.with_columns(pl.int_range(pl.len()).alias(ROW))))
            cells = select_cells(dict(enumerate(table.encodings)), {}, rows.columns, shown)
            new, old = (
                fetch(cursor, f"SELECT {ROW}, {LINE}, {_digest(shown)} AS digest FROM {own} ORDER BY {ROW}")
                for own in (f"(SELECT {cells} FROM fresh AS piece)", rows_of(shown))
            )
        pairs = paired(new, old, "digest")
        pairs = pairs.with_columns(move=new[LINE].gather(pairs[ROW]) - old[LINE].gather(pairs[OLD]))
    kept = pairs[ROW].to_numpy()
    is_new, moves = np.ones(rows.height, np.bool_), np.zeros(rows.height, np.int64)
    is_new[kept], moves[kept] = False, pairs["move"].to_numpy()
    positions = held.rows + np.cumsum(is_new) - 1
    positions[kept] = pairs[OLD].to_numpy()
    order = before.edited(positions, rows.height - len(kept), moves)
    stored = held.model_dump(include={"rows", "block_bits"}) | {"pieces": held.pieces}
    table = table.model_copy(update=stored)
    return TableChange(
        table, order, rows.filter(is_new), held.rows - len(kept), is_restated=table != held or order != before
    )


def _digest(table: StoredTable) -> str:
    parts = [SOURCE]
    for at, encoding in enumerate(table.encodings):
        parts.append(value_column(at))
        parts += [f"nullif({written_column(at)}, {printed(value_column(at), encoding)})"] * (
            at in table.with_written
        )
        parts += [state_column(at)] * (at in table.with_state)
    return f"hash({', '.join(parts)})"

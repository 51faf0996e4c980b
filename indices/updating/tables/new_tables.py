"""Tables that an update brings, with their foreign keys to those that the index has."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from indices.history.past import NO_ROWS
from indices.index import Index
from indices.options import BuildOptions
from indices.sourcing import flags_for
from indices.tables.content import RawTable, TypedTable
from indices.tables.database import STORED, fetch, piece_for
from indices.tables.encoding import LINE
from indices.tables.inference.tables import type_tables
from indices.tables.schema import Column, TableSchema
from indices.tables.sql import identifier, printed
from indices.tables.store import Tables
from indices.tables.stored import Place, StoredTable
from indices.updating.tables.change import TableChange


def new_tables(raws: Sequence[RawTable], index: Index, options: BuildOptions) -> list[TableChange]:
    typed = typed_beside(raws, list(index.tables), index.tables, options)
    first_id = 1 + max(index.manifest.table_ids, default=-1)
    return [new_table(table, id, options) for id, table in enumerate(typed, first_id)]


def typed_beside(
    raws: Sequence[RawTable],
    others: Sequence[StoredTable],
    tables: Tables,
    options: BuildOptions,
    given: Sequence[TableSchema] = (),
) -> list[TypedTable]:
    """As a build types them, with foreign keys that may refer to the `others`."""
    keyed = [_key_columns(table, tables) for table in others if table.meaning.key and table.rows]
    schemas = [*given, *(schema for _, schema in keyed)]
    return type_tables([*raws, *(raw for raw, _ in keyed)], options, schemas)[: len(raws)]


def _key_columns(table: StoredTable, tables: Tables) -> tuple[RawTable, TableSchema]:
    """As much of a table as a foreign key can refer to."""
    schema = table.meaning
    kept = {
        column: encoding
        for column, encoding in zip(schema.columns, table.encodings, strict=True)
        if column.name in (*schema.key, *schema.label)
    }
    cells = (
        f"coalesce({printed(identifier(one.name), own)}, '') AS \"{at}\""
        for at, (one, own) in enumerate(kept.items())
    )
    with tables.cursor() as cursor:
        rows = fetch(
            cursor,
            f"SELECT {LINE} AS line, {', '.join(cells)} FROM {STORED}.{identifier(table.name)}",
        )
    columns = tuple(
        Column(name=one.name, type=one.type, role=one.role)
        if not own.ambiguity
        else Column(name=one.name, type="text", role="category")
        for one, own in kept.items()
    )
    raw = RawTable(table.name, table.name, tuple(one.name for one in columns), rows, declared_key=schema.key)
    meaning = schema.model_dump(include={"name", "noun", "key", "key_repeats", "label"})
    return raw, TableSchema(**meaning, columns=columns)


def new_table(table: TypedTable, id: int, options: BuildOptions) -> TableChange:
    piece = piece_for(table.rows, table.schema, table.encodings, Place(file=0, name=f"rows{id}"), 0)
    count = table.rows.height
    stored = StoredTable(
        meaning=table.schema,
        encodings=table.encodings,
        rows=0,
        id=id,
        with_written=piece.with_written,
        with_state=piece.with_state,
        notes=table.notes,
        flags=flags_for(table, options),
    )
    return TableChange(stored, NO_ROWS.edited(np.arange(count), count), table.rows, is_restated=True)

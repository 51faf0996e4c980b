"""What a change that is not yet written would add, correct and remove."""

from __future__ import annotations

from dataclasses import replace

import polars as pl

from indices.history.edits import Edits, fact_edits, fact_texts, name_edits, row_edits, row_texts
from indices.history.frames import given_facts, held_facts
from indices.history.past import NO_ROWS
from indices.index import Index
from indices.tables.arrangement import placed
from indices.tables.database import ArrowStream
from indices.tables.encoding import ROW
from indices.tables.pieces import select_cells
from indices.updating.committing import Change
from indices.updating.comparing import Difference
from indices.updating.tables.change import TableChange


def with_edits(index: Index, change: Change) -> Change:
    edits = [_of_rows(index, own) for own in change.of_tables]
    return replace(change, edits=edits + (_of_facts(index, own) if (own := change.of_facts) else []))


def _of_rows(index: Index, change: TableChange) -> Edits:
    table, tables = change.table, index.tables
    held = next((own for own in tables if own.id == table.id), None)
    before, after = tables.order(held) if held else NO_ROWS, change.order or NO_ROWS
    with tables.cursor() as cursor:
        if change.added.width:
            cursor.register(
                "added", ArrowStream(change.added.with_columns(pl.int_range(pl.len()).alias(ROW)))
            )
            cells = select_cells(dict(enumerate(table.encodings)), {}, change.added.columns, table)
            new = row_texts(cursor, table, f"(SELECT {cells} FROM added AS piece)")
        else:
            stored = placed(table, after, index.manifest.pieces(table.id))
            new = row_texts(cursor, table, tables.some_rows(cursor, stored, after.without(before.rows)))
        gone = before.without(after.rows)
        old = row_texts(cursor, held, tables.some_rows(cursor, held, gone)) if held else new.clear()
    return row_edits(table, old, new)


def _of_facts(index: Index, difference: Difference) -> list[Edits]:
    graph, added = index.graph(), difference.added
    names = [*map(graph.terms.name, range(len(graph.terms))), *(term.name for term in added.terms)]
    renamed = {own.key: (names[term], own.name) for term, own in difference.terms.items()}
    for term, record in difference.terms.items():
        names[term] = record.name
    relations = [
        *map(graph.relations.name, range(len(graph.relations))),
        *(own.name for own in added.relations),
    ]
    sides = (held_facts(graph.facts, difference.removed), given_facts(added))
    return [fact_edits(*(fact_texts(own, names, relations) for own in sides)), name_edits(renamed)]

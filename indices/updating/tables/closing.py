"""Giving an end to the rows behind some facts of the graph view."""

from __future__ import annotations

import warnings
from dataclasses import replace

import polars as pl

from indices.errors import InputError
from indices.index import Index
from indices.options import BuildOptions
from indices.storage.arrays import Array
from indices.tables.content import RawTable
from indices.tables.database import fetch
from indices.tables.derived import free_names
from indices.tables.encoding import LINE, ROW, SOURCE, value_column
from indices.tables.graph.naming import graph_names
from indices.tables.pieces import rows_of
from indices.tables.stored import StoredTable
from indices.text import loose
from indices.time.value import Time
from indices.updating.tables.change import TableChange
from indices.updating.tables.rows import Comparison


def closed_rows(index: Index, facts: Array, end: Time) -> list[TableChange]:
    """`facts` are rows of `index.facts`, all of one relation. A table with no column of ends gets one."""
    places = pl.DataFrame(list(map(index.facts.place, facts.tolist())), [SOURCE, LINE], orient="row")
    key, names = index.relations.key(int(index.facts.relation[facts[0]])), graph_names(index.tables)
    found = []
    for table in index.tables:
        own = names[table.name]
        if loose(key) in map(loose, (own.typing, *own.relations.values())):
            found.append((table, _open_rows(index, table).join(places, on=[SOURCE, LINE], how="semi")))
    if sum(rows.height for _, rows in found) != places.unique().height:
        cited = ", ".join(f"{source}:{line}" for source, line in places.unique().iter_rows())
        raise InputError(
            f"Cannot tell which row is meant by {cited}, so nothing was closed. "
            "Use `tkgqa add` with the row and its end."
        )
    changes = [_closed(index, table, rows[ROW].to_list(), end) for table, rows in found if rows.height]
    for change in changes:
        if len(names[change.table.name].relations) > 1:
            warnings.warn(
                f"The whole row of {change.table.name} ends then, with its other cells.", stacklevel=1
            )
    return changes


def _open_rows(index: Index, table: StoredTable) -> pl.DataFrame:
    schema = table.meaning
    ends = [f"{value_column(at)} IS NULL" for at, one in enumerate(schema.columns) if one.name == schema.end]
    with index.tables.cursor() as cursor:
        query = f"SELECT {ROW}, {SOURCE}, {LINE}::BIGINT AS {LINE} FROM {rows_of(table)}"
        return fetch(cursor, f"{query} WHERE {ends[0] if ends else 'true'} ORDER BY {ROW}")


def _closed(index: Index, table: StoredTable, rows: list[int], end: Time) -> TableChange:
    schema = table.meaning
    taken = [*(column.name for column in schema.columns), *schema.ignore]
    heading = schema.end or free_names(["end"], taken, "time")[0]
    cells = pl.DataFrame({"line": pl.zeros(len(rows), pl.Int32, eager=True), "0": str(end)})
    with index.tables.cursor() as cursor:
        options = BuildOptions(timezone=index.timezone, end=heading)
        raw = RawTable(table.name, "The end", (heading,), cells)
        change = Comparison([raw], table, index.tables.order(table), options, cursor).closing(rows)
    meaning = change.table.meaning.model_copy(update={"end": heading})
    return replace(change, table=change.table.model_copy(update={"meaning": meaning}))

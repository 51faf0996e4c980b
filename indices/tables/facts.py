"""The facts of an index as one table, so that SQL can group and join them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from indices.facts.timing import WITH_END, WITH_START, Timing
from indices.storage.arrays import Array
from indices.tables.derived import Cells, CodedColumn, DerivedTable, coded, derived_tables, free_names
from indices.tables.encoding import CellState
from indices.tables.qualifiers import qualifier_columns
from indices.tables.schema import Column, Role
from indices.tables.stored import StoredTable
from indices.tables.term_cells import text_cells, time_cells, value_cells, with_strays
from indices.terms import TermKind
from indices.time.value import Precision, Time

if TYPE_CHECKING:
    from indices.facts.table import Facts
    from indices.index import Index

_OPEN_ENDS = (
    ("present", CellState.ONGOING, (Timing.ONGOING, Timing.UNKNOWN_START_ONGOING)),
    ("unknown", CellState.STRAY, (Timing.UNKNOWN_END,)),
)


def facts_name(index: Index) -> str:
    """`facts`, unless one of the index's own tables has that name. This reads no facts."""
    return free_names(["facts"], (table.name for table in index.tables), "graph")[0]


def facts_table(index: Index) -> StoredTable:
    """What the table is like. SQL cannot read it before `load_facts`."""
    return _facts(index).stored


def load_facts(index: Index) -> StoredTable:
    """Gives the table its two views in the database behind `index.tables.cursor()`."""
    return derived_tables(index).load(index, _facts(index))


def _facts(index: Index) -> DerivedTable:
    index.need_facts("A table of the facts")
    return derived_tables(index).get(facts_name(index), lambda: _describe(index))


def _describe(index: Index) -> DerivedTable:
    facts, terms = index.facts, index.terms
    rows = np.argsort(facts.id)
    subjects, objects = facts.subject[rows], facts.object[rows]
    names = text_cells(map(terms.name, range(len(terms))))
    keys = text_cells(map(terms.key, range(len(terms))))
    # Two relations may have one name, and then their keys tell them apart.
    relations = text_cells(map(index.relations.ref, range(len(index.relations))))

    def text(name: str, role: Role, cells: Cells, codes: Array) -> CodedColumn:
        return CodedColumn(Column(name=name, type="text", role=role), cells, codes)

    def value(column: Column, kind: TermKind) -> CodedColumn:
        ids, codes = coded(objects, terms.kinds[objects] == kind)
        return CodedColumn(column, value_cells(terms, ids.tolist(), kind), codes)

    columns = [
        text("subject", "name", names, subjects),
        text("relation", "category", relations, facts.relation[rows]),
        text("object", "name", names, objects),
        *_interval(facts, rows),
        text("subject_id", "identifier", keys, subjects),
        text("object_id", "identifier", keys, objects),
        value(Column(name="number", type="number", role="measure"), TermKind.NUMBER),
        value(Column(name="time", type="time", role="time"), TermKind.TIME),
    ]
    columns += qualifier_columns(index, rows, [column.column.name for column in columns])
    return DerivedTable(
        columns,
        rows,
        name=facts_name(index),
        noun="fact",
        start="start",
        end="end",
        open_end="unknown",
        succession=(("relation", "subject_id"), ("relation", "object_id")),
    )


def _interval(facts: Facts, rows: Array) -> list[CodedColumn]:
    """`start` and `end`, which have one encoding so that they can be compared."""
    timing, precisions = facts.timing[rows], len(Precision)
    starts = precisions * facts.start[rows] + facts.start_precision[rows]
    ends = precisions * facts.end[rows] + facts.end_precision[rows]
    is_known = np.concatenate([np.isin(timing, WITH_START), np.isin(timing, WITH_END)])
    packed, codes = coded(np.concatenate([starts, ends]), is_known)
    times = [Time(time // precisions, Precision(time % precisions)) for time in packed.tolist()]
    start_cells = with_strays(time_cells(times), [str(time) for time in times])
    start_codes, end_codes = np.split(codes, 2)
    end_frame = start_cells.frame
    for word, state, timings in _OPEN_ENDS:
        if (is_open := np.isin(timing, timings)).any():
            end_codes[is_open] = end_frame.height
            cell = pl.DataFrame({"written": [word], "state": pl.Series([state.value], dtype=pl.UInt8)})
            end_frame = pl.concat([end_frame, cell], how="diagonal")
    end_cells = Cells(start_cells.encoding, end_frame)
    return [
        CodedColumn(Column(name="start", type="time", role="time"), start_cells, start_codes),
        CodedColumn(Column(name="end", type="time", role="time"), end_cells, end_codes),
    ]

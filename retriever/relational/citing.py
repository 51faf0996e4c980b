"""Stored rows as evidence: what a row is about, the cell that the plan used, and its other cells."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from indices.tables.database import STORED, state_name, written_name
from indices.tables.encoding import LINE, ROW, SOURCE, CellState
from indices.tables.sql import identifier, printed
from indices.tables.stored import StoredTable
from retriever.execution.citing import cite
from retriever.execution.rows import FactRows
from retriever.relational.running import Run
from retriever.relational.scanning import is_derived
from retriever.result import Evidence

_MOST_CELLS = 12
"""Of a wider table, only the columns that the plan names are shown."""


def cite_rows(run: Run, table: StoredTable, ids: Sequence[int]) -> list[Evidence]:
    if not ids:
        return []
    if is_derived(table):
        scope = run.compiler.evaluator.scope
        facts = scope.index.facts
        rows = np.flatnonzero(np.isin(facts.id, ids))
        row_of = dict(zip(facts.id[rows].tolist(), rows.tolist(), strict=True))
        return cite(scope, FactRows(facts, np.array([row_of[id] for id in ids])))
    meaning = table.meaning
    read = [base.column.name for base in run.compiler.read if base.table.name == table.name]
    ends = [
        name for name in (meaning.time or meaning.start or meaning.end, meaning.end or meaning.time) if name
    ]
    every = [column.name for column in meaning.columns]
    names = every if len(every) <= _MOST_CELLS else [*meaning.label, *meaning.key, *ends, *read]
    names = list(dict.fromkeys(names))
    times = [printed(identifier(name), table.encodings[every.index(name)]) for name in ends]
    state = identifier(state_name(meaning.end)) if meaning.end else "NULL"
    selected = [
        ROW,
        SOURCE,
        LINE,
        state,
        *[*times, "NULL", "NULL"][:2],
        *map(_cell, names),
    ]
    found = run.compiler.fetch(
        f"SELECT {', '.join(selected)} FROM {STORED}.{identifier(table.name)} "
        f"WHERE {ROW} BETWEEN {min(ids)} AND {max(ids)} AND {ROW} IN ({', '.join(map(str, ids))})"
    )
    cited = {}
    for id, source, line, end_state, start, end, *written in found:
        cells = {name: text for name, text in zip(names, written, strict=True) if text}
        subject, relation, object_ = _statement(table, id, cells, read)
        is_open = meaning.start is not None and start is not None and end is None and end_state is None
        ongoing = end_state == CellState.ONGOING or (is_open and meaning.open_end == "ongoing")
        end = start if is_open and meaning.open_end == "point" else end
        shown = {
            *(meaning.label or meaning.key),
            *(name for name in ends if end_state != CellState.STRAY),
            relation,
        }
        others = {name: text for name, text in cells.items() if name not in shown}
        place = f"{source}:{line}" if line else source
        cited[id] = Evidence(subject, relation, object_, start, end, place, others, ongoing)
    return [cited[id] for id in ids]


def _cell(name: str) -> str:
    """As it was written, unless it just marks a missing value, as `NA` does."""
    has_content = f"{identifier(name)} IS NOT NULL OR {identifier(state_name(name))} IS NOT NULL"
    return f"CASE WHEN {has_content} THEN {identifier(written_name(name))} END"


def _statement(
    table: StoredTable, id: int, cells: dict[str, str], read: Sequence[str]
) -> tuple[str, str, str]:
    """The cell that is shown first is a measure that the plan used, or else the last other than an id."""
    meaning = table.meaning
    label, key = (
        " ".join(cells[name] for name in names if name in cells) for names in (meaning.label, meaning.key)
    )
    subject = label or f"{meaning.noun} {key or id + 1}"
    own = {*(meaning.label or meaning.key), meaning.time, meaning.start, meaning.end}
    used = [name for name in reversed(read) if name in cells and name not in own]
    used.sort(key=lambda name: {"measure": 0, "identifier": 2}.get(meaning.column(name).role, 1))
    return (subject, used[0], cells[used[0]]) if used else (subject, "is a", meaning.noun)

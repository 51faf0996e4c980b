"""What a plan on the graph view of a table cannot see: cells that became no fact, no number or no time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from indices.errors import InputError
from indices.tables.database import STORED, state_name, written_name
from indices.tables.encoding import LINE, ROW, SOURCE, CellState
from indices.tables.graph.naming import graph_names, period_name
from indices.tables.sql import identifier
from indices.tables.stored import StoredTable
from indices.terms import TermKind
from indices.time.value import Precision
from retriever.plan import nodes as n
from retriever.plan.walk import walk

if TYPE_CHECKING:
    from indices.index import Index

_ON_VALUES = (n.Number, n.Table, n.Where)
_ON_TIMES = (n.Times, n.Timed, n.Extreme, n.Nth, n.Dated, n.Duration)


class UnusableColumnError(InputError):
    """The plan computes on a column that can only be shown as it is written."""


def caveats(index: Index, plan: n.Plan) -> list[str]:
    """Notes on the rows that the plan's columns leave out. Raises if it needs more than their text."""
    nodes = list(walk(plan)) if len(index.tables) else []
    used = {
        index.relations.find(ref) for node in nodes if isinstance(node, n.Match) for ref in node.relations
    }
    on_values = any(isinstance(node, _ON_VALUES) for node in nodes)
    on_times = any(isinstance(node, _ON_TIMES) or _groups_by_time(node) for node in nodes)
    notes = []
    for table, at, relation in _columns(index, used - {None}):
        column, ambiguity = table.meaning.columns[at], table.encodings[at].ambiguity
        is_text = relation is not None and index.relations.value_kind(relation) == TermKind.TEXT
        if ambiguity and (on_times if relation is None else on_values):
            raise UnusableColumnError(ambiguity)
        if is_text and column.type == "number" and on_values:
            raise UnusableColumnError(
                f"The amounts under {column.name!r:.80} are in different units, "
                "so they cannot be added or compared."
            )
        if at in table.with_state and (relation is not None or on_times):
            notes += _strays(index, table, column.name)
    return notes


def _groups_by_time(node: n.Plan) -> bool:
    return isinstance(node, n.Group) and isinstance(node.key, Precision)


def _columns(index: Index, used: set[int | None]) -> Iterator[tuple[StoredTable, int, int | None]]:
    """The columns behind these relations, each with its own. Those that date their facts come with None."""
    for table, names in zip(index.tables, graph_names(index.tables).values() if used else (), strict=False):
        schema, own = table.meaning, []
        for at, column in enumerate(schema.columns):
            key = names.relations.get(period_name(table) if column.period else column.name)
            if key is not None and (relation := index.relations.spelled(key)) in used:
                own.append((table, at, relation))
        yield from own
        for at, column in enumerate(schema.columns) if own else ():
            if column.name in (schema.time, schema.start, schema.end):
                yield table, at, None


def _strays(index: Index, table: StoredTable, heading: str) -> list[str]:
    with index.tables.cursor() as cursor:
        first = cursor.execute(
            f"SELECT count(*) OVER (), {identifier(written_name(heading))}, {SOURCE}, {LINE} "
            f"FROM {STORED}.{identifier(table.name)} "
            f"WHERE {identifier(state_name(heading))} = {CellState.STRAY:d} "
            f"ORDER BY {ROW} LIMIT 1"
        ).fetchall()
    return [
        f"{heading} has no value in {count:,} row{'s' * (count > 1)} of {table.name}, "
        f"such as {written[:40]!r} at {source}:{line}"
        for count, written, source, line in first
    ]

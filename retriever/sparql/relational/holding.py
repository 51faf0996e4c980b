"""Where the graph view holds a table's rows and cells. Each column is checked against the table, row by row.

The view is made for questions and not as a copy: it splits lists, merges spellings and skips strays.
"""

from __future__ import annotations

from functools import cache, cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple
from weakref import WeakKeyDictionary, proxy

import numpy as np

from indices.facts.timing import WITH_END, WITH_START
from indices.storage.arrays import Array
from indices.tables.database import STORED
from indices.tables.encoding import ROW
from indices.tables.graph.naming import graph_names
from indices.tables.sql import identifier, printed
from indices.tables.stored import StoredTable
from indices.terms import TermKind
from indices.time.value import Precision, Time

if TYPE_CHECKING:
    from indices.index import Index

MOST_ROWS, MOST_TERMS = 20_000, 250_000
"""Checking a longer table, or one in a larger graph, would hold up the answer."""
_KINDS = {
    "number": [{TermKind.NUMBER}],
    "time": [{TermKind.TIME}],
    "text": [{TermKind.TEXT}, {TermKind.ENTITY, TermKind.EVENT}],
}


class Typing(NamedTuple):
    """The facts that give the rows' nodes their class, in the order of the rows."""

    relation: int
    kind: int
    rows: Array


class Held(NamedTuple):
    """A cell is the term at the end of a path from its row's node, or else an end of the typing's time."""

    path: tuple[int, ...]
    is_total: bool
    is_unique: bool
    terms: tuple[int, ...] = ()
    edge: Literal["start", "end"] | None = None


class HeldTable:
    def __init__(self, index: Index, table: StoredTable) -> None:
        self._index, self._table, self._names = index, table, graph_names(index.tables)
        self.column = cache(self._column)

    @cached_property
    def typing(self) -> Typing | None:
        """None unless each row is a node of its own, and its class has no other members."""
        index, names = self._index, self._names[self._table.name]
        if self._table.rows > MOST_ROWS or len(index.terms) > MOST_TERMS or index.rdf.source.files:
            return None
        relation, facts = index.relations.find(names.typing), index.facts
        if relation is None:
            return None
        # Not `terms.find`, which would first index every name.
        kinds = set(facts.take("object", facts.match(None, [relation], None)).tolist())
        for kind in sorted(kind for kind in kinds if index.terms.name(kind) == names.node_type):
            rows = facts.match(None, [relation], np.array([kind]))
            if len(rows) == self._table.rows > 0 and _are_distinct(facts.take("subject", rows)):
                return Typing(relation, kind, rows[np.argsort(facts.take("id", rows))])
        return None

    def _column(self, position: int) -> Held | None:
        table, terms = self._table, self._index.terms
        column, encoding = table.meaning.columns[position], table.encodings[position]
        is_plain = encoding.storage not in ("double", "amount", "period") and not encoding.ambiguity
        if not is_plain or column.unit_column or position in table.with_state:
            return None
        cell, view = printed(identifier(column.name), encoding), f"{STORED}.{identifier(table.name)}"
        with self._index.tables.cursor() as cursor:
            (cells,) = cursor.execute(f"SELECT list({cell} ORDER BY {ROW}) FROM {view}").fetchall()[0]
        known = [cell for cell in cells if cell is not None]
        held = Held((), len(known) == len(cells), len(set(known)) == len(cells))
        for path in self._paths(column.name):
            found = self._followed(path)
            if found is not None and cells == [None if term < 0 else terms.name(term) for term in found]:
                own = tuple(set(found) - {-1})
                kinds = set(terms.kinds[list(own)].tolist())
                if own and any(kinds <= allowed for allowed in _KINDS[column.type]):
                    return held._replace(path=path, terms=own)
        if column.type == "time" and known:
            for edge in ("start", "end"):
                if cells == self._times(edge):
                    return held._replace(edge=edge)
        return None

    def _paths(self, heading: str) -> list[tuple[int, ...]]:
        """A foreign key leads to a node, which has the key's cell. A label is the name of the row's node."""
        paths = [[(self._table.name, heading)], []]
        for link in self._table.meaning.foreign_keys:
            if link.columns == (heading,) and link.table in self._names:
                paths.append([*paths[0], (link.table, link.references[0])])
        found = []
        for path in paths:
            keys = [self._names[table].relations.get(column) for table, column in path]
            ids = [own for key in keys if key and (own := self._index.relations.find(key)) is not None]
            found += [tuple(ids)] if len(ids) == len(path) else []
        return found

    def _followed(self, path: tuple[int, ...]) -> list[int] | None:
        """The term of each row, or -1. None if a node on the way has several facts of the relation."""
        assert self.typing is not None
        facts = self._index.facts
        terms = facts.take("subject", self.typing.rows)
        for relation in path:
            rows = facts.match(None, [relation], None)
            subjects = facts.take("subject", rows)
            if not _are_distinct(subjects):
                return None
            # The further place is where -1 leads.
            objects = np.full(len(self._index.terms) + 1, -1)
            objects[subjects] = facts.take("object", rows)
            terms = objects[terms]
        found: list[int] = terms.tolist()
        return found

    def _times(self, edge: str) -> list[str | None]:
        assert self.typing is not None
        names, timings = ("timing", edge, f"{edge}_precision"), WITH_START if edge == "start" else WITH_END
        columns = (self._index.facts.take(name, self.typing.rows).tolist() for name in names)
        spelled = cache(lambda second, precision: str(Time(second, Precision(precision))))
        return [spelled(*time) if timing in timings else None for timing, *time in zip(*columns, strict=True)]


def _are_distinct(terms: Array) -> bool:
    return bool(np.bincount(terms).max(initial=0) <= 1)


_OF_INDEX: WeakKeyDictionary[Index, dict[str, HeldTable]] = WeakKeyDictionary()


def held_table(index: Index, table: StoredTable) -> HeldTable:
    """Kept for as long as the index is open."""
    known = _OF_INDEX.setdefault(index, {})
    if table.name not in known:
        known[table.name] = HeldTable(proxy(index), table)
    return known[table.name]

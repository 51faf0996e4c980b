"""Ties the tables of a reading together along their foreign keys."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Sequence
from itertools import count

from agent.routes.planner.tables.catalog import Field, Link, Table
from agent.routes.planner.tables.wording import Wording
from indices.text import fold
from retriever.plan import expressions as e
from retriever.plan import rows as r

_SIBLING_COST = 0.8
"""Rows that only share a parent are less related than rows along one chain of keys."""


class NoPlanError(Exception):
    """The steps make no plan."""


class Joined:
    """Some tables, and those that lie between them."""

    def __init__(self, tables: Sequence[Table], wording: Wording) -> None:
        self._wording = wording
        self.tables, self.links = [tables[0]], list[Link]()
        self.guesses: list[str] = []
        self._named: dict[Field, str] = {}
        for table in tables[1:]:
            for link in self._path(table):
                self.tables.append(link.target if link.source in self.tables else link.source)
                self.links.append(link)

    def _cost(self, link: Link, to: Table) -> float:
        role = [word for word in link.columns[0].words if word not in (*link.target.noun, "id")]
        return 1 - 0.3 * self._wording.share_of(to.noun) - 0.2 * self._wording.share_of(role)

    def _path(self, goal: Table) -> tuple[Link, ...]:
        order = count()
        queue: list[tuple[float, int, Table, tuple[Link, ...]]] = [
            (0, next(order), own, ()) for own in self.tables
        ]
        seen = set()
        while queue:
            cost, _, table, path = heapq.heappop(queue)
            if table is goal:
                self._note_rivals(path)
                return path
            if table not in seen:
                seen.add(table)
                was_referred_to = any(link.target is table for link in path[-1:] or self.links)
                for link in table.links:
                    other = link.target if link.source is table else link.source
                    more = self._cost(link, other) + _SIBLING_COST * (
                        was_referred_to and link.target is table
                    )
                    heapq.heappush(queue, (cost + more, next(order), other, (*path, link)))
        raise NoPlanError

    def _note_rivals(self, path: Sequence[Link]) -> None:
        for link in path:
            rivals = [
                own for own in link.source.links if own.target is link.target and own.source is link.source
            ]
            if sum(self._cost(own, own.target) <= self._cost(link, link.target) for own in rivals) > 1:
                self.guesses.append(f"goes by {link.columns[0].name}")

    def is_repeated(self, table: Table) -> bool:
        """Whether a row of the table may stand in several joined rows."""
        seen, new = {table}, {table}
        while new := {link.target for link in self.links if link.source in new} - seen:
            seen |= new
        return len(seen) < len(self.tables)

    def column(self, field: Field) -> r.Expression:
        if field.parts:
            return e.Combination("concat", tuple(map(self.column, field.parts)))
        alike = sum(
            fold(own.name) == fold(field.name)
            for table in self.tables
            for own in table.fields
            if not own.parts
        )
        return e.Column(f"{field.table.name}.{field.name}" if alike > 1 else field.name)

    def name_of(self, field: Field) -> r.Expression:
        """The name of the row that a foreign key refers to. `rows` then brings that row in."""
        assert field.reference and field.reference.target.label
        label = field.reference.target.label
        alias = self._named.setdefault(
            field, " ".join(word for word in field.words if word != "id") or "other"
        )
        parts = tuple(e.Column(f"{alias} {own.name}") for own in label.parts or (label,))
        return e.Renamed(alias, e.Combination("concat", parts) if label.parts else parts[0])

    def rows(self, scan: Callable[[Table], r.Rows] = lambda table: r.Scan(table.name)) -> r.Rows:
        rows = scan(self.tables[0])
        for at, link in enumerate(self.links, 1):
            table, earlier = self.tables[at], self.tables[:at]
            between = [own for own in table.links if own.source in earlier or own.target in earlier]
            pairs = zip(link.columns, link.references, strict=True)
            on = all_of([e.Comparison("=", *(_qualified(own) for own in pair)) for pair in pairs])
            rows = r.Join("join", rows, scan(table), on if len(between) > 1 else None)
        for field, alias in self._named.items():
            assert field.reference and field.reference.target.label
            label = field.reference.target.label
            key = field.reference.references[0]
            wanted = dict.fromkeys([key, *(label.parts or (label,))])
            columns = tuple(e.Renamed(f"{alias} {own.name}", e.Column(own.name)) for own in wanted)
            on = e.Comparison("=", self.column(field), e.Column(f"{alias} {key.name}"))
            rows = r.Join("join", rows, r.Project("select", r.Scan(key.table.name), columns), on)
        return rows


def _qualified(field: Field) -> e.Column:
    return e.Column(f"{field.table.name}.{field.name}")


def all_of(conditions: Sequence[r.Operand]) -> r.Operand:
    return conditions[0] if len(conditions) == 1 else e.Connective("and", tuple(conditions))


def any_of(conditions: Sequence[r.Operand]) -> r.Operand:
    return conditions[0] if len(conditions) == 1 else e.Connective("or", tuple(conditions))


def filtered(rows: r.Rows, conditions: Sequence[r.Operand]) -> r.Rows:
    return r.Filter(rows, all_of(conditions)) if conditions else rows

"""Walks back from a result's rows to the stored rows that they rest on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from indices.tables.stored import StoredTable
from retriever.relational.relation import Relation, order_by, over
from retriever.relational.running import Run
from retriever.relational.statement import Statement, all_of


class _Use(NamedTuple):
    table: StoredTable
    hop: int
    rows: Relation
    id: str


@dataclass(frozen=True, slots=True)
class CitedRows:
    table: StoredTable
    ids: list[tuple[int, int]]
    """Some of the rows, each after its hops from the answer."""
    total: int


def trace(run: Run, rows: Relation, limit: int) -> list[CitedRows]:
    """For each table, up to `limit` rows at each hop."""
    by_table: dict[str, list[_Use]] = {}
    for use in _uses(run.compiler.statement, rows, 0):
        by_table.setdefault(use.table.name, []).append(use)
    return [_cited(run, uses, max(limit, 1)) for uses in by_table.values()]


def _uses(statement: Statement, rows: Relation, hop: int) -> Iterator[_Use]:
    for own in rows.citations:
        if isinstance(own.cited, StoredTable):
            yield _Use(own.cited, hop + own.hop, rows, own.keys[0])
            continue
        earlier = own.cited
        if not own.is_whole and own.keys:
            step = statement.step("needed", rows.clauses)
            pairs = zip(own.keys, own.matches, strict=True)
            same = all_of(f"({step.select(key, 'key')} IS NOT DISTINCT FROM {match})" for key, match in pairs)
            earlier = earlier.where(f"EXISTS (SELECT 1 FROM {step.sql} WHERE {same})")
        yield from _uses(statement, replace(earlier, sorting=()), hop + own.hop)


def _cited(run: Run, uses: list[_Use], limit: int) -> CitedRows:
    table, hop, rows, id = uses[0]
    if (
        len(uses) == 1
        and [origin.identity for origin in rows.origins] == [(id,)]
        and " JOIN " not in rows.source
    ):
        found = run.fetch(f"SELECT {id} {rows.clauses} {order_by(rows.order)} LIMIT {limit}")
        total = len(found) if len(found) < limit else run.fetch(f"SELECT count(*) {rows.clauses}")[0][0]
        return CitedRows(table, [(hop, row) for (row,) in found], total)
    each = " UNION ALL ".join(
        f"SELECT {use.id} AS id, {use.hop} AS hop, "
        f"{f'row_number() {over((), use.rows.order)}' if use.rows.sorting else 0} AS place {use.rows.clauses}"
        for use in uses
    )
    once = f"SELECT id, min(hop) AS hop, min(place) AS place FROM ({each}) WHERE id IS NOT NULL GROUP BY id"
    found = run.fetch(
        f"SELECT hop, id, count(*) OVER () FROM ({once}) "
        f"QUALIFY row_number() OVER (PARTITION BY hop ORDER BY place, id) <= {limit} ORDER BY hop, place, id"
    )
    return CitedRows(table, [(hop, row) for hop, row, _ in found], found[0][2] if found else 0)

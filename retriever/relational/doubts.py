"""For a plan over rows that has no answer: the rows that might have given it one, and what they lack."""

from __future__ import annotations

from typing import NamedTuple

from retriever.execution.doubts import MOST_SHOWN
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.plan.walk import walk
from retriever.relational.citing import cite_rows
from retriever.relational.relation import Relation
from retriever.relational.running import Run
from retriever.relational.tracing import trace
from retriever.result import Evidence

_MOST_EXAMINED = 100


class Doubt(NamedTuple):
    rows: list[Evidence]
    cause: str | None
    """None if it is their own time, which the evidence shows."""


def doubt(run: Run, plan: n.Plan) -> Doubt:
    candidates = [*run.compiler.doubtful, *_possible_rows(run, plan)]
    nodes, columns = set(map(type, walk(plan))), list(run.compiler.unusable)
    lacking = columns + ["time"] * (r.DatedRows in nodes or (bool(columns) and r.TimedRows in nodes))
    found = [
        item
        for rows in candidates
        if _has_any(run, rows)
        for cited in trace(run, rows, _MOST_EXAMINED)
        for item in cite_rows(run, cited.table, [id for _, id in cited.ids])
        if lacking or (_lacks_time(item) and (cited.table.meaning.time or cited.table.meaning.start))
    ]
    return Doubt(found[:MOST_SHOWN], f"no usable {' or '.join(lacking)}" if lacking else None)


def _possible_rows(run: Run, plan: n.Plan) -> list[Relation]:
    rows = plan.rows if isinstance(plan, r.RowTimes) else plan
    if not isinstance(rows, r.Rows) or (possible := run.compiler.possible_rows(rows)) is None:
        return []
    return [] if _has_any(run, run.rows if rows is plan else run.compiler.rows(rows)) else [possible]


def _has_any(run: Run, rows: Relation) -> bool:
    return bool(run.fetch(f"SELECT 1 {rows.clauses} LIMIT 1"))


def _lacks_time(item: Evidence) -> bool:
    return not (item.start and (item.end or item.ongoing))

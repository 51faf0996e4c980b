"""The `Session` of a local index, for plans over rows as well as over facts."""

from __future__ import annotations

from dataclasses import dataclass, replace

from retriever.execution.answers import answers, result_table
from retriever.execution.caveats import caveats
from retriever.execution.glossary import IndexGlossary
from retriever.execution.scope import Scope
from retriever.execution.session import LocalSession
from retriever.graph import EVIDENCE_LIMIT, Graph, NotExpressibleError
from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.plan.operators import is_relational
from retriever.plan.reading import to_english
from retriever.plan.walk import walk
from retriever.relational.anchors import comes_from_rows
from retriever.relational.checks import counted
from retriever.relational.doubts import doubt
from retriever.relational.evaluator import RelationalEvaluator
from retriever.relational.evidence import Grounds
from retriever.result import Evidence, Result, ResultTable
from retriever.sql.values import Cell, written

_LONGEST_SQL = 20_000
"""Longer SQL is mostly a list of fact ids, and of no use to a reader."""


@dataclass(frozen=True, slots=True)
class RowLimits:
    rows: int
    memory_mb: int = 2048


def _is_for_sql(plan: n.Plan) -> bool:
    """The other plans are over facts, and take only some of their parts from rows."""
    if isinstance(plan, n.Times):
        return comes_from_rows(plan)
    return isinstance(plan, r.Rows | r.Expression | r.RowCount | r.RowDuration | n.Truth) and not isinstance(
        plan, n.Exists
    )


class RelationalSession(LocalSession):
    def __init__(self, scope: Scope, graph: Graph, limits: RowLimits) -> None:
        self._rows, self._limits = RelationalEvaluator(scope, limits.memory_mb), limits
        super().__init__(scope, graph, self._rows)

    def answers(self, plan: n.Plan) -> list[str]:
        if not (_is_for_sql(plan) and is_relational(plan)):
            return super().answers(plan)
        return [written(row[0]) for row in self.cells(plan) if row[0] is not None]

    def cells(self, plan: n.Plan) -> list[list[Cell]]:
        """Just the result of a plan over rows, with no evidence, notes or reading."""
        self._scope.start_clock()
        return self._rows.run(plan).cells(self._limits.rows).rows

    def run(self, plan: n.Plan, evidence_limit: int = EVIDENCE_LIMIT) -> Result:
        if not is_relational(plan):
            return super().run(plan, evidence_limit)
        self._scope.start_clock()
        grounds, unseen = Grounds(self._rows, evidence_limit), caveats(self._scope.index, plan)
        result = self._of_rows(plan, grounds) if _is_for_sql(plan) else self._of_facts(plan, grounds)
        self._check_units(plan)
        evidence, total = grounds.evidence() if result.answers or result.table else ([], 0)
        notes = [*grounds.notes, *self._until_now(plan, evidence), *result.notes, *unseen]
        notes += self._value_notes(evidence)
        return replace(
            result,
            evidence=evidence,
            evidence_total=total,
            notes=list(dict.fromkeys(notes)),
            reading=to_english(plan, IndexGlossary(self._scope.index, self._rows.times)),
        )

    def _of_rows(self, plan: n.Plan, grounds: Grounds) -> Result:
        run = self._rows.run(plan)
        cells = run.cells(self._limits.rows)
        grounds.add_run(run)
        named = [at for at, row in enumerate(cells.rows) if row[0] is not None]
        has_values = any(cell is not None for row in cells.rows for cell in row)
        doubtful, cause = ([], None) if has_values else doubt(run, plan)
        cut = f"the result was cut after {counted(len(cells.rows), 'row')} (TKGQA_MAX_ROWS)"
        return Result(
            answers=[written(cells.rows[at][0]) for at in named],
            answer_ids=[written(cells.ids[at]) for at in named],
            dates=[cells.dates[at] for at in named],
            table=ResultTable(cells.columns, cells.rows) if has_values and len(cells.columns) > 1 else None,
            evidence=[],
            evidence_total=0,
            notes=[cut] * cells.is_cut,
            reading="",
            doubtful=doubtful,
            doubt=cause,
            sql=cells.sql if len(cells.sql) <= _LONGEST_SQL else None,
            units=cells.units,
        )

    def _of_facts(self, plan: n.Plan, grounds: Grounds) -> Result:
        found, table = answers(self._rows, plan), None
        grounds.add_plan(plan)
        if isinstance(plan, n.Table):
            table = result_table(plan, found.names, self._rows.table(plan).values.tolist())
        return Result(found.names, found.ids(self._scope), found.dates(self._scope), table, [], 0, [], "")

    def _until_now(self, plan: n.Plan, evidence: list[Evidence]) -> list[str]:
        ongoing = next((item for item in evidence if item.ongoing), None)
        is_length = any(
            isinstance(node, e.Length | e.Coverage | r.RowDuration)
            or (isinstance(node, r.ExtremeRows) and node.kind in ("longest", "shortest"))
            for node in walk(plan)
        )
        if ongoing is None or not is_length:
            return []
        return [f"what has no end recorded, such as {ongoing.subject}, counts until {self._scope.as_of}"]

    def sparql(self, plan: n.Plan) -> str:
        if not is_relational(plan):
            return super().sparql(plan)
        if not _is_for_sql(plan):
            raise NotExpressibleError("SPARQL cannot say a plan that takes things or times from rows.")

        from retriever.sparql.relational.local import query_for

        self._scope.start_clock()
        return query_for(plan, self._rows.run(plan), self._graph, self)

    def nearby(self, plan: n.Plan, limit: int = 3) -> list[Evidence]:
        return [] if is_relational(plan) else super().nearby(plan, limit)

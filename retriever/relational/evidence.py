"""The evidence and notes of a plan that has both rows and facts among its parts."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import zip_longest

from retriever.execution.citing import cite
from retriever.execution.doubts import left_out
from retriever.execution.notes import unknown_times
from retriever.execution.session import listed
from retriever.execution.tracing import Trace
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.plan.walk import children
from retriever.relational.citing import cite_rows
from retriever.relational.evaluator import RelationalEvaluator
from retriever.relational.relation import Relation
from retriever.relational.running import Run
from retriever.relational.tracing import trace
from retriever.result import Evidence

_READS_FACTS = n.Match | n.OfType


def _parts(plan: n.Plan) -> Iterator[n.Plan]:
    """The nodes of a plan over facts, down to those that lead to rows."""
    yield plan
    if not isinstance(plan, r.FromRows):
        for child in children(plan):
            yield from _parts(child)


class Grounds:
    """Gathers up to `limit` pieces of evidence from each source, and counts all."""

    def __init__(self, evaluator: RelationalEvaluator, limit: int) -> None:
        self._evaluator, self._limit = evaluator, limit
        self._lists: list[tuple[int, list[Evidence]]] = []
        self._total = 0
        self.notes: list[str] = []

    def add_run(self, run: Run, hop: int = 0) -> None:
        self.notes += run.notes()
        self.add_rows(run, run.rows, hop)
        for plan in dict.fromkeys(run.compiler.graph_plans):
            self.add_plan(plan, hop + 1)

    def add_rows(self, run: Run, rows: Relation, hop: int = 0) -> None:
        for cited in trace(run, rows, self._limit):
            self._total += cited.total
            evidence = cite_rows(run, cited.table, [id for _, id in cited.ids])
            for own in sorted({own for own, _ in cited.ids}):
                at_hop = [item for (at, _), item in zip(cited.ids, evidence, strict=True) if at == own]
                self._lists.append((hop + own, at_hop))

    def add_plan(self, plan: n.Plan, hop: int = 0) -> None:
        """Of facts that were scanned as rows, only what led to them is added."""
        parts = list(_parts(plan))
        if any(isinstance(part, _READS_FACTS) for part in parts):
            found = Trace(self._evaluator, plan)
            facts, own = found.evidence()
            self.notes += found.notes
            if hop and isinstance(plan, n.Facts):
                facts, own = facts[own:], 0
                index = self._evaluator.scope.index
                self.notes += unknown_times(left_out(index, plan, self._evaluator.size))
            self._total += len(facts)
            self._lists.append(
                (hop, cite(self._evaluator.scope, facts[listed(len(facts), own, self._limit)]))
            )
        for part in dict.fromkeys(part for part in parts if isinstance(part, r.FromRows)):
            self.add_run(
                self._evaluator.run(part), hop + (part is not plan and isinstance(plan, n.Terms | n.Facts))
            )

    def evidence(self) -> tuple[list[Evidence], int]:
        """By hop. A list that is cut has some from each table and hop."""
        lists = [items for _, items in sorted(self._lists, key=lambda entry: entry[0])]
        turns = (item for turn in zip_longest(*lists) for item in turn if item is not None)
        seen, kept = set[str](), set[int]()
        for item in turns:
            if len(kept) < self._limit and repr(item) not in seen:
                kept.add(id(item))
            self._total -= repr(item) in seen
            seen.add(repr(item))
        return [item for items in lists for item in items if id(item) in kept], self._total

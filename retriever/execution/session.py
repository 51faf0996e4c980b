"""The `Session` of a local index."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import ArrayLike

from retriever.execution import notes
from retriever.execution.answers import answers, result_table
from retriever.execution.arrays import Ints
from retriever.execution.citing import cite
from retriever.execution.evaluator import Evaluator
from retriever.execution.glossary import IndexGlossary
from retriever.execution.nearby import nearest_facts
from retriever.execution.rows import FactRows
from retriever.execution.scope import Scope
from retriever.execution.time_tests import passing
from retriever.execution.tracing import Trace
from retriever.execution.windows import windows
from retriever.graph import EVIDENCE_LIMIT
from retriever.plan import nodes as n
from retriever.plan.reading import to_english
from retriever.result import Evidence, Result, Window


class LocalSession:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._evaluator = Evaluator(self._scope)

    def size(self, plan: n.Plan) -> int:
        self._scope.start_clock()
        return self._evaluator.size(plan)

    def term_ids(self, plan: n.Terms) -> Ints:
        self._scope.start_clock()
        return self._evaluator.terms(plan).copy()

    def answers(self, plan: n.Plan) -> list[str]:
        self._scope.start_clock()
        return answers(self._evaluator, plan).names

    def run(self, plan: n.Plan, evidence_limit: int = EVIDENCE_LIMIT) -> Result:
        self._scope.start_clock()
        evaluator = self._evaluator
        found = answers(evaluator, plan)
        trace = Trace(evaluator, plan)
        evidence, own = trace.evidence()
        if not found.names:
            evidence = evidence[:0]
        return Result(
            answers=found.names,
            answer_ids=found.ids(self._scope),
            dates=found.dates(self._scope),
            table=result_table(evaluator.table(plan), found.names) if isinstance(plan, n.Table) else None,
            evidence=cite(self._scope, _listed(evidence, own, max(evidence_limit, 0))),
            evidence_total=len(evidence),
            notes=list(dict.fromkeys(notes.open_ends(evidence) + trace.notes)),
            reading=to_english(plan, IndexGlossary(evaluator)),
        )

    def nearby(self, plan: n.Plan, limit: int = 3) -> list[Evidence]:
        self._scope.start_clock()
        rows = nearest_facts(self._evaluator, plan).row[: max(limit, 0)]
        return cite(self._scope, FactRows(self._scope.index.facts, rows))

    def windows(self, plan: n.Plan) -> list[Window]:
        self._scope.start_clock()
        return windows(self._evaluator, plan)

    def rows(self, plan: n.Facts) -> Ints:
        """The plan's facts as rows of the index."""
        self._scope.start_clock()
        return self._evaluator.facts(plan).row

    def passing(
        self, rows: ArrayLike, tests: Iterable[tuple[n.TimeTest, n.Times]], started: bool = False
    ) -> Ints:
        """The rows that pass every test, in time order. With `started`, only those that have a start."""
        self._scope.start_clock()
        facts = FactRows(self._scope.index.facts, np.asarray(rows, np.int64))
        for test, times in tests:
            facts = passing(test, facts, self._evaluator.times(times), self._scope.as_of)
        facts = facts.started() if started else facts
        return facts.at[facts.chronology()]

    def cite(self, rows: ArrayLike) -> list[Evidence]:
        self._scope.start_clock()
        return cite(self._scope, FactRows(self._scope.index.facts, np.asarray(rows, np.int64)))

    def clock(self) -> Callable[[], None]:
        """For other work: starts the clock, and gives what raises once the time is up."""
        self._scope.start_clock()
        return self._scope.check_clock

    def check_stop(self) -> None:
        self._scope.check_stop()


def _listed(evidence: FactRows, own: int, limit: int) -> FactRows:
    """A list that must be cut keeps up to a fifth of its places for anchors and further hops."""
    if len(evidence) <= limit:
        return evidence
    further = min(len(evidence) - own, max(limit // 5, limit - own))
    return evidence[np.r_[: limit - further, own : own + further]]

"""Lets the nodes over facts take their terms, times, numbers and truths from rows."""

from __future__ import annotations

import numpy as np

from indices.errors import InputError
from indices.facts.timing import Timing
from indices.time.value import Precision
from retriever.execution import calendar
from retriever.execution.arrays import NOTHING, Ints, unique
from retriever.execution.evaluator import Evaluator
from retriever.execution.resolving import term_ids
from retriever.execution.scope import Scope
from retriever.execution.spans import Edge, Spans
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.relational import anchors, comparing, times
from retriever.relational.database import Database
from retriever.relational.running import Run

_TIMINGS = {
    # By whether the start is known, the end is known, and it is ongoing.
    (True, True, False): Timing.INTERVAL,
    (True, False, True): Timing.ONGOING,
    (True, False, False): Timing.UNKNOWN_END,
    (False, True, False): Timing.UNKNOWN_START,
    (False, False, True): Timing.UNKNOWN_START_ONGOING,
}


class RelationalEvaluator(Evaluator):
    def __init__(self, scope: Scope, memory_mb: int) -> None:
        super().__init__(scope)
        self._database = Database(scope, memory_mb)
        self._runs: dict[n.Plan, Run] = {}

    def run(self, plan: n.Plan) -> Run:
        """The rows behind a node that leads from rows to another sort, or a whole plan that SQL can give."""
        plan = plan.rows if isinstance(plan, r.RowTerms) else plan
        if plan not in self._runs:
            self._runs[plan] = Run(self, self._database, plan)
        return self._runs[plan]

    def size(self, plan: n.Plan) -> int:
        if isinstance(plan, r.Expression):
            return int(self._single(plan) is not None)
        return self.run(plan).size() if isinstance(plan, r.Rows) else super().size(plan)

    def _single(self, plan: n.Plan) -> float | None:
        run = self.run(plan)
        value: float | None = run.fetch(f"SELECT {run.rows.shown[0].sql} {run.rows.clauses}")[0][0]
        return value

    def _number(self, plan: n.Number) -> float | None:
        if not isinstance(plan, r.RowCount | r.RowDuration):
            return super()._number(plan)
        return self._single(plan)

    def _truth(self, plan: n.Truth) -> bool | None:
        if not isinstance(plan, r.RowExists):
            return super()._truth(plan)
        return None if (truth := self._single(plan)) is None else bool(truth)

    def _terms(self, plan: n.Terms) -> Ints:
        """A value that the graph lacks is left out, and a name that several things share is refused."""
        if not isinstance(plan, r.RowTerms):
            return super()._terms(plan)
        run, index = self.run(plan), self.scope.index
        first = run.rows.shown[0]
        ref = first.key if first.is_term else comparing.as_text(first).sql
        refs = run.fetch(f"SELECT DISTINCT {ref} {run.rows.where(f'{ref} IS NOT NULL').clauses}")
        found = [term_ids(index, ref) for (ref,) in self.scope.paced(refs) if index.terms.find(ref)]
        return unique(np.concatenate(found)) if found else NOTHING

    def _times(self, plan: n.Times) -> Spans:
        if not isinstance(plan, r.RowTimes):
            return super()._times(plan)
        run, now = self.run(plan), self.scope.as_of
        rows = anchors.anchor_rows(run.compiler, plan)
        time = rows.timed(plan.part)
        if time.start.yearless:
            raise InputError(f"The dates in {time.start.called} have no year.")
        edges = [
            f"epoch({edge(end)})::BIGINT" for end in (time.start, time.last) for edge in (times.lo, times.hi)
        ]
        dated = rows.where(f"{time.lo(now)} IS NOT NULL")
        found = run.fetch(f"SELECT DISTINCT {', '.join(edges)}, {time.ongoing}, {time.lasts} {dated.clauses}")
        firsts, lasts, timings = [], [], []
        for start, start_hi, end, end_hi, ongoing, is_stint in self.scope.paced(found):
            present = (now.lo, now.hi)
            first = (start, start_hi) if start is not None else present if ongoing else (end, end_hi)
            firsts.append(first)
            lasts.append(
                (end, end_hi) if end is not None else present if ongoing and first[1] < now.hi else first
            )
            known = start is not None, end is not None, bool(ongoing)
            timings.append(_TIMINGS[known] if is_stint else Timing.POINT)
        timing = np.array(timings, np.int64)
        return Spans(_edge(firsts), _edge(lasts), timing, handover=True, whole=plan.part == "when")


def _edge(periods: list[tuple[int, int]]) -> Edge:
    """Each period has the coarsest precision that fits within it, so that a season counts as a year."""
    lo, hi = np.array(periods, np.int64).reshape(-1, 2).T
    precision = np.full(len(lo), Precision.SECOND.value)
    for coarser in sorted(Precision, reverse=True):
        precision[calendar.ceiling(lo, np.full(len(lo), coarser.value)) <= hi] = coarser.value
    return Edge(lo, hi, precision)

"""The `Session` of a local index."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from retriever.execution import doubts, notes, wikibase
from retriever.execution.answers import answers, result_table
from retriever.execution.arrays import Ints
from retriever.execution.caveats import caveats
from retriever.execution.citing import cite
from retriever.execution.evaluator import Evaluator
from retriever.execution.glossary import IndexGlossary
from retriever.execution.nearby import nearest_facts
from retriever.execution.rows import FactRows
from retriever.execution.scope import Scope
from retriever.execution.time_tests import may_pass, passing
from retriever.execution.tracing import Trace
from retriever.execution.windows import windows
from retriever.graph import EVIDENCE_LIMIT, Graph, NotExpressibleError
from retriever.plan import nodes as n
from retriever.plan.reading import to_english
from retriever.result import Evidence, Result, Window
from retriever.sparql.compiling.queries import to_sparql


class LocalSession:
    def __init__(self, scope: Scope, graph: Graph, evaluator: Evaluator) -> None:
        self._scope, self._graph, self._evaluator = scope, graph, evaluator

    def size(self, plan: n.Plan) -> int:
        self._scope.start_clock()
        return self._evaluator.size(plan)

    def term_ids(self, plan: n.Terms) -> Ints:
        self._scope.start_clock()
        return self._evaluator.terms(plan).copy()

    def answers(self, plan: n.Plan) -> list[str]:
        self._scope.start_clock()
        return [] if self._may_be_so(plan) else answers(self._evaluator, plan).names

    def run(self, plan: n.Plan, evidence_limit: int = EVIDENCE_LIMIT) -> Result:
        self._scope.start_clock()
        evaluator, unseen = self._evaluator, caveats(self._scope.index, plan)
        self._check_units(plan)
        if self._may_be_so(plan):
            return wikibase.undecided(to_english(plan, IndexGlossary(self._scope.index, evaluator.times)))
        found = answers(evaluator, plan)
        trace = Trace(evaluator, plan)
        evidence, own = trace.evidence()
        if found.names:
            left_out = notes.unknown_times(doubts.left_out(self._scope.index, plan, evaluator.size))
        else:
            evidence, left_out = evidence[:0], []
        table = None
        if isinstance(plan, n.Table):
            table = result_table(plan, found.names, evaluator.table(plan).values.tolist())
        cited = cite(self._scope, evidence[listed(len(evidence), own, evidence_limit)])
        open_ends = notes.open_ends(self._scope, evidence[:own])
        unseen += wikibase.unknown_values(found.unknown) + self._value_notes(cited)
        return Result(
            answers=found.names,
            answer_ids=found.ids(self._scope),
            dates=found.dates(self._scope),
            table=table,
            evidence=cited,
            evidence_total=len(evidence),
            notes=list(dict.fromkeys(open_ends + trace.notes + left_out + unseen)),
            reading=to_english(plan, IndexGlossary(self._scope.index, evaluator.times)),
            doubtful=[] if found.names else self._doubtful(plan),
        )

    def _check_units(self, plan: n.Plan) -> None:
        if (index := self._scope.index).stored_graph.rdf.is_wikibase:
            wikibase.check_units(index, plan, partial(wikibase.stored_units, self._evaluator))

    def _may_be_so(self, plan: n.Plan) -> bool:
        index = self._scope.index
        return index.stored_graph.rdf.is_wikibase and wikibase.may_be_so(index, self, plan)

    def _value_notes(self, cited: list[Evidence]) -> list[str]:
        return wikibase.cited_notes(cited) if self._scope.index.stored_graph.rdf.is_wikibase else []

    def _doubtful(self, plan: n.Plan) -> list[Evidence]:
        if (widened := doubts.undecided(self._scope.index, plan, self._evaluator.size)) is None:
            return []
        facts = Trace(self._evaluator, widened).evidence()[0]
        return cite(self._scope, facts[np.isin(facts.timing, list(doubts.UNCERTAIN))][: doubts.MOST_SHOWN])

    def nearby(self, plan: n.Plan, limit: int = 3) -> list[Evidence]:
        self._scope.start_clock()
        rows = nearest_facts(self._evaluator, plan).row[: max(limit, 0)]
        return cite(self._scope, FactRows(self._scope.index.facts, rows))

    def windows(self, plan: n.Plan) -> list[Window]:
        self._scope.start_clock()
        return windows(self._evaluator.times, plan)

    def sparql(self, plan: n.Plan) -> str:
        if self._may_be_so(plan):
            raise NotExpressibleError("An ASK cannot say that the value is unknown.")
        return to_sparql(plan, self._graph, self._scope.as_of)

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
            facts = passing(self._scope, test, facts, self._evaluator.times(times))
        facts = facts.started() if started else facts
        return facts.at[facts.chronology()]

    def may_pass(self, rows: ArrayLike, tests: Iterable[tuple[n.TimeTest, n.Times]]) -> Ints:
        """The rows that pass every test with the best case for their unknown times."""
        self._scope.start_clock()
        facts = FactRows(self._scope.index.facts, np.asarray(rows, np.int64))
        for test, times in tests:
            facts = may_pass(self._scope, test, facts, self._evaluator.times(doubts.guessed(test, times)))
        return facts.at

    def cite(self, rows: ArrayLike) -> list[Evidence]:
        self._scope.start_clock()
        return cite(self._scope, FactRows(self._scope.index.facts, np.asarray(rows, np.int64)))

    def clock(self) -> Callable[[], None]:
        """For other work: starts the clock, and gives what raises once the time is up."""
        self._scope.start_clock()
        return self._scope.check_clock

    def check_stop(self) -> None:
        self._scope.check_stop()


def listed(facts: int, own: int, limit: int) -> Ints:
    """Positions in the evidence. A list that is cut keeps up to a fifth of its places for further hops."""
    if facts <= (limit := max(limit, 0)):
        return np.arange(facts)
    further = min(facts - own, max(limit // 5, limit - own))
    positions: Ints = np.r_[: limit - further, own : own + further]
    return positions

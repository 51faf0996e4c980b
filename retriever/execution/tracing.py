"""Walks back from a plan's answers to the facts that they rest on, noting the choices made on the way."""

from __future__ import annotations

import numpy as np

from indices.time.value import Precision
from retriever.execution import classes, doubts, durations, empty_periods, literals, notes, tables
from retriever.execution.arrays import Ints, first_of_each, member, overlapping, unique
from retriever.execution.evaluator import Evaluator
from retriever.execution.handovers import overlaps
from retriever.execution.rows import FactRows
from retriever.execution.sets import seen_in, shared
from retriever.execution.spans import Spans, times_of
from retriever.execution.time_tests import tested_time
from retriever.plan import nodes as n


class Trace:
    """Each method takes the part of a node's value that is needed, and its hops from the answer."""

    def __init__(self, evaluator: Evaluator, plan: n.Plan) -> None:
        self._value = evaluator
        self._scope = evaluator.scope
        self._hops: dict[int, list[Ints]] = {}
        self.notes: list[str] = []
        self._whole(plan, 0)

    def evidence(self) -> tuple[FactRows, int]:
        """The stored facts, by hop and then in order of time, and the size of the first hop."""
        store = self._scope.index.facts
        hops = []
        for _, parts in sorted(self._hops.items()):
            facts = FactRows(store, unique(parts[0] if len(parts) == 1 else np.concatenate(parts)))
            hops.append(facts.at[facts.chronology()] if len(facts) > 1 else facts.at)
        if len(hops) < 2:
            rows = hops[0] if hops else np.empty(0, np.int64)
            return FactRows(store, rows), len(rows)
        rows = np.concatenate(hops)
        return FactRows(store, rows[first_of_each(rows)]), len(hops[0])

    def _keep(self, facts: FactRows, hop: int) -> None:
        if len(facts):
            self._hops.setdefault(hop, []).append(facts.row)

    def _whole(self, plan: n.Plan, hop: int) -> None:
        value = self._value
        match plan:
            case n.Ends():
                self._whole(plan.facts, hop)
            case n.Facts():
                self._facts(plan, value.facts(plan), hop)
            case n.Terms():
                self._terms(plan, value.terms(plan), hop)
            case n.Times():
                self._times(plan, np.arange(len(value.times(plan))), hop)
            case n.Table():
                self._table(plan, value.table(plan).keys, hop)
            case n.Count() | n.Exists():
                self._whole(plan.items, hop)
            case n.Duration():
                lasting = durations.stints(value.facts(plan.facts))
                once = lasting.distinct()
                self.notes += notes.summed_stints(len(once), len(unique(once.subject)))
                self._facts(plan.facts, lasting, hop)
            case n.Aggregate():
                self._facts(plan.facts, literals.numeric(self._scope, value.facts(plan.facts)), hop)
            case n.Gap():
                for times in (plan.first, plan.second):
                    self._occurrence(times, durations.earliest_start(value.times(times)), hop)
            case n.Not():
                self._whole(plan.operand, hop)
            case n.Logic():
                for operand in plan.operands:
                    if value.truth(operand) == value.truth(plan):
                        self._whole(operand, hop)
            case n.Compare():
                self._whole(plan.left, hop)
                self._whole(plan.right, hop)

    def _facts(self, plan: n.Facts, needed: FactRows, hop: int) -> None:
        self._scope.check_clock()
        value = self._value
        match plan:
            case n.Match():
                self._keep(needed, hop)
                if plan.subject is not None and not isinstance(plan.subject, n.Term):
                    self._terms(plan.subject, unique(needed.subject), hop + 1)
                if plan.object is not None and not isinstance(plan.object, n.Term):
                    self._terms(plan.object, unique(needed.object), hop + 1)
            case n.Timed():
                self._facts(plan.facts, needed, hop)
                if plan.test in ("before", "after"):
                    self._earliest(plan.times, hop + 1)
                elif plan.test == "during" and len(needed) and (spans := value.times(plan.times)).whole:
                    used = overlaps(self._scope.index, spans, times_of("when", needed, self._scope.as_of))
                    self._times(plan.times, used.nonzero()[0], hop + 1)
                else:
                    self._overlapped(
                        plan.times, *tested_time(plan.test, needed, self._scope.as_of)[1:], hop + 1
                    )
            case n.Extreme() | n.Nth() | n.Unbroken():
                if isinstance(plan, n.Extreme) and plan.kind in ("longest", "shortest"):
                    self.notes.append(notes.SINGLE_STINTS)
                self._facts(plan.facts, needed, hop)
            case n.Where():
                self._facts(plan.facts, needed, hop)
                self._compared(plan, needed, hop + 1)
            case n.Dated():
                self._facts(plan.facts, seen_in(value.facts(plan.facts), needed), hop)
            case n.FactSet():
                self._operands(plan, needed, hop)
            case doubts.MayPass():
                self._facts(plan.facts, needed, hop)
                self._whole(plan.times, hop + 1)

    def _operands(self, plan: n.FactSet, needed: FactRows, hop: int) -> None:
        views = unique(needed.view)
        for position, operand in enumerate(plan.operands[:1] if plan.operator == "except" else plan.operands):
            facts = self._value.facts(operand)
            own = facts[
                shared(facts, needed) if position and plan.operator == "and" else member(facts.view, views)
            ]
            if len(own) or not len(needed):
                self._facts(operand, own, hop)

    def _compared(self, plan: n.Where, needed: FactRows, hop: int) -> None:
        self.notes += notes.other_values(self._scope, self._value.facts(plan.facts), plan.value)
        if not isinstance(plan.value, n.Times) or plan.comparison == "!=":
            self._whole(plan.value, hop)
        elif plan.comparison == "=":
            values = literals.dated(self._scope, needed)
            self._overlapped(plan.value, values.start, values.start_hi, hop)
        else:
            self._earliest(plan.value, hop)

    def _terms(self, plan: n.Terms, needed: Ints, hop: int) -> None:
        self._scope.check_clock()
        match plan:
            case n.Ends():
                facts = self._value.facts(plan.facts)
                self._facts(plan.facts, facts[member(facts.at_end(plan.end), needed)], hop)
            case n.TermSet():
                for operand in plan.operands[:1] if plan.operator == "except" else plan.operands:
                    terms = self._value.terms(operand)
                    own = terms[member(terms, needed)]
                    if len(own) or not len(needed):
                        self._terms(operand, own, hop)
            case n.Named(_, n.Terms() as among):
                self._terms(among, needed, hop)
            case n.OfType():
                if plan.terms is not None:
                    self._terms(plan.terms, needed, hop)
                typings = classes.typing_facts(self._scope, plan.type, needed)
                for steps, facts in enumerate(typings, plan.terms is not None):
                    self._keep(facts, hop + steps)
            case n.Keys():
                self._table(plan.table, needed, hop)

    def _table(self, plan: n.Table, keys: Ints, hop: int, with_empty: bool = True) -> None:
        match plan:
            case n.Top() | n.Having():
                self._table(plan.table, keys, hop, empty_periods.sees_empty_periods(plan))
            case n.Group():
                groups = self._value.groups(plan)
                if with_empty and isinstance(plan.key, Precision):
                    self.notes += notes.unlisted_periods(plan, tables.periods(groups), self._scope.as_of)
                if plan.measure == "duration":
                    self.notes.append(notes.STINTS_BY_GROUP)
                self._facts(plan.facts, groups.facts_of(keys), hop)

    def _overlapped(self, plan: n.Times, lo: Ints, hi: Ints, hop: int) -> None:
        """With nothing found, it is all the times together that were missed."""
        spans = self._value.times(plan)
        used = overlapping(spans.first.lo, spans.last.hi, lo, hi) | (not len(lo))
        self._times(plan, used.nonzero()[0], hop)

    def _earliest(self, plan: n.Times, hop: int) -> None:
        if len(spans := self._value.times(plan)):
            self._occurrence(plan, spans.earliest, hop)

    def _occurrence(self, plan: n.Times, used: Ints, hop: int, which: str = "earliest") -> None:
        self.notes += notes.occurrence(self._value.times(plan), used, which)
        self._times(plan, used, hop)

    def _times(self, plan: n.Times, needed: Ints, hop: int) -> None:
        spans: Spans = self._value.times(plan)
        match plan:
            case n.TimesOf() | doubts.GuessedTimes() if spans.source is not None:
                self._facts(plan.facts, spans.source[needed], hop)
            case n.Coarse() | n.Shift():
                self._times(plan.times, needed, hop)
            case n.Range() if len(needed):
                if plan.first is not None:
                    self._earliest(plan.first, hop)
                if plan.last is not None:
                    self._occurrence(plan.last, self._value.times(plan.last).latest, hop, "latest")
            case n.Periods():
                self._table(plan.table, self._value.input_of(plan).keys[needed], hop, with_empty=False)

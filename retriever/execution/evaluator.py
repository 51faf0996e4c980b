"""The value of every node, computed from the values of its children."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from indices.errors import InputError
from indices.time.value import Precision
from retriever.execution import (
    classes,
    doubts,
    durations,
    empty_periods,
    literals,
    matching,
    ranking,
    renewals,
    sets,
    spans,
    tables,
)
from retriever.execution.arrays import COMPARE, Ints, unique
from retriever.execution.memo import Memo
from retriever.execution.resolving import term_ids
from retriever.execution.rows import FactRows
from retriever.execution.scope import Scope
from retriever.execution.time_tests import may_pass, passing
from retriever.plan import nodes as n

P = TypeVar("P", bound=n.Plan)
T = TypeVar("T")


class Evaluator:
    """Terms are sorted ids. A number or truth is None when the facts give it no value."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self._memo = Memo(scope)

    def facts(self, plan: n.Facts) -> FactRows:
        return self._memo.node(self._facts, plan)

    def terms(self, plan: n.Terms) -> Ints:
        return self._memo.node(self._terms, plan)

    def times(self, plan: n.Times) -> spans.Spans:
        return self._memo.node(self._times, plan)

    def table(self, plan: n.Table) -> tables.Groups:
        return self._memo.node(self._table, plan)

    def groups(self, plan: n.Group) -> tables.Groups:
        """Only the rows that have facts."""
        return self._memo.step(tables.group, self.scope, self.facts(plan.facts), plan.key, plan.measure)

    def input_of(self, plan: n.Top | n.Having | n.Periods) -> tables.Groups:
        if isinstance(plan.table, n.Group) and not empty_periods.sees_empty_periods(plan):
            return self.groups(plan.table)
        return self.table(plan.table)

    def number(self, plan: n.Number) -> float | None:
        return self._memo.node(self._number, plan)

    def truth(self, plan: n.Truth) -> bool | None:
        return self._memo.node(self._truth, plan)

    def size(self, plan: n.Plan) -> int:
        match plan:
            case n.Terms():
                return len(self.terms(plan))
            case n.Facts():
                return len(self.facts(plan).distinct())
            case n.Times():
                return len(self.times(plan).distinct())
            case n.Table():
                return len(self.table(plan))
            case n.Number():
                return int(self.number(plan) is not None)
            case n.Truth():
                return int(self.truth(plan) is not None)
        raise misplaced(plan, "a plan")

    def _facts(self, plan: n.Facts) -> FactRows:
        step, scope = self._memo.step, self.scope
        match plan:
            case n.Match():
                subjects = None if plan.subject is None else self.terms(plan.subject)
                objects = None if plan.object is None else self.terms(plan.object)
                find = matching.match_either if plan.either else matching.match
                return step(find, scope, subjects, plan.relations, objects)
            case n.Timed():
                return step(passing, scope, plan.test, self.facts(plan.facts), self.times(plan.times))
            case n.Extreme():
                return step(ranking.extreme, scope, plan.kind, self.facts(plan.facts), plan.count)
            case n.Nth():
                return step(ranking.nth, self.facts(plan.facts), plan.position)
            case n.Where(facts, comparison, n.Times() as times):
                return step(literals.where_time, scope, self.facts(facts), comparison, self.times(times))
            case n.Where(facts, comparison, n.Number() as number):
                return step(literals.where_number, scope, self.facts(facts), comparison, self.number(number))
            case n.Unbroken():
                return step(renewals.without_renewals, plan.end, self.facts(plan.facts))
            case n.Dated():
                return step(literals.dated, scope, self.facts(plan.facts))
            case n.FactSet():
                return self._combined(plan.operator, plan.operands, self.facts, sets.combine_facts)
            case doubts.MayPass():
                return step(may_pass, scope, plan.test, self.facts(plan.facts), self.times(plan.times))
        raise misplaced(plan, "facts")

    def _terms(self, plan: n.Terms) -> Ints:
        step = self._memo.step
        match plan:
            case n.Term():
                return step(term_ids, self.scope.index, plan.ref)
            case n.Ends():
                return step(_ends, plan.end, self.facts(plan.facts))
            case n.TermSet():
                return self._combined(plan.operator, plan.operands, self.terms, sets.combine_terms)
            case n.Named():
                return self._among(step(classes.named, self.scope, plan.words), plan.terms)
            case n.OfType():
                return self._among(step(classes.of_type, self.scope, plan.type), plan.terms)
            case n.Keys():
                return step(tables.entities, self.table(plan.table))
        raise misplaced(plan, "terms")

    def _times(self, plan: n.Times) -> spans.Spans:
        step = self._memo.step
        match plan:
            case n.TimesOf():
                return step(spans.times_of, plan.part, self.facts(plan.facts), self.scope.as_of)
            case n.Date():
                return step(spans.date, plan.time)
            case n.Now():
                return step(spans.date, self.scope.as_of)
            case n.Range():
                first, last = (None if end is None else self.times(end) for end in (plan.first, plan.last))
                return step(spans.between, first, last)
            case n.Coarse():
                return step(spans.coarse, plan.unit, self.times(plan.times))
            case n.Shift():
                return step(spans.shift, self.times(plan.times), plan.amount, plan.unit)
            case n.Periods():
                return step(tables.periods, self.input_of(plan))
            case doubts.GuessedTimes(part, facts, guess):
                return step(doubts.guessed_times, part, self.facts(facts), guess, self.scope.as_of)
        raise misplaced(plan, "times")

    def _table(self, plan: n.Table) -> tables.Groups:
        step = self._memo.step
        match plan:
            case n.Group(facts, Precision() as unit) if empty_periods.lists_empty_periods(plan):
                asked = empty_periods.limits(facts, unit, self.scope.as_of)
                return step(tables.with_empty_periods, self.groups(plan), asked)
            case n.Group():
                return self.groups(plan)
            case n.Top():
                return step(tables.top, plan.kind, self.input_of(plan), plan.count)
            case n.Having():
                return step(tables.having, self.input_of(plan), plan.comparison, plan.value)
        raise misplaced(plan, "a table")

    def _number(self, plan: n.Number) -> float | None:
        step = self._memo.step
        match plan:
            case n.Constant():
                return plan.value
            case n.Count():
                self.scope.check_clock()
                return self.size(plan.items) or (None if self._may_have_any(plan.items) else 0)
            case n.Duration():
                return step(durations.duration, self.facts(plan.facts), plan.unit, self.scope.as_of)
            case n.Gap():
                return step(durations.gap, self.times(plan.first), self.times(plan.second), plan.unit)
            case n.Aggregate():
                return step(literals.aggregate, self.scope, plan.kind, self.facts(plan.facts))
        raise misplaced(plan, "a number")

    def _truth(self, plan: n.Truth) -> bool | None:
        match plan:
            case n.Exists(items):
                return self._has_any(items) or (None if self._may_have_any(items) else False)
            case n.Not():
                value = self.truth(plan.operand)
                return None if value is None else not value
            case n.Logic():
                values = {self.truth(operand) for operand in plan.operands}
                decisive = plan.operator == "or"
                return decisive if decisive in values else None if None in values else not decisive
            case n.Compare():
                left, right = self.number(plan.left), self.number(plan.right)
                return None if left is None or right is None else bool(COMPARE[plan.comparison](left, right))
        raise misplaced(plan, "a truth value")

    def _has_any(self, items: n.Facts | n.Terms) -> bool:
        return len(self.facts(items) if isinstance(items, n.Facts) else self.terms(items)) > 0

    def _may_have_any(self, items: n.Plan) -> bool:
        widened = doubts.in_doubt(self.scope.index, items)
        return widened is not None and self._has_any(widened)

    def _among(self, found: Ints, terms: n.Terms | None) -> Ints:
        return (
            found if terms is None else self._memo.step(sets.combine_terms, "and", self.terms(terms), found)
        )

    def _combined(
        self,
        operator: n.SetOperator,
        operands: tuple[P, ...],
        value: Callable[[P], T],
        combine: Callable[[n.SetOperator, T, T], T],
    ) -> T:
        """Halving keeps a long list of operands from costing its square."""
        if len(operands) == 1:
            return value(operands[0])
        middle = 1 if operator == "except" else len(operands) // 2
        inner: n.SetOperator = "or" if operator == "except" else operator
        left = self._combined(inner, operands[:middle], value, combine)
        return self._memo.step(
            combine, operator, left, self._combined(inner, operands[middle:], value, combine)
        )


def _ends(end: n.End, facts: FactRows) -> Ints:
    return unique(facts.at_end(end))


def misplaced(plan: object, expected: str) -> InputError:
    return InputError(f"Bad plan: expected {expected}, found {type(plan).__name__}.")

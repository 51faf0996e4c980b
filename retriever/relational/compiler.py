"""Compiles a plan over rows, node by node, and gathers the checks that have to run with it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from retriever.execution.doubts import in_doubt
from retriever.execution.evaluator import Evaluator
from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.relational import (
    anchors,
    checks,
    grouping,
    joining,
    ranking,
    scanning,
    sets,
    temporal,
    times,
    windows,
)
from retriever.relational.expressions import Expressions
from retriever.relational.relation import Relation
from retriever.relational.statement import FALSE, TRUE, Statement, all_of, any_of
from retriever.relational.values import Base, Value, derived

Fetch = Callable[[str], list[tuple[Any, ...]]]


class Compiler:
    """Parts of the plan that are about facts are left to the evaluator, and listed in `graph_plans`."""

    def __init__(self, evaluator: Evaluator, fetch: Fetch) -> None:
        self.evaluator, self.fetch = evaluator, fetch
        self.index, self.now = evaluator.scope.index, evaluator.scope.as_of
        self.statement = Statement()
        self.checks: list[checks.Check] = []
        self.notes: list[str] = []
        self.read: list[Base] = []
        self.graph_plans: list[n.Plan] = []
        self.doubtful: list[Relation] = []
        """The rows that keep an `exists` from being false, or a count from being 0."""
        self.unusable: dict[str, None] = {}
        """The columns whose cells, where they do not fit, put a row in doubt."""
        self.next_origin = count().__next__
        self._is_in_doubt = False

    def whole(self, plan: n.Plan) -> Relation:
        """A plan of any sort that SQL can give, as rows."""
        if isinstance(plan, r.Rows):
            return self.rows(plan)
        if isinstance(plan, n.Times) and anchors.comes_from_rows(plan):
            rows = anchors.anchor_rows(self, plan)
            time = anchors.as_one_period(rows.timed("when"), self.now)
            self.checks.append(checks.undated(rows, f"{time.sql} IS NULL"))
            time = replace(time, identity=times.text_of(time)) if time.precision is None else time
            return grouping.grouped(self, rows.where(f"{time.sql} IS NOT NULL"), [time], {})
        if isinstance(plan, r.RowCount | r.RowDuration):
            measure = e.Size() if isinstance(plan, r.RowCount) else e.Coverage(plan.unit)
            return self.rows(r.Grouping(plan.rows, (), (measure,)))
        rows, values = self.values(Relation("(SELECT 1)", ()), [plan])
        return replace(rows, fields=tuple(values))

    def rows(self, plan: r.Rows, is_lenient: bool = False) -> Relation:
        """If `is_lenient`, rows are tested with the best case for what is unknown of them."""
        self.evaluator.scope.check_clock()
        return windows.without_windows(self._rows(plan, is_lenient))

    def possible_rows(self, plan: r.Rows) -> Relation | None:
        """The lenient rows, or None if they are sure to be the same. Their checks have been made already."""
        plan = _tested(plan)
        made, cited = len(self.checks), len(self.graph_plans)
        was_in_doubt, self._is_in_doubt = self._is_in_doubt, False
        rows = self.rows(plan, is_lenient=True)
        del self.checks[made:], self.graph_plans[cited:]
        is_in_doubt, self._is_in_doubt = self._is_in_doubt, was_in_doubt
        return rows if is_in_doubt else None

    def _counted(self, plan: r.Rows, total: Relation) -> Relation:
        """A count of 0 is a "no", and needs the same grounds."""
        if (possible := self.possible_rows(plan)) is None:
            return total
        self.doubtful.append(possible)
        [size] = total.fields
        sql = f"(CASE WHEN {size.sql} > 0 OR NOT EXISTS (SELECT 1 {possible.clauses}) THEN {size.sql} END)"
        return replace(total, fields=(replace(size, sql=sql),))

    def _rows(self, plan: r.Rows, is_lenient: bool) -> Relation:
        match plan:
            case r.Scan(name):
                return scanning.scan_named(self, name)
            case r.FactScan(facts):
                widened = in_doubt(self.index, facts) if is_lenient else None
                self._is_in_doubt |= widened is not None
                return scanning.scan_facts(self, widened if isinstance(widened, n.Facts) else facts)
            case r.Members(name):
                return scanning.scan_members(self, name)
            case r.Alias(name, inner):
                rows = self.rows(inner, is_lenient)
                fields = tuple(replace(value, qualifier=name) for value in rows.shown)
                return replace(rows, fields=fields)
            case r.Filter(inner, condition):
                return self._filter(self.rows(inner, is_lenient), condition, is_lenient)
            case r.Project(kind, inner, columns):
                return self._project(self.rows(inner, is_lenient), columns, keeps=kind == "extend")
            case r.Distinct(inner):
                return grouping.distinct(self, self.rows(inner, is_lenient))
            case r.Join(kind, left, right):
                sides = self.rows(left, is_lenient), self.rows(right, is_lenient and kind != "left-join")
                return joining.join(self, plan, *sides)
            case r.RowSet(operator, operands):
                lenient = [is_lenient and (operator != "except" or not at) for at in range(len(operands))]
                return sets.combine(self, operator, list(map(self.rows, operands, lenient)))
            case r.Grouping(inner, (), (e.Size(()),) as measures):
                return self._counted(inner, grouping.aggregate(self, self.rows(inner), (), measures))
            case r.Grouping(inner, by, measures):
                return grouping.aggregate(self, self.rows(inner), by, measures)
            case r.Sort(inner, keys):
                rows, order = windows.ordered(self, self.rows(inner, is_lenient), keys)
                return replace(rows, sorting=(*order, *rows.sorting))
            case r.Limit(inner, most):
                return ranking.limit(self, self.rows(inner), most)
            case r.Best(_, inner):
                return ranking.best(self, self.rows(inner), plan)
            case r.ExtremeRows() | r.NthRow():
                return ranking.extreme(self, self.rows(plan.rows), plan)
            case r.Runs(inner):
                return temporal.runs(self, self.rows(inner), plan)
            case r.TimedRows(_, inner):
                rows = temporal.timed(self, self.rows(inner, is_lenient), plan, is_lenient)
                self._is_in_doubt |= is_lenient
                return rows
            case r.DatedRows(inner):
                return temporal.dated(self, self.rows(inner, is_lenient), plan)
            case r.Latest(inner):
                return temporal.latest(self, self.rows(inner), plan)
        assert isinstance(plan, r.Change), plan
        return temporal.change(self, self.rows(plan.rows), plan)

    def values(
        self, rows: Relation, nodes: Sequence[n.Plan], within: str = TRUE
    ) -> tuple[Relation, list[Value]]:
        """The values are over the rows that come back. Units are checked in those that are `within`."""
        return self._values(rows, nodes, within, Expressions.value)

    def usable(
        self, rows: Relation, nodes: Sequence[n.Plan], within: str = TRUE
    ) -> tuple[Relation, list[Value]]:
        """As `values`, for those that are computed with and not just shown."""
        return self._values(rows, nodes, within, Expressions.usable)

    def _values(
        self,
        rows: Relation,
        nodes: Sequence[n.Plan],
        within: str,
        value: Callable[[Expressions, n.Plan], Value],
    ) -> tuple[Relation, list[Value]]:
        scope = Expressions(self, windows.with_windows(self, rows, nodes))
        values = [value(scope, node) for node in nodes]
        self.checks += scope.unit_checks(scope.rows.where(within))
        return scope.rows.citing(scope.citations), values

    def condition(self, rows: Relation, nodes: Sequence[n.Plan]) -> tuple[Relation, Value]:
        """That all hold. Amounts are compared only in the rows that pass the other conditions."""
        rows = windows.with_windows(self, rows, nodes)
        conditions = [own for node in nodes for own in conjuncts(node)]
        scopes = [Expressions(self, rows) for _ in conditions]
        tests = list(map(Expressions.truth, scopes, conditions))
        others = [test.sql for scope, test in zip(scopes, tests, strict=True) if not scope.depends_on_units]
        for scope in scopes:
            self.checks += scope.unit_checks(rows.where(*others))
        together = derived(all_of(test.sql for test in tests), "truth", *tests)
        self.checks += checks.strays(rows, together)
        return rows.citing(citation for scope in scopes for citation in scope.citations), together

    def _filter(self, rows: Relation, condition: n.Plan, is_lenient: bool) -> Relation:
        rows, test = self.condition(rows, [condition])
        tested = [value for value in rows.fields if value.sql in test.sql]
        self.checks += checks.empty_dates(rows.where(f"({test.sql} IS NULL)"), tested)
        unknowns = [f"({stray.sql} IS NOT NULL)" for stray in test.strays]
        if rows.time and rows.time.start.sql in test.sql:
            unknowns.append(f"({rows.time.start.sql} IS NULL)")
        doubt = all_of([f"({test.sql} IS NULL)", any_of(unknowns)]) if is_lenient else FALSE
        self._is_in_doubt |= doubt != FALSE
        if is_lenient:
            self.unusable |= dict.fromkeys(stray.column for stray in test.strays)
        return rows.where(any_of([test.sql, doubt]))

    def _project(self, rows: Relation, columns: Sequence[n.Plan], keeps: bool) -> Relation:
        """A new column takes the place of one with its name."""
        rows, values = self.values(rows, columns)
        values = [replace(value, is_shadowed=False) for value in values]
        names = {
            value.name for node, value in zip(columns, values, strict=True) if isinstance(node, e.Renamed)
        }
        kept = [value for value in rows.fields if keeps and value.name not in names]
        values = [value for value in values if value not in kept]
        return replace(rows, fields=(*kept, *values), whole_rows_of=None)


def _tested(plan: r.Rows) -> r.Rows:
    """The plan without the outer nodes that find something whenever their input does."""
    match plan:
        case r.Project() | r.Distinct() | r.Sort() | r.Limit() | r.Best() | r.ExtremeRows("first" | "last"):
            return _tested(plan.rows)
    return plan


def conjuncts(node: n.Plan) -> Iterator[n.Plan]:
    if isinstance(node, e.Connective) and node.operator == "and":
        for condition in node.conditions:
            yield from conjuncts(condition)
    else:
        yield node

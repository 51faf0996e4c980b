"""Compiles a plan over rows, node by node."""

from __future__ import annotations

from dataclasses import replace
from itertools import count
from typing import NamedTuple

from indices.time.value import Time
from retriever.execution.doubts import in_doubt
from retriever.graph import Graph
from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.plan.operators import is_relational
from retriever.plan.printer import to_text
from retriever.sparql.compiling import compiler
from retriever.sparql.compiling.blocks import Block
from retriever.sparql.relational import grouping, joining, ranking, scanning, subqueries, tables, times
from retriever.sparql.relational.catalog import Catalog
from retriever.sparql.relational.expressions import Expressions
from retriever.sparql.relational.relation import Field, Relation
from retriever.sparql.relational.values import Value, only_if, unsaid

_MOST_REPEATS = 5
"""Each may double the length of the query."""


class Check(NamedTuple):
    """If its rows are not empty, the plan is refused with the message, or else gets it as a note."""

    rows: Relation
    message: str
    refuses: bool


class Compiler:
    def __init__(self, graph: Graph, as_of: Time, catalog: Catalog) -> None:
        self.graph, self.catalog = graph, catalog
        self.facts = compiler.Compiler(graph, as_of, n.Match(None, (), None))
        self.spelling, self.block, self.next_origin = self.facts.spelling, Block().child, count().__next__
        self.checks: list[Check] = []
        self.scanned: list[n.Facts] = []
        self.has_doubts = False
        """Whether a row may have been dropped for want of a time."""
        self._repeats = 0

    def check(self, rows: Relation, message: str, refuses: bool = True) -> None:
        self.checks.append(Check(rows, message, refuses))

    def repeat(self) -> None:
        """To be called wherever a pattern is written twice."""
        self._repeats += 1
        if self._repeats > _MOST_REPEATS:
            raise unsaid("a plan with so many rankings")

    def dated(self, rows: Relation, time: Value) -> Relation:
        """The rows that have the time."""
        if time.is_total:
            return rows
        is_known, self.has_doubts = time.is_known(rows.block), True
        self.check(rows.where(~is_known), "left out some rows for want of a date", refuses=False)
        return rows.where(is_known)

    def rows(self, plan: r.Rows) -> Relation:
        match plan:
            case r.Scan(name):
                return tables.scan_table(self, name)
            case r.FactScan(facts) if not is_relational(facts):
                self.has_doubts |= in_doubt(self.graph, facts) is not None
                return scanning.scan_facts(self, facts)
            case r.Members(name):
                return scanning.scan_members(self, name)
            case r.Alias(name, inner):
                rows = self.rows(inner)
                return replace(rows, fields=tuple(replace(own, qualifier=name) for own in rows.shown))
            case r.Filter(inner, condition):
                rows = self.rows(inner).layered()
                return rows.where(Expressions(self, rows).truth(condition).expr)
            case r.Project(kind, inner, columns):
                return self._project(self.rows(inner).layered(), columns, keeps=kind == "extend")
            case r.Distinct(inner):
                return grouping.different(self, self.rows(inner))
            case r.Join("join" | "left-join"):
                return joining.join(self, plan)
            case r.Grouping(_, (), (e.Size(()),)):
                return self._counted(plan)
            case r.Grouping():
                return grouping.aggregate(self, plan)
            case r.Sort(inner, keys):
                return ranking.sort(self, self.rows(inner).layered(), keys)
            case r.Limit(inner, most):
                return ranking.limit(self, self.rows(inner), most)
            case r.Best(kind, inner, value, places, by):
                rows = self.rows(inner).layered()
                return ranking.ranked(
                    self, rows, Expressions(self, rows).value(value), kind == "top", places, by
                )
            case r.ExtremeRows("first" | "last" as end, inner, places, by):
                rows = self.rows(inner).layered()
                rows = self.dated(rows, rows.timed())
                return ranking.ranked(self, rows, rows.timed(), end == "last", places, by)
            case r.TimedRows(test, _, when) if times.is_fixed(when):
                rows = self._timed(plan)
                return replace(rows, tests=(*rows.tests, (test, when)))
            case r.DatedRows(inner, start, None):
                rows = self.rows(inner).layered()
                moment = times.read_as_time(Expressions(self, rows).value(start))
                return replace(rows, start=Field.of(moment), is_moment=True, tests=())
        raise unsaid(f"{to_text(plan):.100}")

    def _counted(self, plan: r.Grouping) -> Relation:
        """A count of 0 has no value if a row might have been found, for all that is known of its time."""
        had_doubts, self.has_doubts = self.has_doubts, False
        total = grouping.aggregate(self, plan)
        if not self.has_doubts:
            self.has_doubts = had_doubts
            return total
        self.repeat()
        checks, scanned, self.has_doubts = len(self.checks), len(self.scanned), False
        total = total.layered()
        is_possible = subqueries.exists(Expressions(self, total), self._widened(plan.rows)).expr
        del self.checks[checks:], self.scanned[scanned:]
        self.has_doubts, size = had_doubts, total.shown[0].load()
        known = only_if(total.block, (size.expr > 0) | ~is_possible, size.expr)
        return replace(total, fields=(Field.of(replace(size, expr=known, is_total=False)),))

    def _widened(self, plan: r.Rows) -> r.Rows:
        """With the best case for the unknown times of the facts that it scans."""
        match plan:
            case r.FactScan(facts) if isinstance(widened := in_doubt(self.graph, facts), n.Facts):
                return r.FactScan(widened)
            case r.TimedRows() if pushed := _among_facts(plan.rows, plan):
                return self._widened(pushed)
            case r.Alias() | r.Filter() | r.Project() | r.Sort() | r.Distinct():
                return replace(plan, rows=self._widened(plan.rows))
        return plan

    def _project(self, rows: Relation, columns: tuple[n.Plan, ...], keeps: bool) -> Relation:
        """A new column takes the place of one with its name."""
        names = {node.name for node in columns if isinstance(node, e.Renamed)}
        kept = [own for own in rows.fields if keeps and own.name not in names]
        added = [Expressions(self, rows).field(node) for node in columns]
        for own in added if keeps else ():
            if any(old.name == own.name for old in kept):
                raise unsaid(f"a further column called [{own.name}]. Name it with (as ...)")
        return replace(rows, fields=(*kept, *added))

    def _timed(self, plan: r.TimedRows) -> Relation:
        """Whether a stint keeps its last day depends on other facts, so it is tested as a fact."""
        if (pushed := _among_facts(plan.rows, plan)) is not None:
            return self.rows(pushed)
        rows = self.rows(plan.rows).layered()
        if not rows.is_moment:
            raise unsaid(f"({plan.test} ...) on the intervals of these rows")
        rows = self.dated(rows, rows.timed()).layered()
        period = self.facts.times(rows.block, plan.times).period
        return rows.where(times.passes(plan.test, times.edge_of(rows.block, rows.timed()), period))


def _among_facts(rows: r.Rows, timed: r.TimedRows) -> r.Rows | None:
    """The rows with the test moved onto their facts, if nothing lies between that it would change."""
    if isinstance(rows, r.FactScan):
        return r.FactScan(n.Timed(timed.test, rows.facts, timed.times))
    if isinstance(rows, r.Alias | r.Filter | r.Project | r.Sort | r.TimedRows):
        return (inner := _among_facts(rows.rows, timed)) and replace(rows, rows=inner)
    return None

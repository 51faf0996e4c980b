"""Whole queries for plans over rows. Their columns are those of the plan's result."""

from __future__ import annotations

from collections.abc import Iterator

from indices.time.value import Time
from retriever.graph import Graph
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.relational.running import headings_of
from retriever.sparql.compiling import calendar
from retriever.sparql.compiling.blocks import Block, braced, column
from retriever.sparql.compiling.expressions import Expr, bound, choose, text
from retriever.sparql.compiling.queries import finished
from retriever.sparql.relational import times
from retriever.sparql.relational.catalog import Catalog
from retriever.sparql.relational.compiler import Compiler
from retriever.sparql.relational.expressions import Expressions
from retriever.sparql.relational.relation import Relation, ordering
from retriever.sparql.relational.values import Value, unsaid


class RowQuery:
    """Making one raises NotExpressibleError for a plan that no query says exactly."""

    def __init__(self, plan: n.Plan, graph: Graph, as_of: Time, catalog: Catalog) -> None:
        self._compiler = c = Compiler(graph, as_of, catalog)
        if isinstance(plan, r.Rows):
            rows = c.rows(plan).layered()
        elif isinstance(plan, r.Expression | r.RowCount | n.Truth):
            rows = Relation(c.block())
            rows = Relation(rows.block, (Expressions(c, rows).field(plan),))
        else:
            raise unsaid("a plan that takes things or times from rows")
        self.values = [field.load().showable() for field in rows.shown]
        self.headings = headings_of([field.outline(0) for field in rows.shown])
        self.scanned = c.scanned
        if isinstance(plan, n.Truth) and self.values[0].is_total:
            self.text = self._ask(rows.where(self.values[0].expr))
            return
        block = rows.block
        cells = [block.named("value", _shown(block, value)) for value in self.values]
        names = [block.variable("column" if at else "answer") for at in range(len(cells))]
        if len(cells) == 1 and not self.values[0].is_total:
            block.filter(bound(cells[0]))
        head = " ".join(map(column, cells, names))
        self.text = finished(c.facts, block.select(head, ordering([*rows.sorting, *rows.natural])))

    def checks(self, refusing: bool) -> Iterator[tuple[str, str]]:
        """ASK queries, each with the refusal or note that is due if it holds.

        The exact back end makes these checks itself, so they are for an endpoint.
        """
        for check in self._compiler.checks:
            if check.refuses == refusing:
                yield self._ask(check.rows), check.message

    def _ask(self, rows: Relation) -> str:
        return finished(self._compiler.facts, braced(rows.block.lines(), "ASK "))


def _shown(block: Block, value: Value) -> Expr:
    if value.type == "time":
        return calendar.iso(block, times.edge_of(block, value))
    return choose(value.expr, text("yes"), text("no")) if value.type == "truth" else value.expr

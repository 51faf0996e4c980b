"""What the parts of the compiler share, and through which they call each other."""

from __future__ import annotations

from indices.time.value import Time
from retriever.graph import Graph
from retriever.plan import nodes as n
from retriever.plan.walk import walk
from retriever.sparql.compiling import facts, measures, tables, terms, times
from retriever.sparql.compiling.blocks import Block
from retriever.sparql.compiling.expressions import Expr
from retriever.sparql.compiling.rows import Row
from retriever.sparql.compiling.spelling import Spelling


class Compiler:
    """Each method adds a node's pattern to the block, and gives the node's value in a row of it."""

    def __init__(self, graph: Graph, as_of: Time, plan: n.Plan) -> None:
        self.graph, self.as_of = graph, as_of
        self.spelling = Spelling(graph)
        self.counts_facts = isinstance(plan, n.Facts) or any(map(_counts_facts, walk(plan)))

    def facts(self, block: Block, plan: n.Facts, ends: facts.Ends | None = None) -> Row:
        """`ends` are variables to use for the subject or the object, where that is convenient."""
        return facts.rows(self, block, plan, ends or {})

    def terms(self, block: Block, plan: n.Terms, variable: Expr, whole: bool = False) -> None:
        """Binds the variable. With `whole`, the block holds nothing else and repeated rows do no harm."""
        terms.bind(self, block, plan, variable, whole)

    def constant(self, plan: n.Terms | None) -> Expr | None:
        return terms.constant(self, plan)

    def times(self, block: Block, plan: n.Times) -> times.Span:
        return times.spans(self, block, plan)

    def number(self, block: Block, plan: n.Number) -> Expr:
        """A number without a value leaves the block without a row."""
        return measures.number(self, block, plan)

    def table(self, block: Block, plan: n.Table) -> tables.Entry:
        return tables.entries(self, block, plan)

    def input_of(self, block: Block, plan: n.Periods) -> tables.Entry:
        return tables.input_of(self, block, plan)


def _counts_facts(node: n.Plan) -> bool:
    match node:
        case n.Count(items):
            return isinstance(items, n.Facts)
        case n.Extreme():
            return node.count > 1
    return isinstance(node, n.Nth | n.Duration | n.Aggregate | n.Group)

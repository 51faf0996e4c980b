"""Whole queries. The first column, or the boolean of an ASK, is the plan's answer."""

from __future__ import annotations

from indices.time.value import Time
from retriever.execution.doubts import relations_in
from retriever.graph import Graph
from retriever.plan import nodes as n
from retriever.sparql.compiling import calendar, measures, times
from retriever.sparql.compiling.blocks import Block, Lines, braced, column
from retriever.sparql.compiling.calendar import Edge
from retriever.sparql.compiling.compiler import Compiler
from retriever.sparql.compiling.expressions import Expr, bound, call, choose, text
from retriever.sparql.compiling.sourced import is_unknown
from retriever.sparql.compiling.subqueries import aggregate, order_by


def to_sparql(plan: n.Plan, graph: Graph, as_of: Time) -> str:
    """For a plan over facts. Raises NotExpressibleError if no query on this graph's data can say it."""
    c, block = Compiler(graph, as_of, plan), Block()
    answer = block.variable("answer")
    match plan:
        case n.Terms():
            c.terms(block, plan, answer, whole=True)
            if _may_be_unknown(graph, plan):
                block.filter(~is_unknown(answer))
            lines = block.select(f"DISTINCT {answer}")
        case n.Facts():
            lines = _facts(c, block, plan, answer)
        case n.Times():
            block.bind(answer, times.written(block, c.times(block, plan).period))
            lines = block.select(f"DISTINCT {answer}", order_by(answer))
        case n.Table():
            lines = _table(c, block, plan, answer)
        case n.Number():
            lines = block.select(column(c.number(block, plan), answer))
        case _:
            assert isinstance(plan, n.Truth)
            lines = _truth(c, block, plan, answer)
    return finished(c, lines)


def _may_be_unknown(graph: Graph, plan: n.Terms) -> bool:
    """Wikibase's unknown value is no answer."""
    if not graph.rdf.is_wikibase or isinstance(plan, n.Keys):
        return False
    return any(layout.unknown for layout in map(graph.rdf.layout, relations_in(graph, plan)) if layout)


def finished(c: Compiler, lines: Lines) -> str:
    return c.spelling.declared("\n".join(lines))


def _facts(c: Compiler, block: Block, plan: n.Facts, answer: Expr) -> Lines:
    inner = block.child()
    row = c.facts(inner, plan)
    subject, object_, relation = (_name(c, inner, part) for part in row.triple)
    if not row.object.is_constant:
        object_ = choose(row.is_time, calendar.iso(inner, row.value), object_)
    line = inner.named("line", call("CONCAT", subject, " | ", relation, " | ", object_))
    keys = [inner.named("key", key) for key in row.identity]
    return block.select(column(aggregate(block, inner, {"text": call("MIN", line)}, keys)[0], answer))


def _name(c: Compiler, block: Block, node: Expr) -> Expr:
    if node.is_constant:
        return text(c.spelling.names[node])
    label = block.variable("label")
    block.add(f"OPTIONAL {{ {node} rdfs:label {label} }}")
    own = choose(call("isIRI", node), call("REPLACE", call("STR", node), "^.*[/#]", ""), call("STR", node))
    return call("COALESCE", call("STR", label), own, "[]")


def _table(c: Compiler, block: Block, plan: n.Table, answer: Expr) -> Lines:
    entry = c.table(block, plan)
    key = calendar.iso(block, entry.key) if isinstance(entry.key, Edge) else entry.key
    while isinstance(plan, n.Having):
        plan = plan.table
    if isinstance(plan, n.Top):
        order = order_by((entry.value,) if plan.kind == "top" else entry.value, *entry.identity)
    else:
        order = order_by(*entry.identity) if isinstance(entry.key, Edge) else order_by((entry.value,), key)
    return block.select(f"{column(key, answer)} {entry.value}", order)


def _truth(c: Compiler, block: Block, plan: n.Truth, answer: Expr) -> Lines:
    """ASK cannot say that there is no answer, so a truth that may lack a value is selected as a word."""
    has_value = measures.always_has_value(c, plan)
    if has_value and isinstance(plan, n.Exists):
        measures.items(c, block, plan.items)
    elif has_value:
        block.filter(measures.truth(c, block, plan))
    else:
        block.bind(answer, choose(measures.truth(c, block, plan), text("yes"), text("no")))
        block.filter(bound(answer))
        return block.select(answer.text)
    return braced(block.lines(), "ASK ")

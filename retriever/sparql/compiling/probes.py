"""Queries for what a session needs beside a plan's answers: sizes, times and the facts themselves."""

from __future__ import annotations

from indices.time.value import Time
from retriever.graph import Graph
from retriever.plan import nodes as n
from retriever.sparql.compiling import measures
from retriever.sparql.compiling.blocks import Block, column
from retriever.sparql.compiling.compiler import Compiler
from retriever.sparql.compiling.expressions import Expr, choose
from retriever.sparql.compiling.queries import finished
from retriever.sparql.compiling.rows import Period
from retriever.sparql.compiling.subqueries import aggregate, order_by


def size_query(plan: n.Plan, graph: Graph, as_of: Time) -> str:
    c, block = Compiler(graph, as_of, plan), Block()
    return finished(c, block.select(measures.count(c, block, plan).text))


def times_query(plan: n.Times, graph: Graph, as_of: Time) -> str:
    """Its columns are those of `_columns`."""
    c, block = Compiler(graph, as_of, plan), Block()
    return finished(c, block.select(_head(block, _columns(c.times(block, plan).period))))


def facts_query(
    plan: n.Facts, graph: Graph, as_of: Time, limit: int, latest_first: bool, with_times: bool
) -> str:
    """The triple as it is seen, whether it is turned and linked, and the times as stored and as seen."""
    c, block = Compiler(graph, as_of, plan), Block()
    row = c.facts(block, plan)
    stored, seen = (row.stored, row.period) if with_times else (Period(), Period())
    flags = [choose(flag, 1, 0) for flag in (row.is_turned, row.linked)]
    unknown, start = block.let("unknown", choose(seen.started, 0, 1)), block.let("start", _columns(seen)[0])
    values = [*row.triple, *flags, *_columns(stored), *_columns(seen), unknown, start, row.repeat]
    order = order_by(unknown, (start,) if latest_first else start, *filter(_is_variable, row.triple))
    return finished(c, block.select(_head(block, values), f"{order} LIMIT {limit}".strip()))


def single_valued_query(members: n.Terms, graph: Graph, as_of: Time) -> str:
    """The relations that some of the members have, and none of them with several objects."""
    plan = n.Match(members, (), None)
    c, block = Compiler(graph, as_of, n.Ends("object", plan)), Block()
    row = c.facts(facts := block.child(), plan)
    relation, counts = facts.named("relation", row.relation), block.child()
    objects = {"objects": Expr(f"COUNT(DISTINCT {row.object})")}
    (count,) = aggregate(counts, facts, objects, [relation, row.subject])
    (most,) = aggregate(block, counts, {"most": Expr(f"MAX({count})")}, [relation])
    block.filter(most.equals(1))
    return finished(c, block.select(relation.text))


def _is_variable(value: Expr) -> bool:
    return value.is_variable


def _columns(period: Period) -> list[Expr]:
    """The first second and the precision of each end, and which of started, ended and ongoing hold.

    Flags are numbers, because engines spell booleans in several ways.
    """
    flags = choose(period.started, 1, 0) + choose(period.ended, 2, 0) + choose(period.ongoing, 4, 0)
    return [period.start.min, period.start.precision, period.end.min, period.end.precision, flags]


def _head(block: Block, values: list[Expr]) -> str:
    """A column for each value, even for one that repeats."""
    variables = [
        value if value.is_variable and value not in values[:at] else block.variable("column")
        for at, value in enumerate(values)
    ]
    return f"DISTINCT {' '.join(map(column, values, variables))}"

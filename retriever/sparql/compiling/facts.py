"""Plans that give facts."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from retriever.execution.evaluator import misplaced
from retriever.execution.resolving import relation_id
from retriever.plan import nodes as n
from retriever.sparql.compiling import matching, ranking, sets, times
from retriever.sparql.compiling.blocks import Block
from retriever.sparql.compiling.calendar import Edge
from retriever.sparql.compiling.expressions import TRUE, Expr, choose
from retriever.sparql.compiling.rows import Period, Row
from retriever.sparql.compiling.subqueries import distinct

if TYPE_CHECKING:
    from retriever.sparql.compiling.compiler import Compiler

Ends = dict[n.End, Expr]


def rows(c: Compiler, block: Block, plan: n.Facts, ends: Ends) -> Row:
    match plan:
        case n.Match():
            return _match(c, block, plan, ends)
        case n.Timed():
            return _timed(c, block, c.facts(block, plan.facts, ends), plan)
        case n.Extreme():
            return ranking.extreme(c, block, plan, ends)
        case n.Nth():
            return ranking.nth(c, block, plan, ends)
        case n.Where(facts, comparison, n.Times() as value):
            return _where_time(c, block, c.facts(block, facts, ends), comparison, value)
        case n.Where(facts, comparison, n.Number() as value):
            row = c.facts(block, facts, ends)
            block.filter(row.is_number)
            block.filter(row.number.compare(comparison, c.number(block, value)))
            return replace(row, is_number=TRUE)
        case n.Dated():
            row = c.facts(block, plan.facts, ends)
            block.filter(row.is_time)
            return replace(row, is_time=TRUE, period=Period.at(row.value), dated=TRUE)
        case n.FactSet():
            return sets.combined(c, block, plan, ends)
    raise misplaced(plan, "facts")


def _match(c: Compiler, block: Block, plan: n.Match, ends: Ends) -> Row:
    """An engine without statistics begins with the first pattern: a named end, or else an end's own plan."""
    subject = c.constant(plan.subject) or ends.get("subject") or block.variable("subject")
    object_ = c.constant(plan.object) or ends.get("object") or block.variable("object")
    relations = sorted({relation_id(c.graph, ref) for ref in plan.relations}) or range(len(c.graph.relations))
    is_anchored = subject.is_constant or object_.is_constant
    row = matching.match(c, block, subject, relations, object_, plan.either) if is_anchored else None
    for terms, end in ((plan.subject, subject), (plan.object, object_)):
        if terms is not None and not end.is_constant:
            c.terms(block, terms, end)
    return row or matching.match(c, block, subject, relations, object_, plan.either)


def _timed(c: Compiler, block: Block, row: Row, plan: n.Timed) -> Row:
    part = {"starts-in": "start", "after": "start", "ends-in": "end"}.get(plan.test, "when")
    own = times.span_of(block, row, part, c.as_of).period
    if plan.test == "before":
        block.filter(own.start.min < times.one(c, block, plan.times, times.first_start).period.start.min)
    elif plan.test == "after":
        span = times.one(c, block, plan.times, times.earliest)
        end = span.period.end
        block.filter(choose(span.hands_over, own.start.max >= end.min, own.start.min > end.max))
    else:
        block.filter(_overlap(c, block, own.start, own.end, plan.times))
    source = plan.times
    while isinstance(source, n.Coarse):
        source = source.times
    if isinstance(source, n.TimesOf):
        inner = block.child()
        anchor = c.facts(inner, source.facts)
        times.span_of(inner, anchor, source.part, c.as_of)
        sets.without_anchors(block, row, inner, anchor)
    return row.started(block) if part == "start" else row.ended(block) if part == "end" else row


def _overlap(c: Compiler, block: Block, start: Edge, end: Edge, plan: n.Times) -> Expr:
    """Joins each row to every time, and tells whether they overlap."""
    inner = block if times.is_single(plan) else block.child()
    period = c.times(inner, plan).period
    first, last = period.start.min, period.end.max
    if inner is not block:
        first, last = distinct(block, inner, [first, last])
    return (start.min <= last) & (end.max >= first)


def _where_time(c: Compiler, block: Block, row: Row, comparison: n.Comparison, plan: n.Times) -> Row:
    block.filter(row.is_time)
    value = row.value
    if comparison == "=":
        block.filter(_overlap(c, block, value, value, plan))
    elif comparison == "!=" and times.is_single(plan):
        block.filter(~_overlap(c, block, value, value, plan))
    elif comparison == "!=":
        inner = block.child()
        times.one(c, block, plan, times.first_start)
        inner.filter(_overlap(c, inner, value, value, plan))
        block.filter(~inner.exists())
    else:
        period = times.one(c, block, plan, times.earliest).period
        mine = value.max if comparison == ">=" else value.min
        block.filter(
            mine.compare(comparison, period.start.min if comparison in ("<", ">=") else period.end.max)
        )
    return replace(row, is_time=TRUE)

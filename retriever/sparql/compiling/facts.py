"""Plans that give facts."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from retriever.execution.doubts import TESTED_PART, GuessedTimes, MayPass
from retriever.execution.evaluator import misplaced
from retriever.execution.resolving import relation_id
from retriever.plan import nodes as n
from retriever.sparql.compiling import handovers, matching, ranking, renewals, sets, times
from retriever.sparql.compiling.blocks import Block
from retriever.sparql.compiling.calendar import Edge
from retriever.sparql.compiling.expressions import FALSE, TRUE, Expr, choose
from retriever.sparql.compiling.rows import Period, Row
from retriever.sparql.compiling.subqueries import distinct

if TYPE_CHECKING:
    from retriever.sparql.compiling.compiler import Compiler

Ends = dict[n.End, Expr]


def rows(c: Compiler, block: Block, plan: n.Facts, ends: Ends) -> Row:
    match plan:
        case n.Match():
            return _match(c, block, plan, ends)
        case n.Timed() | MayPass():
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
        case n.Unbroken():
            return renewals.without_renewals(c, block, c.facts(block, plan.facts, ends), plan)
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


def _timed(c: Compiler, block: Block, row: Row, plan: n.Timed | MayPass) -> Row:
    part = TESTED_PART[plan.test]
    if isinstance(plan, MayPass):
        own = times.guessed_span(block, row, part, "wide", c.as_of).period
    else:
        own = times.span_of(block, row, part, c.as_of).period
    if plan.test == "before":
        block.filter(own.start.min < times.one(c, block, plan.times, times.first_start).period.start.min)
    elif plan.test == "after":
        span = times.one(c, block, plan.times, times.earliest)
        end = span.period.end
        block.filter(choose(span.hands_over, own.end.max >= end.min, own.end.min > end.max))
    elif plan.test == "during":
        _during(c, block, replace(row, period=own), plan)
    else:
        block.filter(_overlap(c, block, own.start, own.end, plan.times))
    source = plan.times
    while isinstance(source, n.Coarse):
        source = source.times
    if isinstance(source, n.TimesOf | GuessedTimes):
        anchor = c.facts(inner := block.child(), source.facts)
        times.of_anchor(inner, anchor, source, c.as_of)
        sets.without_anchors(block, row, inner, anchor)
    if isinstance(plan, MayPass):
        return row
    return row.started(block) if part == "start" else row.ended(block) if part == "end" else row


def _during(c: Compiler, block: Block, row: Row, plan: n.Timed | MayPass) -> None:
    """The row's period must be what it covers. Keeps those that overlap a time, on more than a handover."""
    inner, own = block if times.is_single(plan.times) else block.child(), row.period
    is_stint = they_yield = succeeded = FALSE
    if isinstance(source := plan.times, n.TimesOf | GuessedTimes) and source.part == "when":
        anchor = c.facts(inner, source.facts)
        theirs = times.of_anchor(inner, anchor, source, c.as_of).period
        is_stint, they_yield = handovers.starts_a_stint(theirs), handovers.may_yield(theirs, own.start)
        if they_yield != FALSE:
            succeeded = they_yield & handovers.has_successor(c, inner, anchor, source.facts)
    else:
        theirs = c.times(inner, source).period
    start, end = theirs.start, theirs.end
    i_yield = handovers.may_yield(own, start)
    if inner is not block and i_yield == they_yield == FALSE:
        first, last = distinct(block, inner, [start.min, end.max])
        start, end = replace(start, min=first), replace(end, max=last)
    elif inner is not block:
        columns = [start.min, start.precision, end.min, end.max, end.precision]
        *columns, is_stint, they_yield, succeeded = distinct(
            block, inner, [*columns, is_stint, they_yield, succeeded]
        )
        start = replace(start, min=columns[0], precision=columns[1])
        end = replace(end, min=columns[2], max=columns[3], precision=columns[4])
    block.filter((own.start.min <= end.max) & (own.end.max >= start.min))
    block.filter(~(they_yield & handovers.yields(end, succeeded, own.start, handovers.starts_a_stint(own))))
    if i_yield != FALSE:
        succeeded = handovers.has_successor(c, block, row, plan.facts)
        block.filter(~(i_yield & handovers.yields(own.end, succeeded, start, is_stint)))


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

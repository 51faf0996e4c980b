"""Plans that give times."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from indices.facts.shapes import Clock
from indices.time.value import MONTHS_IN, SECONDS_IN, Precision, Time
from retriever.execution.doubts import FAR_FUTURE, FAR_PAST, Guess, GuessedTimes
from retriever.execution.evaluator import misplaced
from retriever.execution.spans import check_shift
from retriever.plan import nodes as n
from retriever.sparql.compiling import calendar
from retriever.sparql.compiling.blocks import Block
from retriever.sparql.compiling.calendar import FOREVER, Edge
from retriever.sparql.compiling.expressions import FALSE, TRUE, Expr, call, choose, of, text
from retriever.sparql.compiling.rows import Period, Row
from retriever.sparql.compiling.subqueries import order_by, pick

if TYPE_CHECKING:
    from retriever.sparql.compiling.compiler import Compiler


@dataclass(frozen=True, slots=True)
class Span:
    """Both edges of the period are set in every row. An end that it lacks is printed as open."""

    period: Period
    hands_over: Expr = FALSE
    """Whether what follows may start in the period in which this ends."""


def is_single(plan: n.Times) -> bool:
    """Whether the plan gives at most one row."""
    if isinstance(plan, n.Coarse | n.Shift):
        return is_single(plan.times)
    return isinstance(plan, n.Date | n.Now | n.Range)


def spans(c: Compiler, block: Block, plan: n.Times) -> Span:
    match plan:
        case n.Date() | n.Now():
            return Span(Period.at(Edge.at(plan.time if isinstance(plan, n.Date) else c.as_of)))
        case n.TimesOf() | GuessedTimes():
            return of_anchor(block, c.facts(block, plan.facts), plan, c.as_of)
        case n.Range():
            return _range(c, block, plan)
        case n.Coarse():
            return _moved(block, c.times(block, plan.times), lambda edge: coarse(block, edge, plan.unit))
        case n.Shift():
            check_shift(plan.amount, plan.unit)
            span = _moved(block, c.times(block, plan.times), lambda edge: _shifted(block, edge, plan))
            start, end = span.period.start, span.period.end
            return replace(
                span, period=replace(span.period, end=end.where(block, end.max >= start.min, start))
            )
        case n.Periods():
            return Span(Period.at(c.input_of(block, plan).period()))
    raise misplaced(plan, "times")


def of_anchor(block: Block, row: Row, plan: n.TimesOf | GuessedTimes, as_of: Time) -> Span:
    if isinstance(plan, GuessedTimes):
        return guessed_span(block, row, plan.part, plan.guess, as_of)
    return span_of(block, row, plan.part, as_of)


def guessed_span(block: Block, row: Row, part: str, guess: Guess, as_of: Time) -> Span:
    """As `retriever.execution.doubts.guessed_times`."""
    own = row.period
    if part == "end":
        block.filter(~own.ongoing)
    now, past, future = map(Edge.at, (as_of, FAR_PAST, FAR_FUTURE))
    running = own.start.where(block, own.started & (own.start.max >= now.max), now)
    end, has_end = own.end.where(block, own.ended, running), own.ended | own.ongoing
    early_start, late_end = own.start.where(block, own.started, past), end.where(block, has_end, future)
    starts = early_start, own.start.where(block, own.started, late_end)
    ends = end.where(block, has_end, early_start), late_end
    first = (ends if part == "end" else starts)[guess == "late"]
    last = (starts if part == "start" else ends)[guess != "early"]
    if part != "when":
        return Span(Period(first, last, TRUE, TRUE, FALSE, TRUE))
    return Span(Period(first, last, TRUE, ~own.ongoing, own.ongoing, own.point), ~own.ongoing & ~own.point)


def span_of(block: Block, row: Row, part: str, as_of: Time) -> Span:
    """Leaves out the facts that lack the part."""
    if part == "start":
        return Span(Period.at(row.started(block).period.start))
    if part == "end":
        return Span(Period.at(row.ended(block).period.end))
    own, now = row.period, Edge.at(as_of)
    block.filter(own.started | own.ended | own.ongoing)
    lasts = own.ongoing & (~own.started | (own.start.max < now.max))
    end = own.end.where(block, own.ended, now.where(block, lasts, own.start) if lasts != FALSE else own.start)
    period = replace(own, start=own.start.where(block, own.started, end), end=end)
    return Span(period, own.ended & ~own.point)


def one(c: Compiler, block: Block, plan: n.Times, order: Callable[[Block, Period], str]) -> Span:
    if is_single(plan):
        span = c.times(block, plan)
        order(block, span.period)
        return span
    inner = block.child()
    span = c.times(inner, plan)
    return pick(block, inner, span, order(inner, span.period))


def earliest(block: Block, own: Period) -> str:
    keys = (own.start.min, own.end.max, own.end.min, own.start.max)
    return order_by(*keys, (own.point,), (own.started,), (own.ended,))


def first_start(block: Block, own: Period) -> str:
    return order_by(own.start.min)


def first_known_start(block: Block, own: Period) -> str:
    block.filter(own.started)
    return order_by(own.start.min)


def latest(block: Block, own: Period) -> str:
    return order_by((own.end.max,), (own.end.min,))


def _range(c: Compiler, block: Block, plan: n.Range) -> Span:
    start = one(c, block, plan.first, earliest).period.start if plan.first else Edge.open(-FOREVER)
    end = one(c, block, plan.last, latest).period.end if plan.last else Edge.open(FOREVER)
    block.filter(start.min <= end.max)
    return Span(Period(start, end, ~start.is_open, ~end.is_open))


def _moved(block: Block, span: Span, move: Callable[[Edge], Edge]) -> Span:
    """The open end of a range stays open."""
    start, end = (
        edge if edge.is_open == TRUE or edge == Edge() else edge.where(block, edge.is_open, move(edge))
        for edge in (span.period.start, span.period.end)
    )
    return replace(span, period=replace(span.period, start=start, end=end))


def coarse(block: Block, edge: Edge, unit: Precision) -> Edge:
    precisions = frozenset(min(own, unit) for own in edge.clock.precisions)
    if precisions == edge.clock.precisions and unit >= max(precisions, default=unit):
        return edge
    precision = choose(edge.precision < int(unit), edge.precision, int(unit))
    return calendar.period(block, edge.min, precision, Clock(precisions=precisions, usual=edge.clock.usual))


def _shifted(block: Block, edge: Edge, plan: n.Shift) -> Edge:
    if plan.unit in SECONDS_IN:
        total = calendar.seconds(block, edge.min, edge.clock) + plan.amount * SECONDS_IN[plan.unit]
        moved = calendar.from_seconds(block, total)
    else:
        moved = calendar.add_months(block, edge.min, of(plan.amount * MONTHS_IN[plan.unit]))
    return calendar.period(block, moved, edge.precision, Clock(precisions=edge.clock.precisions, usual=False))


def written(block: Block, own: Period) -> Expr:
    """As an answer spells it."""
    start = choose(own.started, calendar.iso(block, own.start), text(".."))
    end = choose(own.ended, calendar.iso(block, own.end), text(".."))
    is_one = own.started & own.ended & start.equals(end)
    return choose(own.point | is_one, start, call("CONCAT", start, "/", end))

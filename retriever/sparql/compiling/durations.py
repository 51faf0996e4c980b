"""How long facts lasted, and how far apart two times are."""

from __future__ import annotations

from indices.facts.shapes import Clock
from indices.time.value import MONTHS_IN, SECONDS_IN, Precision, Time
from retriever.execution.calendar import MEAN_MONTH
from retriever.sparql.compiling.blocks import Block
from retriever.sparql.compiling.calendar import Edge, add_months, months, seconds
from retriever.sparql.compiling.expressions import Expr, call, choose
from retriever.sparql.compiling.rows import Row
from retriever.sparql.compiling.subqueries import COUNT, aggregate, distinct


def length(block: Block, row: Row, as_of: Time) -> Expr:
    """In seconds, of a row that has a duration."""
    return _seconds_between(block, *_stint(block, row, as_of))


def duration(block: Block, inner: Block, row: Row, unit: Precision, as_of: Time) -> Expr:
    """Each stint gives its calendar months; the days left over from several add up to mean months."""
    row, stints = row.lasting(inner), block.child()
    if unit in SECONDS_IN:
        each = distinct(stints, inner, [length(inner, row, as_of), *row.identity])[0]
        return aggregate(block, stints, {"seconds": call("SUM", each)})[0] // SECONDS_IN[unit]
    start, end, clock = _stint(inner, row, as_of)
    whole = _whole_months(inner, start, end)
    rest = _seconds_between(inner, add_months(inner, start, whole), end, clock)
    whole, rest, *_ = distinct(stints, inner, [whole, rest, *row.identity])
    sums = {"months": call("SUM", whole), "rest": call("SUM", rest), "stints": COUNT}
    whole, rest, count = aggregate(block, stints, sums)
    return (whole + choose(count > 1, rest // MEAN_MONTH, 0)) // MONTHS_IN[unit]


def gap(block: Block, one: Edge, other: Edge, unit: Precision) -> Expr:
    start = block.let("from", choose(one.min < other.min, one.min, other.min))
    end = block.let("to", choose(one.min < other.min, other.min, one.min))
    if unit in SECONDS_IN:
        return _seconds_between(block, start, end, one.clock | other.clock) // SECONDS_IN[unit]
    return _whole_months(block, start, end) // MONTHS_IN[unit]


def _stint(block: Block, row: Row, as_of: Time) -> tuple[Expr, Expr, Clock]:
    start, end = row.period.start, Edge.at(as_of).where(block, row.period.ongoing, row.period.end)
    return (
        start.min,
        block.let("to", choose(end.min > start.min, end.min, start.min)),
        start.clock | end.clock,
    )


def _seconds_between(block: Block, start: Expr, end: Expr, clock: Clock) -> Expr:
    return block.let("length", seconds(block, end, clock) - seconds(block, start, clock))


def _whole_months(block: Block, start: Expr, end: Expr) -> Expr:
    most = block.let("months", months(block, end) - months(block, start))
    return block.let("months", most - choose(add_months(block, start, most) > end, 1, 0))

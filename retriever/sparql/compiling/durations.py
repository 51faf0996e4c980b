"""How long facts lasted, and how far apart two times are."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from indices.facts.shapes import Clock
from indices.time.value import MONTHS_IN, SECONDS_IN, Precision, Time
from retriever.execution.calendar import MEAN_MONTH
from retriever.sparql.compiling.blocks import Block, braced, column
from retriever.sparql.compiling.calendar import Edge, add_months, months, seconds
from retriever.sparql.compiling.expressions import Expr, call, choose
from retriever.sparql.compiling.rows import Row
from retriever.sparql.compiling.subqueries import COUNT, aggregate

Rows = Callable[[Block], tuple[Row, list[Expr]]]
"""Adds a copy of the facts' pattern to a block, and gives its row and the keys by which it is grouped."""


class _Stints(NamedTuple):
    keys: list[Expr]
    start: Expr
    end: Expr
    clock: Clock


def length(block: Block, row: Row, as_of: Time) -> Expr:
    """In seconds, of a row that has a duration."""
    return _seconds_between(block, *_stint(block, row, as_of))


def duration(block: Block, rows: Rows, unit: Precision, as_of: Time) -> Expr:
    """Each unbroken run gives its calendar months; the days left over from several add up to mean months."""
    if unit in SECONDS_IN:
        return covered(block, rows, as_of)[0] // SECONDS_IN[unit]
    pairs, runs = block.child(), block.child()
    start, clock = _run_bounds(pairs, rows, as_of, opening=True)
    end = _run_bounds(pairs, rows, as_of, opening=False)[0]
    pairs.filter(end >= start)
    (end,) = aggregate(runs, pairs, {"to": call("MIN", end)}, [start])
    whole = _whole_months(runs, start, end)
    rest = _seconds_between(runs, add_months(runs, start, whole), end, clock)
    sums = {"months": call("SUM", whole), "rest": call("SUM", rest), "runs": COUNT}
    whole, rest, count = aggregate(block, runs, sums)
    return (whole + choose(count > 1, rest // MEAN_MONTH, 0)) // MONTHS_IN[unit]


def covered(block: Block, rows: Rows, as_of: Time) -> tuple[Expr, list[Expr]]:
    """The seconds that the stints of each key cover, and the key. Each adds what no earlier one reached."""
    pairs, stints = block.child(), block.child()
    one = _stints(pairs, rows, as_of)
    other = _stints(pairs, rows, as_of, one.keys)
    is_earlier = (other.start < one.start) | (other.start.equals(one.start) & (other.end < one.end))
    reach = call("MAX", choose(is_earlier & (other.end > one.start), other.end, one.start))
    (start,) = aggregate(stints, pairs, {"from": reach}, [*one.keys, one.start, one.end])
    added = choose(one.end > start, _seconds_between(stints, start, one.end, one.clock), 0)
    return aggregate(block, stints, {"seconds": call("SUM", added)}, one.keys)[0], one.keys


def _run_bounds(block: Block, rows: Rows, as_of: Time, opening: bool) -> tuple[Expr, Clock]:
    """The starts before which no stint runs, or the ends after which none does."""
    pairs = block.child()
    one, other = _stints(pairs, rows, as_of), _stints(pairs, rows, as_of)
    time = one.start if opening else one.end
    inside = (
        (other.start < time) & (other.end >= time) if opening else (other.start <= time) & (other.end > time)
    )
    (count,) = aggregate(block, pairs, {"around": call("SUM", choose(inside, 1, 0))}, [time])
    block.filter(count.equals(0))
    return time, one.clock


def _stints(block: Block, rows: Rows, as_of: Time, joined: Sequence[Expr] = ()) -> _Stints:
    """A copy of the pattern, with each stint once. With `joined`, its keys go into those variables."""
    inner = block.child()
    row, keys = rows(inner)
    start, end, clock = _stint(inner, row.lasting(inner), as_of)
    variables = [*(joined or [block.variable("key") for _ in keys]), *map(block.variable, ("from", "to"))]
    head = " ".join(map(column, [*keys, start, end], variables))
    block.add(*braced(inner.select(f"DISTINCT {head}")))
    return _Stints(variables[:-2], variables[-2], variables[-1], clock)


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

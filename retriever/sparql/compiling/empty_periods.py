"""The periods of a table's range, whether or not they have facts."""

from __future__ import annotations

from indices.facts.shapes import Clock
from indices.rdf.packed import MONTH, ONE_DAY, YEAR
from indices.time.value import MONTHS_IN, SECONDS_IN, Precision, Time
from retriever.execution.empty_periods import MOST_PERIODS, Limits
from retriever.sparql.compiling import calendar
from retriever.sparql.compiling.blocks import Block
from retriever.sparql.compiling.calendar import Edge
from retriever.sparql.compiling.expressions import ZERO, Expr, call, choose, of
from retriever.sparql.compiling.subqueries import aggregate

_DIGITS = len(str(MOST_PERIODS - 1))


def every_period(block: Block, inner: Block, key: Edge, unit: Precision, asked: Limits) -> Expr:
    """The first second of each. `inner` has a row for each fact, and `key` is that fact's period."""
    extremes = {
        "earliest": call("MIN", key.min),
        "latest": call("MAX", key.min),
        "coarsest": call("MIN", inner.named("precision", key.precision)),
    }
    earliest, latest, coarsest = aggregate(block, inner, extremes)
    block.filter(coarsest.equals(int(unit)))
    first = _number(block, earliest, unit) if asked.first is None else of(asked.first)
    last = _number(block, latest, unit)
    if asked.last is not None:
        reached = block.let("reached", choose(last > asked.now, last, asked.now))
        last = choose(reached < asked.last, reached, asked.last)
    steps = block.let("steps", last - first)
    block.filter(steps < MOST_PERIODS)
    # SPARQL cannot count up, so each digit of the step is listed.
    known = asked.last - asked.first if asked.first is not None and asked.last is not None else MOST_PERIODS
    step = ZERO
    for place in (10**power for power in range(min(len(str(max(known, 0))), _DIGITS))):
        block.values(digit := block.variable("digit"), map(of, range(10)))
        step += digit * place
    block.filter(step <= steps)
    return _first_second(block, block.let("number", first + step), unit)


def _number(block: Block, time: Expr, unit: Precision) -> Expr:
    if unit in MONTHS_IN:
        return block.let("number", (calendar.months(block, time) - 1) // MONTHS_IN[unit])
    seconds = calendar.seconds(block, time, Clock(precisions=frozenset([unit])))
    return block.let("number", (seconds - _epoch(block)) // SECONDS_IN[unit])


def _first_second(block: Block, number: Expr, unit: Precision) -> Expr:
    if unit in SECONDS_IN:
        return calendar.from_seconds(block, number * SECONDS_IN[unit] + _epoch(block))
    months = block.let("months", number * MONTHS_IN[unit])
    return months // 12 * YEAR + (months % 12 + 1) * MONTH + ONE_DAY


def _epoch(block: Block) -> Expr:
    start = Edge.at(Time.of(1970))
    return calendar.seconds(block, start.min, start.clock)

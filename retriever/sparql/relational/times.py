"""Times as values: their comparisons, periods and calendar parts."""

from __future__ import annotations

from dataclasses import replace

from indices.errors import InputError
from indices.facts.shapes import Clock
from indices.rdf.packed import HOUR, MINUTE, MONTH, ONE_DAY, YEAR
from indices.time.parsing import parse_time
from indices.time.value import DAY, Precision, Time
from retriever.plan import nodes as n
from retriever.plan.expressions import CalendarPart
from retriever.plan.walk import walk
from retriever.sparql.compiling import calendar
from retriever.sparql.compiling.blocks import Block
from retriever.sparql.compiling.calendar import Edge
from retriever.sparql.compiling.expressions import Expr, of
from retriever.sparql.compiling.rows import Period
from retriever.sparql.relational.values import Value, derived, only_if, unsaid

_DIGIT_PAIRS = {"month": MONTH, "day": ONE_DAY, "hour": HOUR, "minute": MINUTE}
_FIRST_WEEKDAY = 3
"""The day from which `calendar.seconds` counts was a Wednesday."""


def of_edge(block: Block, edge: Edge, is_known: Expr) -> Value:
    """A time in variables of the block."""
    precision = edge.precision
    if len(edge.clock.precisions) > 1:
        precision = block.named("precision", only_if(block, is_known, precision))
    else:
        precision = of(int(min(edge.clock.precisions, default=Precision.DAY)))
    first = block.named("time", only_if(block, is_known, edge.min))
    return Value(first, "time", precision=precision, clock=edge.clock)


def edge_of(block: Block, value: Value) -> Edge:
    return calendar.period(block, value.need("time").expr, value.precision, value.clock, aligned=True)


def constant(time: Time) -> Value:
    edge = Edge.at(time)
    return Value(edge.min, "time", "time", time, edge.precision, edge.clock, is_total=True)


def is_fixed(plan: n.Times) -> bool:
    """Whether it is one date or range, whatever the data."""
    return all(isinstance(node, n.Date | n.Now | n.Range | n.Coarse | n.Shift) for node in walk(plan))


def read_as_time(value: Value) -> Value:
    """Beside a time, a text is a date and a whole number is a year."""
    try:
        if isinstance(value.constant, str):
            return constant(parse_time(value.constant))
    except InputError:
        pass
    if isinstance(year := value.constant, int | float) and year == int(year) and abs(year) < 10**5:
        return constant(Time.of(int(year)))
    return value.need("time")


def compare(block: Block, operator: n.Comparison, left: Value, right: Value) -> Expr:
    """By the rules of `where` in docs/plans.md."""
    one, other = (edge_of(block, read_as_time(value)) for value in (left, right))
    overlap = (one.min <= other.max) & (other.min <= one.max)
    return {
        "<": one.min < other.min,
        "<=": one.min <= other.max,
        ">": one.min > other.max,
        ">=": one.max >= other.min,
        "=": overlap,
        "!=": ~overlap,
    }[operator]


def passes(test: n.TimeTest, moment: Edge, period: Period) -> Expr:
    if test == "before":
        return moment.min < period.start.min
    if test == "after":
        return moment.min > period.end.max
    return (moment.min <= period.end.max) & (moment.max >= period.start.min)


def coarse(block: Block, value: Value, unit: Precision) -> Value:
    if any(precision < unit for precision in value.clock.precisions):
        raise unsaid(f"the {unit.name.lower()} of {value.called}, which has coarser times too")
    clock = Clock(precisions=frozenset([unit]), usual=value.clock.usual)
    edge = calendar.period(block, value.expr, of(int(unit)), clock)
    return derived(edge.min, "time", value, precision=edge.precision, clock=clock, is_total=value.is_total)


def part(block: Block, value: Value, name: CalendarPart) -> Value:
    """Missing where the time is too coarse to tell."""
    time = block.let("time", value.expr)
    if name == "week":
        raise unsaid("the number of a week")
    if name == "year":
        number = time // YEAR
    elif name == "quarter":
        number = (time // MONTH % 100 + 2) // 3
    elif name == "weekday":
        days = block.let("days", calendar.seconds(block, time, value.clock) // DAY + (_FIRST_WEEKDAY - 1))
        number = days % 7 + 1
    else:
        number = block.let("digits", time // _DIGIT_PAIRS[name]) % 100
    needed = Precision.DAY if name == "weekday" else Precision[name.upper()]
    number = only_if(block, value.precision >= int(needed), number)
    return replace(derived(number, "number", value), name=name, is_canonical=True)

"""The arithmetic of `Time` in SPARQL, on the integers of the RDF time model.

SPARQL 1.1 cannot subtract dates or add to them, so days are counted from 1 March of the year 0, which puts a
leap day at the end of its year.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from indices.facts.shapes import Clock
from indices.rdf.packed import HOUR, MINUTE, MONTH, ONE_DAY, YEAR, bounds
from indices.time.value import DAY, MONTHS_IN, Precision, Time
from retriever.sparql.compiling.blocks import Block
from retriever.sparql.compiling.expressions import ZERO, Expr, call, choose, of, text

FOREVER = 9 * 10**18
_UNITS = {Precision.DAY: ONE_DAY, Precision.HOUR: HOUR, Precision.MINUTE: MINUTE, Precision.SECOND: 1}
_LAST_SECOND = {Precision.DAY: 235959, Precision.HOUR: 5959, Precision.MINUTE: 59, Precision.SECOND: 0}
_DAYS_IN_ERA = 146_097


@dataclass(frozen=True, slots=True)
class Edge:
    """A period by its first and last second. The default stands for a time that no row has."""

    min: Expr = ZERO
    max: Expr = ZERO
    precision: Expr = ZERO
    clock: Clock = field(default_factory=Clock)
    may_be_open: bool = False

    @classmethod
    def at(cls, time: Time) -> Edge:
        first, last = bounds(time)
        return cls(of(first), of(last), of(int(time.precision)), Clock.of([time.lo], [time.precision]))

    @classmethod
    def open(cls, second: int) -> Edge:
        return cls(of(second), of(second), may_be_open=True)

    @property
    def is_open(self) -> Expr:
        return self.min.among([-FOREVER, FOREVER]) if self.may_be_open else of(False)

    def where(self, block: Block, condition: Expr, other: Edge) -> Edge:
        if condition.is_constant or Edge() in (self, other):
            return self if other == Edge() or (condition.value and self != Edge()) else other
        return Edge(
            block.let("min", choose(condition, self.min, other.min)),
            block.let("max", choose(condition, self.max, other.max)),
            block.let("precision", choose(condition, self.precision, other.precision)),
            self.clock | other.clock,
            self.may_be_open or other.may_be_open,
        )


def period(block: Block, second: Expr, precision: Expr, clock: Clock, aligned: bool = False) -> Edge:
    """The period that holds a second. With `aligned`, that is known to be its first."""
    if len(clock.precisions) == 1:
        precision = of(int(min(clock.precisions)))
    second, precision = block.let("time", second), block.let("precision", precision)
    if not aligned:
        second = block.let("min", by_precision(precision, clock, lambda unit: _floor(block, second, unit)))
    last = by_precision(precision, clock, lambda unit: _last_second(block, second, unit))
    return Edge(second, block.let("max", last), precision, clock)


def by_precision(precision: Expr, clock: Clock, value: Callable[[Precision], Expr]) -> Expr:
    *others, finest = sorted(clock.precisions) or [Precision.SECOND]
    result = value(finest)
    for unit in others:
        result = choose(precision.equals(int(unit)), value(unit), result)
    return result


def _floor(block: Block, time: Expr, unit: Precision) -> Expr:
    if unit in _UNITS:
        return time // _UNITS[unit] * _UNITS[unit]
    if unit == Precision.MONTH:
        return time // MONTH * MONTH + ONE_DAY
    if unit == Precision.QUARTER:
        return _year(block, time) * YEAR + ((_month(block, time) - 1) // 3 * 3 + 1) * MONTH + ONE_DAY
    years = MONTHS_IN[unit] // 12 * YEAR
    return time // years * years + (MONTH + ONE_DAY)


def _last_second(block: Block, first: Expr, unit: Precision) -> Expr:
    if unit in _UNITS:
        return first + _LAST_SECOND[unit]
    years, months = divmod(MONTHS_IN[unit] - 1, 12)
    days = of(31) if months == 11 else _days_in(block, _year(block, first), _month(block, first) + months)
    return first + (days * ONE_DAY + (years * YEAR + months * MONTH - ONE_DAY + _LAST_SECOND[Precision.DAY]))


def _year(block: Block, time: Expr) -> Expr:
    return block.let("year", time // YEAR)


def _month(block: Block, time: Expr) -> Expr:
    return block.let("month", time // MONTH - _year(block, time) * 100)


def _day(block: Block, time: Expr) -> Expr:
    return block.let("day", time // ONE_DAY - time // MONTH * 100)


def _days_in(block: Block, year: Expr, month: Expr) -> Expr:
    is_leap = (year % 4).equals(0) & (((year % 100) > 0) | (year % 400).equals(0))
    other = choose(month.among([4, 6, 9, 11]), 30, 31)
    return block.let("days", choose(month.equals(2), choose(is_leap, 29, 28), other))


def months(block: Block, time: Expr) -> Expr:
    return _year(block, time) * 12 + _month(block, time)


def add_months(block: Block, time: Expr, amount: Expr) -> Expr:
    """A day that the new month lacks becomes its last day."""
    total = block.let("months", months(block, time) + (amount - 1))
    year = block.let("year", total // 12)
    month = block.let("month", (total - year * 12) + 1)
    day, most = _day(block, time), _days_in(block, year, month)
    moved = year * YEAR + month * MONTH + choose(day > most, most, day) * ONE_DAY + time % ONE_DAY
    return block.let("time", moved)


def seconds(block: Block, time: Expr, clock: Clock) -> Expr:
    """On a scale on which times can be subtracted."""
    month = _month(block, time)
    year = block.let("year", _year(block, time) - choose(month > 2, 0, 1))
    before = (choose(month > 2, month - 3, month + 9) * 153 + 2) // 5
    days = (year * 365 + year // 4 + year // 400 + before + _day(block, time)) - year // 100
    total = (days - 1) * DAY
    if max(clock.precisions, default=Precision.DAY) > Precision.DAY:
        rest = block.let("clock", time % ONE_DAY)
        total += rest // HOUR * 3600 + rest % HOUR // MINUTE * 60 + rest % MINUTE
    return block.let("seconds", total)


def from_seconds(block: Block, total: Expr) -> Expr:
    total = block.let("seconds", total)
    days = block.let("days", total // DAY)
    rest = block.let("seconds", total - days * DAY)
    of_era = block.let("day", days % _DAYS_IN_ERA)
    year = block.let("year", ((of_era + of_era // 36_524) - (of_era // 1460 + of_era // 146_096)) // 365)
    of_year = block.let("day", (of_era + year // 100) - (year * 365 + year // 4))
    month = block.let("month", (of_year * 5 + 2) // 153)
    date = (days // _DAYS_IN_ERA * 400 + year) * YEAR + (month + choose(month < 10, 3, 91)) * MONTH
    date += ((of_year + 1) - (month * 153 + 2) // 5) * ONE_DAY
    return date + rest // 3600 * HOUR + rest % 3600 // 60 * MINUTE + rest % 60


def iso(block: Block, edge: Edge) -> Expr:
    """The text that `Time` gives."""
    if edge.clock.usual:
        digits, at = block.let("digits", call("STR", edge.min)), 5
        year = call("SUBSTR", digits, 1, 4)
    else:
        digits, at = block.let("digits", call("STR", edge.min % YEAR + YEAR)), 2
        number = _year(block, edge.min)
        size = block.let("digits", call("STR", call("ABS", number)))
        zeros = call("SUBSTR", "000", call("STRLEN", size))
        year = block.let("yearText", call("CONCAT", choose(number < 0, text("-"), text("")), zeros, size))

    def written(unit: Precision) -> Expr:
        if unit < Precision.YEAR:
            return call("REPLACE", year, "." * (Precision.YEAR - unit) + "$", "X" * (Precision.YEAR - unit))
        if unit == Precision.QUARTER:
            return call("CONCAT", year, "-Q", call("STR", (_month(block, edge.min) + 2) // 3))
        marks = "--T::"[: max(unit - Precision.QUARTER, 0)]
        parts = [(text(mark), call("SUBSTR", digits, at + 2 * i, 2)) for i, mark in enumerate(marks)]
        return call("CONCAT", year, *(one for pair in parts for one in pair)) if parts else year

    return block.let("text", by_precision(edge.precision, edge.clock, written))

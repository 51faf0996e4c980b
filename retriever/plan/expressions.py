"""The nodes that give a value for each row. docs/relational-plans.md describes them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Literal

from indices.time.value import Precision
from retriever.plan import nodes as n
from retriever.plan.declaring import Clause, node
from retriever.plan.rows import By, Expression, Operand, Order, Rows

Where = Annotated[tuple[Operand, ...], Clause("where")]
SummaryKind = Literal["sum", "average", "median", "min", "max", "count", "count-distinct", "only"]
CalendarPart = Literal["year", "quarter", "month", "week", "day", "weekday", "hour", "minute"]

# Plain values


@node("column")
class Column(Expression):
    """Written `[heading]` or `[table.heading]`, or in full where the heading has a square bracket."""

    name: str


@dataclass(frozen=True, slots=True)
class Text(Expression):
    """A quoted string. Beside a time it is read as a date."""

    value: str


@node("value")
class Value(Expression):
    """The one value in the first column of other rows."""

    rows: Rows


@node("as")
class Renamed(Expression):
    name: str
    value: Operand


@node("desc")
class Descending(Expression):
    """In an order: highest first."""

    value: Operand


# Numbers and text


@node()
class Arithmetic(Expression):
    operator: Literal["+", "-", "*", "/"]
    left: Operand
    right: Operand


@node()
class Function(Expression):
    """`number` is the first number in a text. `per-row` makes a joined value count once for each row."""

    name: Literal["abs", "number", "unit", "written", "per-row"]
    value: Operand


@node("round")
class Round(Expression):
    value: Operand
    places: int = 0


@node()
class Combination(Expression):
    """`concat` joins texts with spaces. `coalesce` is the first value that is not missing."""

    name: Literal["concat", "coalesce"]
    values: tuple[Operand, ...]


@node("if")
class Choice(Expression):
    condition: Operand
    then: Operand
    otherwise: Operand


# Conditions


@node()
class Comparison(Expression):
    operator: n.Comparison
    left: Operand
    right: Operand


@node()
class Connective(Expression):
    operator: Literal["and", "or"]
    conditions: tuple[Operand, ...]


@node("not")
class Negation(Expression):
    condition: Operand


@node("missing")
class Missing(Expression):
    value: Operand


@node("in")
class Among(Expression):
    """Whether the value is in the first column of other rows, or is one of some terms."""

    value: Operand
    options: Rows | n.Terms


@node()
class TextTest(Expression):
    """Letter case and accents are ignored."""

    test: Literal["contains", "starts-with", "ends-with"]
    value: Operand
    text: str


# Time


@node()
class OwnTime(Expression):
    """One end of the row's time."""

    part: Literal["start", "end"]


@node("length")
class Length(Expression):
    """Of the row's interval, in whole units. An ongoing one lasts until now."""

    unit: Precision = Precision.DAY


@node("holds")
class Holds(Expression):
    """Whether the row's time overlaps any of the times."""

    times: n.Times


@node("coarse")
class Period(Expression):
    unit: Precision | Literal["week"]
    value: Expression


@node("shift")
class Shifted(Expression):
    value: Expression
    amount: int
    unit: Precision


@node("part")
class Part(Expression):
    """As a number. Weeks and weekdays are ISO 8601's, in which Monday is 1."""

    part: CalendarPart
    value: Operand


@node("elapsed")
class Elapsed(Expression):
    """The whole units from one time to another, negative if the second is earlier."""

    first: Operand
    second: Operand
    unit: Precision = Precision.DAY


# One value for a group of rows


class GroupValue(Expression):
    """It stands among the measures of `aggregate`."""

    __slots__ = ()


@node()
class Summary(GroupValue):
    """Of the values that are not missing. `only` is the one value that they all have."""

    kind: SummaryKind
    value: Operand
    where: Where = ()


@node("count")
class Size(GroupValue):
    where: Where = ()


@node("percent")
class Percent(GroupValue):
    """Of the rows for which the condition is known."""

    condition: Operand


@node("duration")
class Coverage(GroupValue):
    """The length of the union of the rows' intervals, in whole units."""

    unit: Precision = Precision.DAY


# Values that depend on other rows


class Windowed(Expression):
    """With no `order`, rows go as they were sorted, or else by their time, or else as in the source."""

    __slots__ = ()


@node()
class Sequential(Windowed):
    kind: Literal["previous", "next", "running-sum"]
    value: Operand
    by: By = ()
    order: Order = ()


@node()
class Standing(Windowed):
    """`rank` is 1 for the highest value, and ties share it. `share` is the percentage of the total."""

    kind: Literal["rank", "share"]
    value: Operand
    by: By = ()


@node("position")
class RowNumber(Windowed):
    """From 1. With no `order`, rows go as they were sorted, or else as in the source."""

    by: By = ()
    order: Order = ()

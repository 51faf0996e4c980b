"""The nodes of the plan language. docs/plans.md gives their text form and the time rules.

Every node has one sort: Facts, Terms (entities or literal values), Times, Number, Truth or Table.
`None` in a slot is an open end, written `_`.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from indices.time.value import Precision, Time

End = Literal["subject", "object"]
Comparison = Literal["<", "<=", "=", "!=", ">=", ">"]
SetOperator = Literal["and", "or", "except"]
TimeTest = Literal["during", "before", "after", "starts-in", "ends-in"]
Measure = Literal["count", "subjects", "objects", "duration", "sum", "average"]


class Plan:
    """Any node."""

    __slots__ = ()


class Facts(Plan):
    __slots__ = ()


class Terms(Plan):
    __slots__ = ()


class Times(Plan):
    __slots__ = ()


class Number(Plan):
    __slots__ = ()


class Truth(Plan):
    __slots__ = ()


class Table(Plan):
    __slots__ = ()


# Facts


@dataclass(frozen=True, slots=True)
class Match(Facts):
    """The facts that fit a pattern; no `relations` means any.

    With `either`, a fact also fits the other way round and is then seen turned, so that whatever matched
    `subject` is its subject. A fact that is stored both ways counts once.
    """

    subject: Terms | None
    relations: tuple[str, ...]
    object: Terms | None
    either: bool = False


@dataclass(frozen=True, slots=True)
class Timed(Facts):
    """The facts that pass a time test. The facts that `times` came from never pass."""

    test: TimeTest
    facts: Facts
    times: Times


@dataclass(frozen=True, slots=True)
class Extreme(Facts):
    """The `count` facts at one extreme of start, duration or object value, with all that tie."""

    kind: Literal["first", "last", "longest", "shortest", "highest", "lowest"]
    facts: Facts
    count: int = 1


@dataclass(frozen=True, slots=True)
class Nth(Facts):
    """The fact at a position by start (1 is the first, -1 the last), with all that tie."""

    facts: Facts
    position: int


@dataclass(frozen=True, slots=True)
class Where(Facts):
    """The facts whose object is a number or time that compares so with `value`."""

    facts: Facts
    comparison: Comparison
    value: Number | Times


@dataclass(frozen=True, slots=True)
class Dated(Facts):
    """The facts whose object is a time, seen as point events at that time."""

    facts: Facts


@dataclass(frozen=True, slots=True)
class FactSet(Facts):
    operator: SetOperator
    operands: tuple[Facts, ...]


# Terms


@dataclass(frozen=True, slots=True)
class Term(Terms):
    """One entity or value, by its id in the source or by a name that only it has."""

    ref: str


@dataclass(frozen=True, slots=True)
class Ends(Terms):
    """What stands at one end of the facts."""

    end: End
    facts: Facts


@dataclass(frozen=True, slots=True)
class TermSet(Terms):
    operator: SetOperator
    operands: tuple[Terms, ...]


@dataclass(frozen=True, slots=True)
class Named(Terms):
    """The terms whose name holds these whole words in this order, whatever their case or accents."""

    words: str
    terms: Terms | None = None


@dataclass(frozen=True, slots=True)
class OfType(Terms):
    """The entities that the graph's typing relations put in a class or in one of its subclasses."""

    type: str
    terms: Terms | None = None


@dataclass(frozen=True, slots=True)
class Keys(Terms):
    """The entities in the first column of a table that is grouped by subject or object."""

    table: Table


# Times


@dataclass(frozen=True, slots=True)
class Date(Times):
    time: Time


@dataclass(frozen=True, slots=True)
class Now(Times):
    """The `as_of` time."""


@dataclass(frozen=True, slots=True)
class Range(Times):
    """From the start of `first` to the end of `last`, both included."""

    first: Times | None
    last: Times | None


@dataclass(frozen=True, slots=True)
class TimesOf(Times):
    """The whole time of each fact, or one end of it."""

    part: Literal["when", "start", "end"]
    facts: Facts


@dataclass(frozen=True, slots=True)
class Coarse(Times):
    """Each time widened to the day, month, year or other unit that holds it."""

    unit: Precision
    times: Times


@dataclass(frozen=True, slots=True)
class Shift(Times):
    times: Times
    amount: int
    unit: Precision


@dataclass(frozen=True, slots=True)
class Periods(Times):
    """The periods in the first column of a table that is grouped by time."""

    table: Table


# Numbers


@dataclass(frozen=True, slots=True)
class Constant(Number):
    value: float


@dataclass(frozen=True, slots=True)
class Count(Number):
    items: Facts | Terms | Times


@dataclass(frozen=True, slots=True)
class Duration(Number):
    """The summed length of the facts, in whole units."""

    facts: Facts
    unit: Precision = Precision.DAY


@dataclass(frozen=True, slots=True)
class Gap(Number):
    """The whole units between the earliest starts of two times, whichever comes first."""

    first: Times
    second: Times
    unit: Precision = Precision.DAY


@dataclass(frozen=True, slots=True)
class Aggregate(Number):
    """The sum or average of the facts' numeric objects."""

    kind: Literal["sum", "average"]
    facts: Facts


# Truth


@dataclass(frozen=True, slots=True)
class Exists(Truth):
    items: Facts | Terms


@dataclass(frozen=True, slots=True)
class Not(Truth):
    operand: Truth


@dataclass(frozen=True, slots=True)
class Logic(Truth):
    operator: Literal["and", "or"]
    operands: tuple[Truth, ...]


@dataclass(frozen=True, slots=True)
class Compare(Truth):
    left: Number
    comparison: Comparison
    right: Number


# Tables


@dataclass(frozen=True, slots=True)
class Group(Table):
    """One row for each subject, object or period in which facts start, with a measure of its facts."""

    facts: Facts
    key: End | Precision
    measure: Measure = "count"


@dataclass(frozen=True, slots=True)
class Top(Table):
    """The `count` rows with the highest or lowest measure, with all that tie."""

    kind: Literal["top", "bottom"]
    table: Table
    count: int = 1


@dataclass(frozen=True, slots=True)
class Having(Table):
    table: Table
    comparison: Comparison
    value: float

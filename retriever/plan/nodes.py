"""The nodes over facts. docs/plans.md gives their text form and the time rules.

Every node has one sort: Facts, Terms (entities or literal values), Times, Number, Truth or Table.
`None` in a slot is an open end, written `_`.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from indices.time.value import Precision, Time
from retriever.plan.declaring import Amount, Position, node
from retriever.plan.declaring import Plan as Plan

End = Literal["subject", "object"]
Comparison = Literal["<", "<=", "=", "!=", ">=", ">"]
SetOperator = Literal["and", "or", "except"]
TimeTest = Literal["during", "before", "after", "starts-in", "ends-in"]
RunEnd = Literal["opening", "closing"]
Measure = Literal["count", "subjects", "objects", "duration", "sum", "average"]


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


@node(either={"facts": False, "linked": True})
class Match(Facts):
    """The facts that fit a pattern; no `relations` means any.

    With `either`, a fact also fits the other way round and is then seen turned, so that whatever matched
    `subject` is its subject. A fact that is stored both ways counts once.
    """

    subject: Terms | None
    relations: tuple[str, ...]
    object: Terms | None
    either: bool = False


@node()
class Timed(Facts):
    """The facts that pass a time test. The facts that `times` came from never pass."""

    test: TimeTest
    facts: Facts
    times: Times


@node()
class Extreme(Facts):
    """The `count` facts at one extreme of start, duration or object value, with all that tie."""

    kind: Literal["first", "last", "longest", "shortest", "highest", "lowest"]
    facts: Facts
    count: Amount = 1


@node("nth")
class Nth(Facts):
    """The fact at a position by start (1 is the first, -1 the last), with all that tie."""

    facts: Facts
    position: Position


@node("where")
class Where(Facts):
    """The facts whose object is a number or time that compares so with `value`."""

    facts: Facts
    comparison: Comparison
    value: Number | Times


@node("dated")
class Dated(Facts):
    """The facts whose object is a time, seen as point events at that time."""

    facts: Facts


@node()
class Unbroken(Facts):
    """The facts, less the stints that renew another of them, or with `closing` those that are renewed."""

    end: RunEnd
    facts: Facts


@node()
class FactSet(Facts):
    operator: SetOperator
    operands: tuple[Facts, ...]


# Terms


@dataclass(frozen=True, slots=True)
class Term(Terms):
    """One entity or value, by its id in the source or by a name that only it has."""

    ref: str


@node(end={"subjects": "subject", "objects": "object"})
class Ends(Terms):
    """What stands at one end of the facts."""

    end: End
    facts: Facts


@node()
class TermSet(Terms):
    operator: SetOperator
    operands: tuple[Terms, ...]


@node("named")
class Named(Terms):
    """The terms whose name holds these whole words in this order, whatever their case or accents."""

    words: str
    terms: Terms | None = None


@node("of-type")
class OfType(Terms):
    """The entities that the graph's typing relations put in a class or in one of its subclasses."""

    type: str
    terms: Terms | None = None


@node("keys")
class Keys(Terms):
    """The entities in the first column of a table that is grouped by subject or object."""

    table: Table

    def fault(self) -> str | None:
        is_by_time = isinstance(grouping(self.table).key, Precision)
        return "a table grouped by subject or object (use periods for this one)" if is_by_time else None


# Times


@node("date")
class Date(Times):
    time: Time


@node("now")
class Now(Times):
    """The `as_of` time."""


@node("range")
class Range(Times):
    """From the start of `first` to the end of `last`, both included."""

    first: Times | None
    last: Times | None


@node()
class TimesOf(Times):
    """The whole time of each fact, or one end of it."""

    part: Literal["when", "start", "end"]
    facts: Facts


@node("coarse")
class Coarse(Times):
    """Each time widened to the day, month, year or other unit that holds it."""

    unit: Precision
    times: Times


@node("shift")
class Shift(Times):
    times: Times
    amount: int
    unit: Precision


@node("periods")
class Periods(Times):
    """The periods in the first column of a table that is grouped by time."""

    table: Table

    def fault(self) -> str | None:
        is_by_time = isinstance(grouping(self.table).key, Precision)
        return None if is_by_time else "a table grouped by a unit of time (use keys for this one)"


# Numbers


@dataclass(frozen=True, slots=True)
class Constant(Number):
    value: float


@node("count")
class Count(Number):
    items: Facts | Terms | Times


@node("duration")
class Duration(Number):
    """The summed length of the facts, in whole units."""

    facts: Facts
    unit: Precision = Precision.DAY


@node("gap")
class Gap(Number):
    """The whole units between the earliest starts of two times, whichever comes first."""

    first: Times
    second: Times
    unit: Precision = Precision.DAY


@node()
class Aggregate(Number):
    """The sum or average of the facts' numeric objects."""

    kind: Literal["sum", "average"]
    facts: Facts


# Truth


@node("exists")
class Exists(Truth):
    items: Facts | Terms


@node("not")
class Not(Truth):
    operand: Truth


@node()
class Logic(Truth):
    operator: Literal["and", "or"]
    operands: tuple[Truth, ...]


@node("compare")
class Compare(Truth):
    left: Number
    comparison: Comparison
    right: Number


# Tables


@node("group")
class Group(Table):
    """One row for each subject, object or period in which facts start, with a measure of its facts."""

    facts: Facts
    key: End | Precision
    measure: Measure = "count"


@node()
class Top(Table):
    """The `count` rows with the highest or lowest measure, with all that tie."""

    kind: Literal["top", "bottom"]
    table: Table
    count: Amount = 1


@node("having")
class Having(Table):
    table: Table
    comparison: Comparison
    value: float


def grouping(table: Table) -> Group:
    """The node that makes a table's rows."""
    while isinstance(table, Top | Having):
        table = table.table
    assert isinstance(table, Group)
    return table

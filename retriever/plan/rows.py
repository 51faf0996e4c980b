"""The relational nodes, which give rows, and the nodes that lead from rows back to the other sorts.

docs/relational-plans.md describes them. Where a node over facts means the same, they share its operator.
"""

from __future__ import annotations

from typing import Annotated, Literal

from indices.time.value import Precision
from retriever.plan import nodes as n
from retriever.plan.declaring import Amount, Clause, Plan, Position, node


class Rows(Plan):
    """Rows with named, typed columns. A row may have a time, as a fact has."""

    __slots__ = ()


class Expression(Plan):
    """A value for each row."""

    __slots__ = ()


Operand = Expression | n.Number | n.Times | n.Truth
By = Annotated[tuple[Operand, ...], Clause("by")]
Order = Annotated[tuple[Operand, ...], Clause("order")]

# Sources


@node("table")
class Scan(Rows):
    name: str


@node("rows")
class FactScan(Rows):
    """A row for each fact, with its qualifiers as further columns."""

    facts: n.Facts


@node("members")
class Members(Rows):
    """A row for each member of a class, with a column for each property."""

    type: str


@node("as")
class Alias(Rows):
    """The same rows, whose columns can be called `[name.column]`."""

    name: str
    rows: Rows


# Choosing rows and columns


@node("filter")
class Filter(Rows):
    rows: Rows
    condition: Operand


@node()
class Project(Rows):
    """Just these columns, or with `extend` these beside the others."""

    kind: Literal["select", "extend"]
    rows: Rows
    columns: tuple[Operand, ...]


@node("distinct")
class Distinct(Rows):
    rows: Rows


@node()
class Join(Rows):
    """Pairs of rows that meet the condition or, without one, that a foreign key ties.

    `left-join` also keeps the left rows with no partner. `concurrent` keeps pairs whose times overlap.
    """

    kind: Literal["join", "left-join", "concurrent"]
    left: Rows
    right: Rows
    condition: Operand | None = None


@node()
class RowSet(Rows):
    operator: n.SetOperator
    operands: tuple[Rows, ...]


# Grouping and ranking


@node("aggregate")
class Grouping(Rows):
    """One row for each combination of the keys, or with no keys one row."""

    rows: Rows
    by: By
    measures: tuple[Operand, ...]


@node("sort")
class Sort(Rows):
    rows: Rows
    keys: tuple[Operand, ...]


@node("limit")
class Limit(Rows):
    """The first rows in their present order, even if that cuts a tie."""

    rows: Rows
    count: Amount


@node()
class Best(Rows):
    """The `count` rows with the highest or lowest value, with all that tie, in each group."""

    kind: Literal["top", "bottom"]
    rows: Rows
    value: Operand
    count: Amount = 1
    by: By = ()


@node("runs")
class Runs(Rows):
    """One row for each stretch of consecutive rows that have the same value."""

    rows: Rows
    value: Operand
    by: By = ()
    order: Order = ()


# Time


@node()
class TimedRows(Rows):
    """The rows whose time passes a test. The rows that `times` came from never pass."""

    test: n.TimeTest
    rows: Rows
    times: n.Times


@node()
class ExtremeRows(Rows):
    """The `count` rows at one extreme of start or length, with all that tie, in each group."""

    kind: Literal["first", "last", "longest", "shortest"]
    rows: Rows
    count: Amount = 1
    by: By = ()


@node("nth")
class NthRow(Rows):
    rows: Rows
    position: Position
    by: By = ()


@node("dated")
class DatedRows(Rows):
    """The same rows with another time: a moment, or an interval whose empty end is ongoing."""

    rows: Rows
    start: Expression
    end: Expression | None = None


@node("latest")
class Latest(Rows):
    """Each thing's last row up to a time, or up to now. Things go by the table's key unless `by` says."""

    rows: Rows
    at: n.Times | None = None
    by: By = ()


@node("change")
class Change(Rows):
    """Each thing's value at two times, and the difference. Things go as in `Latest`."""

    rows: Rows
    value: Operand
    first: n.Times
    second: n.Times
    by: By = ()


# From rows to the other sorts


@node("count")
class RowCount(n.Number):
    rows: Rows


@node("duration")
class RowDuration(n.Number):
    """The length of the union of the rows' intervals, in whole units."""

    rows: Rows
    unit: Precision = Precision.DAY


@node("exists")
class RowExists(n.Truth):
    rows: Rows


@node()
class RowTimes(n.Times):
    """The whole time of each row, one end of it, or with `times` the values of the first column."""

    part: Literal["when", "start", "end", "times"]
    rows: Rows


@node("terms")
class RowTerms(n.Terms):
    """The things of the graph that the first column names."""

    rows: Rows


FromRows = RowCount | RowDuration | RowExists | RowTimes | RowTerms

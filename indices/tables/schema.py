"""What a table's rows and columns mean. It is inferred and can be edited; see docs/tables.md."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, ConfigDict

ValueType = Literal["text", "number", "time"]
Role = Literal["name", "category", "identifier", "measure", "time", "text"]
OpenEnd = Literal["ongoing", "unknown", "point"]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Column(_Part):
    name: str
    """Its heading. No other column of the table has it, in any letter case."""
    type: ValueType
    role: Role
    unit: str | None = None
    """Of a measure whose amounts all have one unit, or were converted to one."""
    unit_column: str | None = None
    """The column that gives each row's unit or currency."""
    over_time: Literal["flow", "level"] | None = None
    """A flow, such as sales, adds up over time. A level, such as a balance, does not."""
    day_first: bool | None = None
    decimal_comma: bool | None = None
    period: str | None = None
    """The time that the heading names, in a table with a column for each period."""
    open_end: OpenEnd | None = None
    """What an empty end means for this column's facts in the graph view, if not what it means for the row."""


class ForeignKey(_Part):
    columns: tuple[str, ...]
    table: str
    references: tuple[str, ...]


class TableSchema(_Part):
    name: str
    noun: str
    """What one row is, in the singular: "order"."""
    key: tuple[str, ...] = ()
    """The columns that identify the thing that a row is about. With none, each row is a thing of its own."""
    key_repeats: bool = False
    """Whether several rows share a key: a country in several years, or an account with several payments."""
    label: tuple[str, ...] = ()
    """The columns that name that thing, such as a first and a last name."""
    foreign_keys: tuple[ForeignKey, ...] = ()
    time: str | None = None
    """The row's moment. A table has this or an interval, and not both."""
    start: str | None = None
    end: str | None = None
    open_end: OpenEnd = "ongoing"
    """What an empty end means."""
    succession: tuple[tuple[str, ...], ...] = ()
    """A row that starts when another ends is its successor if they agree on one of these sets of columns.

    The empty set makes the whole table one line of succession.
    """
    is_event: bool = False
    """Whether the graph view shows a row as an event, and not as facts about the thing that its key names."""
    participants: dict[str, tuple[str, ...]] = {}
    """For events: a relation, and the columns that share it because they hold those who take part."""
    period_relation: str | None = None
    """What the cells under the `period` headings are, or the name of the column that says so."""
    ignore: tuple[str, ...] = ()
    """Headings of the source that were left out."""
    columns: tuple[Column, ...]

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)

"""What the planner knows of an index's tables: their schemas, the words of their headings, and a sample."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from statistics import median
from typing import TYPE_CHECKING, Any, NamedTuple

from indices.tables.database import STORED, written_name
from indices.tables.encoding import ROW, Encoding
from indices.tables.schema import Column, TableSchema
from indices.tables.sql import identifier
from indices.text import fold, relation_words
from indices.time.value import DAY, Precision

if TYPE_CHECKING:
    from indices.tables.store import Tables
    from indices.tables.stored import StoredTable

_SAMPLED_CELLS = 60_000
_LEAST_SAMPLED_ROWS = 200
_FEW_VALUES = 60
_BRIEF = 45 * DAY
_NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?")
_CLOCK = re.compile(r"\d\d?:\d\d:\d\d")
_OPPOSITES = {"true": "false", "yes": "no", "y": "n", "t": "f", "1": "0"}
_SIGNS = {"#": " number ", "%": " percent "}


def words_of(heading: str) -> tuple[str, ...]:
    return tuple(relation_words(heading.translate(str.maketrans(_SIGNS))).split())


def first_number(text: str) -> float | None:
    found = None if _CLOCK.fullmatch(text) else _NUMBER.search(text)
    return float(found[0].replace(",", "")) if found else None


@dataclass(eq=False)
class Field:
    """A column, or with `parts` a name that is spread over several."""

    table: Table
    column: Column
    encoding: Encoding
    written: Sequence[str | None] = ()
    """The sampled cells, in the order of the source."""
    amounts: Sequence[float | None] = ()
    """Their numbers, or the seconds at which their times start."""
    parts: tuple[Field, ...] = ()

    def __repr__(self) -> str:
        return f"[{self.table.name}.{self.name}]"

    @property
    def name(self) -> str:
        return self.column.name

    @cached_property
    def words(self) -> tuple[str, ...]:
        return words_of(self.name)

    @property
    def is_time(self) -> bool:
        return self.column.type == "time"

    @property
    def is_label(self) -> bool:
        return self is self.table.label

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(cell for cell in self.written if cell is not None)

    @cached_property
    def few_values(self) -> list[str]:
        return list(self.counts) if len(self.counts) <= _FEW_VALUES else []

    @cached_property
    def is_numeric(self) -> bool:
        """Also true of texts that mostly hold a number, such as "3rd" or "12 (est.)"."""
        if self.column.type != "text":
            return self.column.type == "number"
        return sum(amount is not None for amount in self.amounts) > 0.6 * self.counts.total()

    @cached_property
    def is_unique(self) -> bool:
        return len(self.counts) == self.table.rows

    @cached_property
    def bounds(self) -> tuple[float, float] | None:
        known = [amount for amount in self.amounts if amount is not None]
        return (min(known), max(known)) if known else None

    @cached_property
    def is_ascending(self) -> bool:
        known = [amount for amount in self.amounts if amount is not None]
        return len(known) > 1 and all(one <= other for one, other in pairwise(known))

    @cached_property
    def truths(self) -> tuple[str, str] | None:
        """How a yes/no column writes yes and no."""
        own = {cell.lower(): cell for cell in self.few_values}
        pair = next((pair for pair in _OPPOSITES.items() if own and own.keys() <= set(pair)), None)
        return pair and (own.get(pair[0], pair[0]), own.get(pair[1], pair[1]))

    @cached_property
    def sides(self) -> tuple[Field, ...]:
        """It and the other columns that hold those who take part in an event, such as the two teams."""
        groups = (
            names
            for names in self.table.schema.participants.values()
            if self.name in names and len(names) > 1
        )
        return tuple(map(self.table.find, next(groups, ())))

    @cached_property
    def reference(self) -> Link | None:
        return next((link for link in self.table.links if link.columns == (self,)), None)


class Link(NamedTuple):
    """A foreign key."""

    columns: tuple[Field, ...]
    references: tuple[Field, ...]

    @property
    def source(self) -> Table:
        return self.columns[0].table

    @property
    def target(self) -> Table:
        return self.references[0].table


@dataclass(eq=False)
class Table:
    schema: TableSchema
    rows: int
    fields: list[Field] = field(default_factory=list)
    label: Field | None = None
    links: list[Link] = field(default_factory=list)
    """The foreign keys from and to it."""

    def __repr__(self) -> str:
        return f"[{self.name}]"

    @property
    def name(self) -> str:
        return self.schema.name

    @cached_property
    def words(self) -> tuple[str, ...]:
        return words_of(self.name)

    @cached_property
    def noun(self) -> tuple[str, ...]:
        return words_of(self.schema.noun)

    def find(self, name: str) -> Field:
        return next(own for own in self.fields if own.name == name)

    @cached_property
    def key(self) -> tuple[Field, ...]:
        return tuple(map(self.find, self.schema.key))

    @cached_property
    def time(self) -> Field | None:
        """The column of the row's moment, or of its start."""
        name = self.schema.time or self.schema.start
        return self.find(name) if name else None

    @property
    def has_intervals(self) -> bool:
        return self.schema.start is not None

    @property
    def is_panel(self) -> bool:
        """Whether it follows the same things through time, with a row for each at each moment."""
        return self.schema.key_repeats and self.schema.time is not None and not self.schema.is_event

    @cached_property
    def goes_by_position(self) -> bool:
        """Whether the order of the rows says more of what came first than their times do."""
        if self.time is None or self.time.encoding.ambiguity:
            return True
        precision = self.time.encoding.precision
        is_vague = precision is None or precision < Precision.DAY or None in self.time.amounts
        periods = Counter(self.time.amounts)
        is_grid = self.is_panel and len(periods) > 1 and min(periods.values()) > 1
        return is_vague and self.time.is_ascending and not self.has_intervals and not is_grid

    @cached_property
    def is_brief(self) -> bool:
        """Whether its intervals are like those of tickets, which belong to the period in which they start."""
        if self.time is None or self.schema.end is None:
            return False
        pairs = zip(self.time.amounts, self.find(self.schema.end).amounts, strict=True)
        lengths = [end - start for start, end in pairs if start is not None and end is not None]
        return bool(lengths) and 0 < median(lengths) < _BRIEF

    @cached_property
    def neighbours(self) -> frozenset[Table]:
        return frozenset(end for link in self.links for end in (link.source, link.target))

    @cached_property
    def reachable(self) -> frozenset[Table]:
        found, new = {self}, {self}
        while new := {other for table in new for other in table.neighbours} - found:
            found |= new
        return frozenset(found)


class Catalog:
    def __init__(self, tables: Tables) -> None:
        with tables.cursor() as cursor:
            self.tables = [_table(stored, cursor.sql(_sample(stored)).fetchall()) for stored in tables]
        by_name = {table.name: table for table in self.tables}
        for table in self.tables:
            for key in table.schema.foreign_keys:
                if target := by_name.get(key.table):
                    link = Link(tuple(map(table.find, key.columns)), tuple(map(target.find, key.references)))
                    for end in {table, target}:
                        end.links.append(link)
        self.fields = [own for table in self.tables for own in table.fields]


def _sample(table: StoredTable) -> str:
    def columns() -> Iterator[str]:
        for column, encoding in zip(table.meaning.columns, table.encodings, strict=True):
            name = identifier(column.name)
            yield identifier(written_name(column.name))
            yield {
                "text": "NULL",
                "amount": f"({name}).amount",
                "year": f"epoch(try(make_date({name}, 1, 1)))",
                "date": f"epoch({name})",
                "timestamp": f"epoch({name})",
                "period": f"epoch(({name}).start)",
            }.get(encoding.storage, f"{name}::DOUBLE")

    wanted = max(_LEAST_SAMPLED_ROWS, _SAMPLED_CELLS // len(table.encodings))
    source = f"{STORED}.{identifier(table.name)}"
    chosen = f"hash({ROW}) % {table.rows // wanted + 1} = 0"
    return f"SELECT {', '.join(columns())} FROM {source} WHERE {chosen} ORDER BY {ROW}"


def _table(stored: StoredTable, sample: Sequence[tuple[Any, ...]]) -> Table:
    table = Table(stored.meaning, stored.rows)
    for at, (column, encoding) in enumerate(zip(stored.meaning.columns, stored.encodings, strict=True)):
        written, amounts = [row[2 * at] for row in sample], [row[2 * at + 1] for row in sample]
        if column.type == "text":
            amounts = [first_number(cell) if cell and len(cell) < 25 else None for cell in written]
        table.fields.append(Field(table, column, encoding, written, amounts))
    parts = tuple(map(table.find, stored.meaning.label))
    if len(parts) > 1:
        name = "full name" if any(fold(own.name) == "name" for own in table.fields) else "name"
        whole = [" ".join(filter(None, cells)) for cells in zip(*(own.written for own in parts), strict=True)]
        column = Column(name=name, type="text", role="name")
        table.fields.append(Field(table, column, Encoding(storage="text"), whole, [None] * len(whole), parts))
    table.label = table.fields[-1] if len(parts) > 1 else parts[0] if parts else None
    return table

"""The columns that a SELECT can name, and the shortest name by which a plan can call each."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlglot import exp

from indices.tables.schema import TableSchema, ValueType
from indices.text import fold
from retriever.plan import expressions as e
from retriever.plan import rows as r
from retriever.sql_plans.choices import UnsupportedSqlError


@dataclass(eq=False, slots=True)
class Source:
    """A table or subquery after FROM or JOIN."""

    alias: str
    """What the SQL calls it."""
    qualifier: str
    """What the plan calls it."""
    rows: r.Rows
    columns: dict[str, ValueType | None]
    schema: TableSchema | None = None
    is_optional: bool = False
    """Whether a left join may leave its columns empty."""


class Field(NamedTuple):
    source: Source
    name: str

    @property
    def type(self) -> ValueType | None:
        return self.source.columns[self.name]


Pair = tuple[Field, Field]


@dataclass(slots=True)
class Scope:
    sources: Sequence[Source]
    outer: Scope | None = None
    twins: dict[Field, Field] = field(default_factory=dict)
    """A column that a join made equal to an earlier one of the same name, which then stands for both."""

    @property
    def fields(self) -> list[Field]:
        return [Field(source, name) for source in self.sources for name in source.columns]

    def find(self, column: exp.Column) -> Field | None:
        fields = [own for own in self.fields if column.table.lower() in ("", own.source.alias.lower())]
        for spelling in (str.lower, fold):
            if found := [own for own in fields if spelling(own.name) == spelling(column.name)]:
                if len({self._first_twin(own) for own in found}) > 1 and self.twins:
                    raise UnsupportedSqlError(f"Several tables have a column {column.name}.")
                return found[0]
            if column.this.args.get("quoted") and not column.table:
                # SQLite reads it as a text unless it is just a column's name.
                break
        if self.outer and self.outer.find(column):
            raise UnsupportedSqlError("A subquery names a column of the query around it.")
        return None

    def column(self, wanted: Field) -> e.Column:
        """With its table only if another column has that name."""
        if not wanted.source.is_optional:
            wanted = self._first_twin(wanted)
        shown = [own for own in self.fields if own not in self.twins and fold(own.name) == fold(wanted.name)]
        return e.Column(wanted.name if shown == [wanted] else f"{wanted.source.qualifier}.{wanted.name}")

    def _first_twin(self, own: Field) -> Field:
        return self._first_twin(self.twins[own]) if own in self.twins else own


def equal_to(own: Field, pairs: Iterable[Pair]) -> set[Field]:
    """All the columns that the pairs make equal to one."""
    found, sets = {own}, [set(pair) for pair in pairs]
    while more := [pair for pair in sets if pair & found and not pair <= found]:
        found = found.union(*more)
    return found

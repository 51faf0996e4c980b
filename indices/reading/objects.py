"""The kind of each relation's objects, and the value of each object that is no name."""

from __future__ import annotations

import re
import warnings
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

import polars as pl

from indices.options import BuildOptions
from indices.reading.numbers import DIGITS, LOOKALIKES, NumberColumn, read_template
from indices.reading.problems import Problems, shown
from indices.reading.rows import Rows
from indices.reading.times import read_dates
from indices.reading.units import SAME_CURRENCY, SHARED_SIGNS, is_currency
from indices.reading.values import decide_kind, may_be_value
from indices.relations import RelationRecord
from indices.terms import TermKind

PAIR = ["source", "relation", "object"]


class _Column(NamedTuple):
    """The distinct objects that one table has for one relation."""

    source: int
    relation: int
    cells: list[str]


def decide_kinds(
    pairs: pl.DataFrame,
    names: Sequence[str],
    forced: Mapping[int, TermKind],
    subjects: set[str],
    ids: Container[str],
) -> list[TermKind]:
    """By relation. `pairs` has the distinct rows of `PAIR`."""
    kinds = [TermKind.ENTITY] * len(names)
    for (relation,), own in pairs.select("relation", "object").group_by("relation"):
        cells = own["object"].unique(maintain_order=True).cast(pl.String)
        if cells.str.starts_with("_:").all():
            kinds[relation] = TermKind.EVENT
        elif relation in forced:
            kinds[relation] = forced[relation]
        else:
            kinds[relation] = decide_kind(names[relation], cast("Sequence[str]", cells), subjects, ids)
            if kinds[relation] == TermKind.NUMBER and len(units := _units(cells)) > 1:
                kinds[relation] = TermKind.ENTITY
                warnings.warn(
                    f"{shown(names[relation])} has amounts in {', '.join(units)}. They are kept as written, "
                    "and are never added up or compared.",
                    stacklevel=1,
                )
    return kinds


def _units(amounts: pl.Series) -> list[str]:
    """A fact's number has no unit of its own, so all those of a relation must have the same one."""
    templates = map(read_template, amounts.str.replace_many(LOOKALIKES).str.replace(DIGITS, "0").unique())
    written = {own.unit for own in templates if own and own.unit}
    units = {SAME_CURRENCY.get(unit, unit) for unit in written if unit == "%" or is_currency(unit)}
    # A bare `$` beside `USD` is that dollar.
    return sorted(
        unit
        for unit in units
        if unit not in SHARED_SIGNS
        or not any(re.fullmatch(SHARED_SIGNS[unit], own) for own in units - {unit})
    )


@dataclass(frozen=True)
class ValueReader:
    """The day-month order and the decimal mark are decided for each relation in each table."""

    tables: Sequence[Rows]
    relations: Sequence[RelationRecord]
    options: BuildOptions

    def read(self, rows: pl.DataFrame, pairs: pl.DataFrame, problems: Problems) -> pl.DataFrame:
        """The columns of `PAIR`, with the `kind` and canonical `value` of each object that is no name."""
        kinds = [relation.value_kind for relation in self.relations]
        valued = pairs.filter(
            pl.col("relation").is_in([at for at, k in enumerate(kinds) if k > TermKind.EVENT])
        )
        columns = [
            _Column(source, relation, [cell for cell in own["object"] if may_be_value(kinds[relation], cell)])
            for (source, relation), own in valued.group_by("source", "relation", maintain_order=True)
        ]
        schema = pairs.select(PAIR).schema | {"kind": pl.UInt8(), "value": pl.String(), "fault": pl.String()}
        read = pl.DataFrame(list(self._values(columns)), schema, orient="row")
        if not (faults := read.drop_nulls("fault")).is_empty():
            for (source,), bad in rows.join(faults, on=PAIR).group_by("source"):
                problems.add(self.tables[source].name, bad, pl.col("fault"))
        return read.drop_nulls("value").drop("fault")

    def _values(
        self, columns: Sequence[_Column]
    ) -> Iterator[tuple[int, int, str, int, str | None, str | None]]:
        numbers = {
            (source, relation): NumberColumn(cells, self.tables[source].exact)
            for source, relation, cells in columns
            if self.relations[relation].value_kind == TermKind.NUMBER
        }
        marks: dict[int, set[bool | None]] = {}
        for (source, _), column in numbers.items():
            marks.setdefault(source, set()).add(column.needs_comma)
        for source, relation, cells in columns:
            key, kind = self.relations[relation].key, self.relations[relation].value_kind
            where = f"{self.tables[source].name}, relation {shown(key)}"
            values, faults = {cell: cell for cell in cells}, {}
            if kind == TermKind.NUMBER:
                column, nearby = numbers[source, relation], marks[source] - {None}
                choices = (
                    self.options.decimal_comma,
                    column.needs_comma,
                    *(nearby if len(nearby) == 1 else ()),
                )
                values = column.numbers(next((mark for mark in choices if mark is not None), None), where)
                faults = {cell: f"{shown(cell)} is not a number" for cell in cells if cell not in values}
            elif kind == TermKind.TIME:
                times = read_dates(cells, where, self.options)
                faults = {cell: fault for cell, fault in times.items() if isinstance(fault, str)}
                values = {cell: str(time) for cell, time in times.items() if cell not in faults}
            remedy = f" (to keep this relation's objects as names, pass --type {shown(f'{key}=entity')})"
            yield from ((source, relation, cell, kind.value, value, None) for cell, value in values.items())
            yield from (
                (source, relation, cell, kind.value, None, why + remedy) for cell, why in faults.items()
            )

"""A schema while it is inferred, with the measurements of each column that the steps share."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import polars as pl

from indices.tables.content import RawTable, TypedTable
from indices.tables.editing import TableEdit
from indices.tables.encoding import state_column, value_column
from indices.tables.inference.headings import table_words, words_of
from indices.tables.schema import TableSchema

_RUNS, _RUN_LENGTH = 10, 1000
_FROM_CELLS = ("type", "unit", "day_first", "decimal_comma")
"""Reading the cells has already taken account of what was stated for these."""


def sample_of(values: pl.Series) -> pl.Series:
    """Runs of rows from all over the table. Repeats tend to be neighbours, so runs show more of them."""
    if len(values) <= _RUNS * _RUN_LENGTH:
        return values
    step = (len(values) - _RUN_LENGTH) // (_RUNS - 1)
    return pl.concat([values.slice(run * step, _RUN_LENGTH) for run in range(_RUNS)], rechunk=True)


class Profile:
    """One column. What is measured of it is measured once, and on a sample unless it has to be exact."""

    def __init__(self, table: TypedTable, position: int, stated: Mapping[str, Any]) -> None:
        self.position = position
        self.stated = stated
        meaning = {name: value for name, value in stated.items() if name not in _FROM_CELLS}
        self.column = table.schema.columns[position].model_copy(update=meaning)
        self.encoding = table.encodings[position]
        self.name = self.column.name
        self.words = words_of(self.name)
        self.values = table.rows[value_column(position)].alias(str(position))
        self.states = table.rows.get_column(state_column(position), default=None)

    def infer(self, **fields: Any) -> None:
        """Sets the fields that the user has not stated."""
        inferred = {name: value for name, value in fields.items() if name not in self.stated}
        self.column = self.column.model_copy(update=inferred)

    def mentions(self, words: frozenset[str]) -> bool:
        return not words.isdisjoint(self.words)

    @property
    def is_text(self) -> bool:
        return self.column.type == "text"

    @property
    def is_time(self) -> bool:
        return self.column.type == "time" and not self.column.period

    @property
    def is_whole_number(self) -> bool:
        return self.encoding.storage == "integer" and not self.column.unit

    @property
    def tells_apart(self) -> bool:
        """Whether its values stand for things, so that rows can be identified or grouped by them."""
        return self.column.role in ("name", "category", "identifier") and not self.column.period

    @cached_property
    def filled_share(self) -> float:
        return 1 - self.values.null_count() / len(self.values) if len(self.values) else 0.0

    @cached_property
    def sample(self) -> pl.Series:
        """The same rows for each column of the table, with their empty cells."""
        return sample_of(self.values)

    @cached_property
    def distinct(self) -> pl.Series:
        """The different values in the sample."""
        return self.sample.drop_nulls().unique(maintain_order=True)

    @cached_property
    def distinct_share(self) -> float:
        return len(self.distinct) / max(len(self.sample) - self.sample.null_count(), 1)

    @cached_property
    def is_unique(self) -> bool:
        """Whether every row has a value of its own."""
        return self.filled_share == 1 == self.distinct_share and are_unique([self])

    @cached_property
    def starts(self) -> pl.Series:
        """For a time: the second at which each cell's period starts."""
        values = self.values
        if self.encoding.storage == "period":
            values = values.struct.field("start")
        elif self.encoding.storage == "year":
            values = pl.select(pl.date(pl.lit(values), 1, 1)).to_series()
        return values.dt.epoch("s") if values.dtype.is_temporal() else values.cast(pl.Int64, strict=False)


def are_unique(columns: Iterable[Profile]) -> bool:
    """Whether no two rows agree in all these columns. Only what passes on the sample is checked in full."""
    columns = list(dict.fromkeys(columns))
    for frame in (
        pl.DataFrame([one.sample for one in columns]),
        pl.DataFrame([one.values for one in columns]),
    ):
        # Different hashes prove different rows, and are much cheaper to count.
        if frame.hash_rows().n_unique() < frame.height and frame.n_unique() < frame.height:
            return False
    return True


def determines(column: Profile, other: Profile) -> bool:
    """Whether rows that agree in the first column nearly always agree in the other."""
    pairs = pl.DataFrame([column.sample, other.sample.alias("other")]).drop_nulls()
    repeats = pairs.height - pairs.to_series().n_unique()
    return pairs.height - pairs.n_unique() >= 0.95 * repeats


class Draft:
    def __init__(self, raw: RawTable, table: TypedTable, edit: TableEdit) -> None:
        self.raw = raw
        self.table = table
        self.edit = edit
        self.is_given = False
        """Whether the schema is that of a table that the index has already."""
        self.is_history = False
        """Whether each row gives a thing's values from its time on, until a later row replaces them."""
        self.words = table_words(raw.name)
        self.notes = list(table.notes)
        self.schema = table.schema.model_copy(update=edit.fields)
        self.profiles = [
            Profile(table, position, edit.columns.get(column.name, {}))
            for position, column in enumerate(table.schema.columns)
        ]
        self._by_name = {profile.name: profile for profile in self.profiles}

    def __getitem__(self, name: str) -> Profile:
        return self._by_name[name]

    @property
    def height(self) -> int:
        return self.table.rows.height

    @property
    def key(self) -> list[Profile]:
        return [self[name] for name in self.schema.key]

    @property
    def row_time(self) -> Profile | None:
        """The row's moment, or an end of its interval."""
        name = self.schema.time or self.schema.start or self.schema.end
        return self[name] if name else None

    @property
    def has_periods(self) -> bool:
        return any(profile.column.period for profile in self.profiles)

    def is_stated(self, field: str) -> bool:
        return field in self.edit.fields

    def infer(self, **fields: Any) -> None:
        """Sets the fields that the user has not stated."""
        inferred = {name: value for name, value in fields.items() if not self.is_stated(name)}
        self.schema = self.schema.model_copy(update=inferred)

    def state(self, **fields: Any) -> None:
        """Sets fields on the user's word."""
        self.edit = self.edit.stating(**fields)
        self.schema = self.schema.model_copy(update=fields)

    def finished(self) -> TableSchema:
        return self.schema.model_copy(update={"columns": tuple(one.column for one in self.profiles)})

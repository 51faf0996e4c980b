"""A table on its way out: each cell as text and, where a format has a type for it, as a value."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from indices.reading.numbers import TWO_WAY
from indices.tables.cells.headings import Heading
from indices.tables.database import STORED, state_name, written_name
from indices.tables.encoding import ROW
from indices.tables.sql import identifier, printed
from indices.time.value import Precision

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from indices.tables.stored import StoredTable

_NUMBERS = ("integer", "decimal", "double")
_TYPED_TIMES = (Precision.YEAR, Precision.DAY, Precision.MINUTE, Precision.SECOND)
_ISO_TIME = r"^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d)?$"


@dataclass(frozen=True)
class OutputColumn:
    heading: str
    texts: pl.Series
    """Null where the cell is empty."""
    values: pl.Series | None = None
    """Numbers, dates or timestamps. Null where the cell is only text, as a stray is."""
    unit: str | None = None
    """Of the values, where the heading does not give it. The texts have it too."""

    @property
    def is_typed(self) -> bool:
        return self.values is not None and self.values.null_count() == self.texts.null_count()


def table_columns(cursor: DuckDBPyConnection, table: StoredTable) -> list[OutputColumn]:
    """Values in their plain spelling, and cells that have no value as they were written."""
    columns = []
    for column, encoding in zip(table.meaning.columns, table.encodings, strict=True):
        value = identifier(column.name)
        state, written = identifier(state_name(column.name)), identifier(written_name(column.name))
        is_typed = encoding.storage in _NUMBERS or encoding.precision in _TYPED_TIMES
        query = (
            f"SELECT {printed(value, encoding)} AS text, if({state} IS NULL, NULL, {written}) AS stray, "
            f"{value if is_typed else 'NULL::INTEGER'} AS value "
            f"FROM {STORED}.{identifier(table.name)} ORDER BY {ROW}"
        )
        texts, strays, values = pl.DataFrame(cursor.sql(query))
        heading = Heading(column.name)
        unit = None if heading.unit or heading.power or not is_typed else column.unit
        if column.type == "number" and not encoding.ambiguity:
            texts = _unmistakable(texts)
        if unit:
            texts += f" {unit}"
        columns.append(OutputColumn(column.name, texts.fill_null(strays), values if is_typed else None, unit))
    return columns


def result_column(heading: str, texts: Sequence[str | None], are_numbers: Sequence[bool]) -> OutputColumn:
    """From the cells of an answer, in which a time is ISO text."""
    own = pl.Series(texts, dtype=pl.String)
    if any(are_numbers):
        numbers = own.set(~pl.Series(are_numbers), None)
        is_whole = not numbers.str.contains(".", literal=True).any()
        values = numbers.cast(pl.Int64 if is_whole else pl.Float64, strict=False)
        return OutputColumn(heading, _unmistakable(numbers).fill_null(own), values)
    if own.null_count() < len(own) and own.str.contains(_ISO_TIME).all():
        if not own.str.contains("T", literal=True).any():
            return OutputColumn(heading, own, own.str.to_date("%F", strict=False))
        moments = own.str.replace(r"^(.{10})$", "${1}T00:00:00")
        return OutputColumn(heading, own, moments.str.to_datetime("%FT%T", strict=False))
    return OutputColumn(heading, own)


def _unmistakable(numbers: pl.Series) -> pl.Series:
    """With a fourth decimal, `1.234` cannot be taken for a thousand."""
    return numbers.str.replace(rf"^({TWO_WAY[1:-1]})( |$)", "${1}0${2}")

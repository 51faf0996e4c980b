"""Parquet files and data frames as sheets."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from indices.errors import InputError
from indices.reading.lines import unreadable
from indices.reading.numbers import TWO_WAY
from indices.reading.problems import shown
from indices.reading.sheets import SEVERAL, Sheet
from indices.tables.schema import ValueType

_ROWS_AT_ONCE = 250_000


def is_frame(value: object) -> bool:
    return type(value).__module__.partition(".")[0] in ("polars", "pandas", "geopandas")


def read_parquet(path: Path, source: str) -> Iterator[Sheet]:
    try:
        # Given a path, Polars would take `*` for a pattern and `a=b` for a column.
        with path.open("rb") as file:
            yield from _sheets(pl.scan_parquet(file).collect_batches(chunk_size=_ROWS_AT_ONCE), source)
    except OSError as error:
        raise unreadable(path, error) from error
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{path} is not a whole Parquet file: {str(error).splitlines()[0]}") from error


def read_frame(frame: Any, source: str) -> Iterator[Sheet]:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return _sheets(frame.lazy().collect_batches(chunk_size=_ROWS_AT_ONCE), source)
    if not hasattr(frame, "columns"):
        raise InputError(f"A {type(frame).__name__} is not a table. Give a DataFrame.")
    starts = range(0, len(frame), _ROWS_AT_ONCE)
    return _sheets((_from_pandas(frame.iloc[at : at + _ROWS_AT_ONCE]) for at in starts), source)


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Column by column, since `pl.from_pandas` needs PyArrow and refuses a column of mixed types."""
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index()
    names = [str(name) for name in frame.columns]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"The frame has two columns named {shown(twice[0])}.")
    columns = []
    for name, (_, column) in zip(names, frame.items(), strict=True):
        if column.dtype.kind == "f":
            columns.append(
                pl.Series(name, column.to_numpy(f"f{column.dtype.itemsize}", na_value=float("nan")))
            )
        else:
            cells = zip(column.tolist(), column.isna().tolist(), strict=True)
            columns.append(pl.Series(name, [None if lacks else _spelled(v) for v, lacks in cells], pl.String))
    return pl.DataFrame(columns)


def _spelled(value: object) -> str:
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | dict):
        return SEVERAL.join(map(_spelled, value))
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _text(cell: pl.Expr, kind: Any, name: str) -> pl.Expr:
    if isinstance(kind, pl.List | pl.Array):
        items = cell.cast(pl.List(kind.inner)).list.eval(_text(pl.element(), kind.inner, name))
        return items.list.join(SEVERAL)
    if kind.is_float():
        return cell.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if kind == pl.Duration:
        return cell.dt.to_string("polars")
    if isinstance(kind, pl.Struct):
        return cell.struct.json_encode()
    if kind.is_nested() or kind == pl.Object:
        raise InputError(f"The column {shown(name)} holds values of the type {kind}. Make them text first.")
    return cell.cast(pl.String)


def _decoded(column: pl.Series) -> pl.Series:
    """Old writers store text as bytes. Other bytes, such as pictures or shapes, are left out."""
    try:
        return column.cast(pl.String)
    except pl.exceptions.PolarsError:
        return column.clear(len(column)).cast(pl.String)


def _value_type(kind: Any) -> ValueType | None:
    """Text is not declared, since files are often saved with every column as text."""
    return "number" if kind.is_numeric() else "time" if kind in (pl.Date, pl.Datetime) else None


def _sheets(batches: Iterable[pl.DataFrame], source: str) -> Iterator[Sheet]:
    """A row's number, from 1, is its line."""
    first = 1
    for batch in batches:
        while nested := batch.select(cs.struct()).columns:
            batch = batch.unnest(nested, separator=" ")
        batch = batch.with_columns(map(_decoded, batch.select(cs.binary())))
        names, kinds = batch.columns, batch.dtypes
        table = batch.select(
            _text(pl.nth(at), kinds[at], name).alias(str(at)) for at, name in enumerate(names)
        )
        numbers = [table[str(at)] for at, kind in enumerate(kinds) if kind.is_numeric()]
        exact = frozenset(cell for own in numbers for cell in own.filter(own.str.contains(TWO_WAY)).unique())
        table = table.with_row_index("line", first)
        is_named = any(
            name not in (str(at), f"column_{at}", f"column_{at + 1}") for at, name in enumerate(names)
        )
        if is_named and first == 1:
            table = pl.concat([pl.DataFrame([(0, *names)], table.schema, orient="row"), table])
        sheet = Sheet.of(source, table, [pl.col(str(at)) for at in range(len(names))], pl.lit(len(names)))
        types = {at: known for at, kind in enumerate(kinds) if (known := _value_type(kind))}
        yield replace(sheet, named=is_named, exact=exact, types=types)
        first += batch.height

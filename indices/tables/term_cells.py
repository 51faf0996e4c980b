"""Names, numbers and times of the graph as the cells of a table."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import polars as pl

from indices.tables.derived import Cells
from indices.tables.encoding import CellState, Encoding
from indices.terms import TermKind, Terms
from indices.time.value import DAY, Precision, Time

_DECIMAL_DIGITS = 18
_MOST_DECIMAL_PLACES = 9
_EARLIEST, _LATEST = Time.of(-250_000).lo, Time.of(250_000).lo
"""A little within what the timestamps of both DuckDB and Polars can hold."""
_FOUR_DIGIT_YEARS = range(Time.of(1).lo, Time.of(10_000).lo)


def text_cells(texts: Iterable[str]) -> Cells:
    return Cells(Encoding(storage="text"), pl.Series("value", list(texts), pl.String).to_frame())


def value_cells(terms: Terms, ids: Sequence[int], kind: TermKind) -> Cells:
    """The terms as numbers or as times. Those of another kind are strays."""
    own = [term if terms.kind(term) == kind else None for term in ids]
    if kind == TermKind.NUMBER:
        cells = _number_cells([None if term is None else terms.name(term) for term in own])
    else:
        cells = time_cells([None if term is None else terms.time(term) for term in own])
    return with_strays(cells, [terms.name(term) for term in ids])


def with_strays(cells: Cells, written: Sequence[str]) -> Cells:
    """Marks each cell that has no value, and keeps it as it was written."""
    is_stray = cells.frame["value"].is_null()
    if not is_stray.any():
        return cells
    frame = cells.frame.with_columns(
        written=pl.when(is_stray).then(pl.Series(written, dtype=pl.String)),
        state=pl.when(is_stray).then(pl.lit(CellState.STRAY.value, pl.UInt8)),
    )
    return Cells(cells.encoding, frame)


def _number_cells(names: Sequence[str | None]) -> Cells:
    """Exact types where the digits fit, so that sums have no rounding error."""
    texts = pl.Series("value", names, pl.String)
    parts = texts.drop_nulls().str.extract_groups(r"^-?(\d+)\.?(\d*)$").struct.unnest()
    whole, places = (max(part.str.len_bytes().fill_null(_DECIMAL_DIGITS + 1), default=0) for part in parts)
    if places > _MOST_DECIMAL_PLACES or whole + places > _DECIMAL_DIGITS:
        return Cells(Encoding(storage="double"), texts.cast(pl.Float64).to_frame())
    if places:
        decimals = texts.cast(pl.Decimal(_DECIMAL_DIGITS, places))
        return Cells(Encoding(storage="decimal", scale=places), decimals.to_frame())
    return Cells(Encoding(storage="integer"), texts.cast(pl.Int64).to_frame())


def time_cells(times: Sequence[Time | None]) -> Cells:
    """A time beyond the reach of timestamps has no value."""
    times = [time if time and _EARLIEST <= time.lo < _LATEST else None for time in times]
    precision, *others = {time.precision for time in times if time} or {Precision.DAY}
    starts = pl.Series("value", [time and time.lo for time in times], pl.Int64)
    if precision == Precision.YEAR and not others:
        encoding = Encoding(storage="year", precision=precision)
        values = _timestamps(starts).dt.year().cast(pl.Int64)
    elif others or any(time.lo not in _FOUR_DIGIT_YEARS for time in times if time):
        encoding = Encoding(storage="period")
        stops = pl.Series([time and time.hi for time in times], dtype=pl.Int64)
        texts = pl.Series([time and str(time) for time in times], dtype=pl.String)
        period = pl.struct(start=_timestamps(starts), stop=_timestamps(stops), text=texts)
        values = pl.select(value=pl.when(starts.is_not_null()).then(period)).to_series()
    elif precision <= Precision.DAY:
        encoding, values = Encoding(storage="date", precision=precision), (starts // DAY).cast(pl.Date)
    else:
        encoding, values = Encoding(storage="timestamp", precision=precision), _timestamps(starts)
    return Cells(encoding, values.to_frame())


def _timestamps(seconds: pl.Series) -> pl.Series:
    return (seconds * 1_000_000).cast(pl.Datetime("us"))

"""The storage of times that have been read."""

from __future__ import annotations

import polars as pl

from indices.tables.cells.column import Cells, TypedColumn, typed_column
from indices.tables.cells.periods import made_up_years, yearless_days
from indices.tables.encoding import Encoding
from indices.tables.schema import Column
from indices.time.value import DAY, Precision, Time
from indices.time.written import read_yearless

SPANS = {"lo": pl.Int64, "hi": pl.Int64, "precision": pl.UInt8}
"""The first second of a time, and the first after it. A range has no precision."""
_YEAR_1000, _YEAR_10000 = Time.of(1000).lo, Time.of(10_000).lo
_TWO = "[0-9]{2}"
_PRINTED = {
    Precision.QUARTER: "-Q[1-4]",
    Precision.MONTH: f"-{_TWO}",
    Precision.DAY: f"-{_TWO}-{_TWO}",
    Precision.HOUR: f"-{_TWO}-{_TWO}T{_TWO}",
    Precision.MINUTE: f"-{_TWO}-{_TWO}T{_TWO}:{_TWO}",
    Precision.SECOND: f"-{_TWO}-{_TWO}T{_TWO}:{_TWO}:{_TWO}",
}
"""What follows the year in a cell that is written as its value prints."""


def _timestamps(seconds: pl.Series) -> pl.Series:
    return (seconds * 1_000_000).cast(pl.Datetime("us"))


def _periods(lo: pl.Series, hi: pl.Series, text: pl.Series) -> pl.Series:
    period = pl.struct(start=_timestamps(lo), stop=_timestamps(hi), text=text)
    return pl.select(pl.when(lo.is_not_null()).then(period)).to_series()


def store_times(cells: pl.Series, spans: pl.DataFrame) -> tuple[Encoding, pl.Series, pl.Series]:
    """The encoding, each cell's value, and whether that prints as the cell is written."""
    lo, hi, precision = spans["lo"], spans["hi"], spans["precision"]
    # Spreadsheets and data frames write plain dates with a time of midnight.
    is_clocked = (precision > int(Precision.DAY)).fill_null(False)
    if is_clocked.any() and (lo.filter(is_clocked) % DAY == 0).all():
        hi, precision = (lo + DAY).zip_with(is_clocked, hi), precision.clip(upper_bound=int(Precision.DAY))
    found = set(precision.filter(lo.is_not_null()).unique()) or {Precision.DAY}
    if found == {Precision.YEAR}:
        years = _timestamps(lo).dt.year().cast(pl.Int64)
        return Encoding(storage="year", precision=Precision.YEAR), years, years.cast(pl.String) == cells
    if found == {Precision.MINUTE, Precision.SECOND}:
        found = {Precision.SECOND}
    if len(found) == 1 and None not in found and lo.is_between(_YEAR_1000, _YEAR_10000, "left").all():
        only = Precision(found.pop())
        is_printed = cells.str.contains(f"^[0-9]{{4}}{_PRINTED.get(only, 'never')}$")
        if only > Precision.DAY:
            return Encoding(storage="timestamp", precision=only), _timestamps(lo), is_printed
        if only is Precision.MONTH:
            is_printed &= ~cells.str.ends_with("-00")
        return Encoding(storage="date", precision=only), (lo // DAY).cast(pl.Int32).cast(pl.Date), is_printed
    text = cells
    for code in found - {None}:
        at = ((precision == code) & lo.is_not_null()).arg_true()
        text = text.clone().scatter(at, _time_texts(lo.gather(at), Precision(code)))
    return Encoding(storage="period"), _periods(lo, hi, text), text == cells


def _time_texts(starts: pl.Series, precision: Precision) -> pl.Series:
    """`str(Time)` of each."""
    if precision > Precision.DAY and starts.is_between(_YEAR_1000, _YEAR_10000, "left").all():
        clock = ":".join(["%H", "%M", "%S"][: precision - Precision.DAY])
        return _timestamps(starts).dt.strftime(f"%Y-%m-%dT{clock}")
    return starts.replace_strict({start: str(Time(start, precision)) for start in starts.unique().to_list()})


def read_yearless_column(cells: Cells) -> TypedColumn:
    """Dates with no year. The few that have one, as after a New Year, are placed by their day and month."""
    days = {}
    for cell in cells.distinct.unique().to_list():
        day = read_yearless(cell[:-4].rstrip(", ")) if cell[-4:].isdecimal() else None
        if found := (day, day) if day else yearless_days(cell):
            days[cell] = found
    is_dated = cells.rows.is_in(list(days))
    dated = cells.rows.filter(is_dated).to_list()
    keys = list(zip(dated, made_up_years([days[cell][0] for cell in dated], cells.heading), strict=True))

    def day_of(year: int, month: int, day: int) -> int:
        return Time.of(year, month).lo + (day - 1) * DAY

    starts, stops = {}, {}
    for cell, year in set(keys):
        first, last = days[cell]
        starts[cell, year], stops[cell, year] = (
            day_of(year, *first),
            day_of(year + (last < first), *last) + DAY,
        )
    lo, hi = (
        pl.repeat(None, len(is_dated), dtype=pl.Int64, eager=True).scatter(
            is_dated.arg_true(), [ends[k] for k in keys]
        )
        for ends in (starts, stops)
    )
    column = Column(name=cells.heading.text, type="time", role="time")
    always = pl.repeat(True, len(cells.distinct), eager=True)
    encoding = Encoding(storage="period", yearless=True)
    return typed_column(cells, column, encoding, _periods(lo, hi, cells.rows), always)

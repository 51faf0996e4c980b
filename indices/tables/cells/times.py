"""A column of times, in the simplest storage that holds them all."""

from __future__ import annotations

import re
from datetime import tzinfo

import polars as pl

from indices.reading.problems import shown
from indices.reading.timestamps import read_timestamps
from indices.tables.cells.column import EMPTY, Cells, TypedColumn, ambiguous_column, typed_column
from indices.tables.cells.dates import Dates
from indices.tables.cells.numeric_times import notation_of
from indices.tables.cells.periods import NO_END, REMARK, are_seasons, read_range
from indices.tables.cells.time_storage import SPANS, store_times
from indices.tables.schema import Column
from indices.time.value import DAY, Precision, Time
from indices.time.written import read_time

_CLOCK = r"[ T][0-9][0-9]?:[0-9][0-9](?::[0-9][0-9](?:\.[0-9]+)?)?(?: ?[AaPp][Mm])?$"
_ISO_DAY = r"^[12][0-9]{3}-[0-9]{2}-[0-9]{2}$"
_ZONED = r":[0-9]{2}(?:\.[0-9]+)? ?(?:Z|UTC|[-+][0-9]{2}(?::?[0-9]{2})?)$"
_FAR_OFF = Time.of(2999).lo
_FIRST_DAYS = [Time.of(*day).lo for day in ((1753, 1, 1), (1899, 12, 30), (1899, 12, 31), (1900, 1, 1))]
"""Where databases and spreadsheets start their calendars, and so what they make of an empty date."""
_GENERATION = 20 * 365 * DAY


def _with_iso_zones(cells: pl.Series) -> pl.Series:
    if cells.head(1000).str.contains(r"(?:Z|[0-9][-+][0-9]{2}:[0-9]{2})$|^$").all():
        return cells
    offset = cells.str.replace(r"(:[0-9.]+) ?([-+][0-9]{2}):?([0-9]{2})$", "$1$2:$3")
    return offset.str.replace(r"(:[0-9.]+) ?([-+][0-9]{2})$", "$1$2:00").str.replace(" UTC$", "Z")


def _stands_for_none(spans: pl.DataFrame) -> pl.Series:
    is_first = spans["lo"].is_in(_FIRST_DAYS) & (spans["precision"] >= int(Precision.DAY))
    others = spans["lo"].filter(~is_first).drop_nulls()
    return is_first & bool(len(others) and (others > _FIRST_DAYS[-1] + _GENERATION).all())


class TimeCells:
    """A million timestamps have few days and few times of day, so each cell is cut into those two."""

    def __init__(self, cells: Cells, zone: tzinfo) -> None:
        self._cells, self._zone = cells, zone
        text = cells.distinct
        self._notes: tuple[str, ...] = ()
        if notation := notation_of(cells.sample, cells.heading):
            text = notation.respelled(text, cells.heading)
            self._notes = (f"{shown(cells.heading.text)}: its numbers were read as {notation.name}.",)
        if any(re.search(REMARK, cell) for cell in cells.sample):
            text = text.str.replace(REMARK, "$1")
        self._zoned = None
        if text.head(1000).str.contains(_ZONED).any():
            text = self._text = _with_iso_zones(text)
            self._zoned = read_timestamps(text.unique(), str(zone))
            text = text.set(text.is_in(self._zoned["cell"].implode()), "")
        parts = pl.DataFrame({"day": text})
        if (cut := text.str.find(_CLOCK)).null_count() < len(text):
            is_ascii = text.str.len_bytes() == text.str.len_chars()
            at = pl.when(is_ascii).then(cut)
            day = text.str.head(pl.select(at).to_series()).str.strip_suffix(" at").str.strip_suffix(",")
            parts = pl.select(day=day.fill_null(text), clock=pl.lit(text).str.slice(at + 1))
        self._parts = parts
        days = parts["day"].unique(maintain_order=True)
        self._iso = pl.DataFrame({"day": days.filter(days.str.contains(_ISO_DAY))})
        self._others = [day for day in days.filter(~days.str.contains(_ISO_DAY)) if day.lower() not in EMPTY]
        self.dates = Dates(self._others, cells.heading)

    def read(self, day_first: bool | None, is_told: bool) -> TypedColumn:
        """`is_told` says that the order comes from the user, and not from the cells."""
        cells, dates = self._cells, self.dates
        column = Column(name=cells.heading.text, type="time", role="time")
        if not is_told and (cell := dates.year_may_lead):
            message = (
                f"{shown(column.name)}: cannot tell the year from the day in {shown(cell)}. If the year is "
                "last, pass --day-first or --month-first; otherwise write it in full."
            )
            return ambiguous_column(cells, column, message)
        if dates.two_way and (day_first is None or (dates.is_mixed and not is_told)):
            message = (
                f"{shown(column.name)}: cannot tell the day from the month in {shown(dates.two_way)}. "
                "Pass --day-first or --month-first."
            )
            return ambiguous_column(cells, column, message)
        if dates.has_order:
            column = column.model_copy(update={"day_first": day_first})
        spans = self._spans(bool(day_first))
        is_endless = spans["lo"].is_between(_FAR_OFF, NO_END + DAY, "left")
        is_endless &= spans["precision"] >= int(Precision.DAY)
        ongoing = frozenset(cells.distinct.filter(is_endless))
        is_void = is_endless | _stands_for_none(spans) | cells.distinct.str.starts_with("0001-01-01")
        if is_void.any():
            spans = spans.select(pl.when(~is_void.fill_null(False)).then(pl.all()))
        encoding, values, is_printed = store_times(cells.distinct, spans)
        notes = self._notes + dates.notes
        return typed_column(cells, column, encoding, cells.spread(values), is_printed, notes, ongoing)

    def _days(self, day_first: bool) -> pl.DataFrame:
        times = self.dates.read(day_first, self._zone)
        is_seasonal = are_seasons(self._others, self._cells.heading)
        rows: list[tuple[str, int, int, int | None]] = []
        for cell in self._others:
            time = times.get(cell)
            if (time is None or is_seasonal) and (span := read_range(cell)):
                rows.append((cell, *span, None))
            elif time is not None and self._is_plausible(cell, time):
                rows.append((cell, time.lo, time.hi, int(time.precision)))
        lo = pl.col("day").str.to_date("%Y-%m-%d", strict=False).cast(pl.Int64) * DAY
        iso = self._iso.with_columns(lo=lo, hi=lo + DAY, precision=pl.lit(int(Precision.DAY), pl.UInt8))
        partial = [(cell, time) for cell in iso.filter(lo.is_null())["day"] if (time := self._time(cell))]
        rows += [(cell, time.lo, time.hi, int(time.precision)) for cell, time in partial]
        return pl.concat([iso.drop_nulls(), pl.DataFrame(rows, {"day": pl.String} | SPANS, orient="row")])

    def _time(self, text: str) -> Time | None:
        try:
            return read_time(text, False, self._zone)
        except ValueError:
            return None

    def _is_plausible(self, cell: str, time: Time) -> bool:
        """A bare `-1`, `0000` or `9999` stands for a missing year far more often than for that year."""
        return not re.fullmatch(r"-\d|-99+|0+|9999", cell) and abs(time.calendar[0]) < 200_000

    def _spans(self, day_first: bool) -> pl.DataFrame:
        """`SPANS` for each of the distinct cells."""
        spans = self._parts.join(self._days(day_first), on="day", how="left", maintain_order="left")
        if "clock" in spans.columns:
            clocks = spans["clock"].drop_nulls().str.replace(r"\.[0-9]+", "")
            spans = spans.with_columns(pl.col("clock").str.replace(r"\.[0-9]+", ""))
            read = ((clock, self._time(f"1970-01-01 {clock}")) for clock in clocks.unique().to_list())
            rows = [(clock, time.lo, int(time.precision)) for clock, time in read if time]
            schema = {"clock": pl.String, "second": pl.Int64, "fine": pl.UInt8}
            spans = spans.join(
                pl.DataFrame(rows, schema, orient="row"), on="clock", how="left", maintain_order="left"
            )
            is_clocked = pl.col("clock").is_not_null() & (pl.col("precision") == int(Precision.DAY))
            lo = pl.col("lo") + pl.col("second")
            length = pl.when(pl.col("fine") == int(Precision.SECOND)).then(1).otherwise(60)
            spans = spans.with_columns(
                pl.when(is_clocked).then(value).otherwise(name).alias(name)
                for name, value in (("lo", lo), ("hi", lo + length), ("precision", pl.col("fine")))
            )
        spans = spans.select(list(SPANS))
        if self._zoned is None:
            return spans
        zoned = pl.DataFrame({"cell": self._text})
        zoned = zoned.join(self._zoned, on="cell", how="left", maintain_order="left")
        return pl.DataFrame([spans[name].fill_null(zoned[name]) for name in SPANS])

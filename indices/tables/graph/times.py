"""When the facts of a table's rows hold."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import polars as pl

from indices.facts.timing import Timing
from indices.storage.arrays import Array, Arrays
from indices.tables.database import state_name
from indices.tables.encoding import CellState
from indices.tables.graph.columns import Columns, distinct
from indices.tables.graph.naming import dating_columns
from indices.tables.sql import identifier
from indices.time.value import SECONDS_IN, Precision, Time

OPEN_ENDS = {"ongoing": Timing.ONGOING, "unknown": Timing.UNKNOWN_END, "point": Timing.POINT}
_PARTS = (("", np.int64), ("_hi", np.int64), ("_precision", np.uint8))
_NO_TIME = (0, 0, int(Precision.DAY))


class Periods(NamedTuple):
    """Of each row's cell. `first` and `last` differ only for a stretch such as the season 1934/35."""

    is_known: Array
    first: Array
    """(rows, 3): the first second, the first second after it, and the precision."""
    last: Array


def first_and_last(start: int, stop: int) -> tuple[Time, Time]:
    """The periods at the two ends of a stretch of seconds, at the coarsest precision that fits it."""
    for precision in Precision:
        first, last = (Time(second, Precision.SECOND).coarsen(precision) for second in (start, stop - 1))
        if (first.lo, last.hi) == (start, stop):
            break
    return first, last


def read_periods(columns: Columns, heading: str) -> Periods:
    encoding, value = columns.encoding(heading), identifier(heading)
    precision = Precision.DAY if encoding.precision is None else encoding.precision
    if encoding.storage == "period":
        start, stop = columns.select(*(f"epoch({value}.{end})::BIGINT" for end in ("start", "stop")))
        cells = pl.select(pl.when(start.is_not_null()).then(pl.struct(start, stop))).to_series()
    else:
        (cells,) = columns.select(value if encoding.storage == "year" else f"epoch({value})::BIGINT")
    periods = _no_periods(len(cells))
    values, rows, codes = distinct(cells)
    if encoding.storage in ("date", "timestamp") and precision in SECONDS_IN:
        seconds = values.to_numpy()
        first = last = np.stack(
            [seconds, seconds + SECONDS_IN[precision], np.full(len(seconds), precision)], 1
        )
    else:
        if encoding.storage == "period":
            pairs = [first_and_last(*bounds) for bounds in values.struct.unnest().iter_rows()]
        else:
            pairs = [
                (Time.of(one) if encoding.storage == "year" else Time(one, precision),) * 2 for one in values
            ]
        ends = np.array([[_parts(time) for time in pair] for pair in pairs], np.int64).reshape(-1, 2, 3)
        first, last = ends[:, 0], ends[:, 1]
    periods.is_known[rows], periods.first[rows], periods.last[rows] = True, first[codes], last[codes]
    return periods


def row_times(columns: Columns) -> tuple[Arrays, Array]:
    """A segment's time columns for each row, and whether the row has a start and an empty end.

    A cell that is a stray or ambiguous leaves that end unknown. An interval that runs backwards is undated.
    """
    schema, count, dating = columns.schema, columns.table.rows, dating_columns(columns.table)

    def periods(heading: str | None) -> Periods:
        return read_periods(columns, heading) if heading in dating else _no_periods(count)

    start = periods(schema.time or schema.start)
    end = start if schema.time else periods(schema.end)
    is_ongoing, is_empty = np.zeros(count, np.bool_), np.ones(count, np.bool_)
    if schema.end:
        state = identifier(state_name(schema.end))
        is_ongoing, is_empty = map(
            pl.Series.to_numpy,
            columns.select(
                f"{state} IS NOT DISTINCT FROM {CellState.ONGOING.value}",
                f"{state} IS NULL AND {identifier(schema.end)} IS NULL",
            ),
        )
    first = np.where(start.is_known[:, None], start.first, end.last)
    last = np.where(end.is_known[:, None], end.last, start.first)
    has_both = start.is_known & end.is_known
    is_backwards = has_both & (last[:, 1] <= first[:, 0])
    first[is_backwards] = last[is_backwards] = _NO_TIME
    cases = (
        (is_backwards, Timing.UNDATED),
        (has_both & (first == last).all(axis=1), Timing.POINT),
        (has_both, Timing.INTERVAL),
        (start.is_known & (is_ongoing | is_empty), Timing.ONGOING),
        (start.is_known, Timing.UNKNOWN_END),
        (end.is_known, Timing.UNKNOWN_START),
        (is_ongoing, Timing.UNKNOWN_START_ONGOING),
    )
    timing = np.select([case for case, _ in cases], [int(own) for _, own in cases], int(Timing.UNDATED))
    return _columns(timing, first, last), start.is_known & ~end.is_known & is_empty


def fixed_time(ends: tuple[Time, Time] | None) -> Arrays:
    """As `row_times`, for one row that holds from the first to the last period, or is undated."""
    if ends is None:
        return _columns(np.array([Timing.UNDATED]), *[np.array([_NO_TIME])] * 2)
    timing = Timing.POINT if ends[0] == ends[1] else Timing.INTERVAL
    return _columns(np.array([timing]), np.array([_parts(ends[0])]), np.array([_parts(ends[1])]))


def _columns(timing: Array, first: Array, last: Array) -> Arrays:
    return {"timing": timing.astype(np.uint8)} | {
        f"{end}{part}": own[:, at].astype(kind)
        for end, own in (("start", first), ("end", last))
        for at, (part, kind) in enumerate(_PARTS)
    }


def _parts(time: Time) -> tuple[int, int, int]:
    return time.lo, time.hi, int(time.precision)


def _no_periods(count: int) -> Periods:
    return Periods(np.zeros(count, np.bool_), *(np.tile(np.array(_NO_TIME), (count, 1)) for _ in range(2)))

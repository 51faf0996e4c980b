"""Columns of dates. Each distinct cell is read once."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import polars as pl

from indices.errors import InputError
from indices.facts.timing import Timing
from indices.options import BuildOptions
from indices.reading.columns import TIMES
from indices.reading.problems import shown
from indices.reading.timestamps import read_timestamps
from indices.time.value import DAY, Precision, Time
from indices.time.written import day_and_month, read_time, split_short_year

NO_VALUE = {"", "-", "--", "–", "—", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "nil", "\\n"}
UNKNOWN = {"unknown", "?", "####", "####-##-##"}
ONGOING = {"present", "now", "ongoing", "current", "today", "to date", "..", "infinity"}
_END_OF_TIME = Time.of(9999, 12, 31)
_STATES = pl.Enum(["empty", "unknown", "ongoing", "known", "bad"])
_CELL_SCHEMA = pl.Schema(
    {
        "cell": pl.String(),
        "state": _STATES,
        "lo": pl.Int64(),
        "hi": pl.Int64(),
        "precision": pl.UInt8(),
        "fault": pl.String(),
    }
)


def zone_named(name: str) -> tzinfo:
    try:
        return UTC if name.upper() == "UTC" else ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(f"--timezone {name} is not a time zone. Give one such as Europe/Oslo.") from None


def is_date(cell: str, plain_years: bool = False) -> bool:
    """Unless `plain_years`, a bare number counts only if it is a likely year."""
    if not plain_years and re.fullmatch(r"[-+]?[\d.]+", cell) and cell.count(".") < 2:
        return bool(re.fullmatch(r"1[5-9]\d\d|20\d\d", cell))
    pair = day_and_month(cell)
    try:
        read_time(cell, pair is not None and pair[0] > 12, UTC)
    except ValueError:
        return False
    return True


def is_short_date(cell: str) -> bool:
    """A clear date with a two-digit year: `1/22/20` or `Q1 '20`, but not `1.2.10` or `May-20`."""
    if not re.fullmatch(r"\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d|\d\d?[- ][A-Za-z]{3}[- ]\d\d|.*['’]\d\d", cell):
        return False
    return (parts := split_short_year(cell)) is not None and is_date(f"{parts[0]}20{parts[1]:02d}{parts[2]}")


def is_time_cell(cell: str) -> bool:
    return cell.lower() in NO_VALUE | UNKNOWN | ONGOING or is_date(cell, plain_years=True)


def _shown_order(cells: Iterable[str]) -> bool | None:
    """Whether most of the dates that can be read only one way have the day first."""
    pairs = filter(None, map(day_and_month, cells))
    votes = [first > 12 for first, second in pairs if (first > 12) != (second > 12)]
    return 2 * sum(votes) >= len(votes) if votes else None


def read_dates(
    cells: Sequence[str], where: str, options: BuildOptions, nearby: Sequence[str] = ()
) -> dict[str, Time | str]:
    """Each cell's time, or why it has none. The day-month order comes from the cells, then those nearby."""
    orders = (options.day_first, _shown_order(cells), _shown_order(nearby))
    day_first = next((order for order in orders if order is not None), None)
    zone = zone_named(options.timezone)
    read: dict[str, Time | str] = {}
    for cell in cells:
        if day_first is None and (pair := day_and_month(cell)) and pair[0] != pair[1] and max(pair) <= 12:
            raise InputError(
                f"{where}: cannot tell the day from the month in {shown(cell)}, and no other date settles "
                "it. Pass --day-first or --month-first."
            )
        try:
            read[cell] = read_time(cell, bool(day_first), zone)
        except ValueError as error:
            read[cell] = f"{shown(cell)} {error}"
    # Spreadsheets and data frames write plain dates with a time of midnight.
    clocked = {
        c: time for c, time in read.items() if isinstance(time, Time) and time.precision > Precision.DAY
    }
    if all(time.lo % DAY == 0 for time in clocked.values()):
        read |= {cell: time.coarsen(Precision.DAY) for cell, time in clocked.items()}
    return read


def _read_column(rows: pl.DataFrame, role: str, source: str, options: BuildOptions) -> pl.DataFrame:
    """The state of each row's cell, and its time or fault."""
    if role not in rows.columns:
        blank = {
            name: pl.lit("empty" if name == "state" else None, kind) for name, kind in _CELL_SCHEMA.items()
        }
        return rows.with_columns(**blank).select(pl.col(list(blank)[1:]).name.prefix(f"{role}."))
    distinct = rows[role].unique(maintain_order=True)
    stamps = read_timestamps(distinct, str(zone_named(options.timezone)))
    # One of them is read again with the others, which then know that the column is not all midnights.
    stamps = stamps.remove(pl.int_range(pl.len()) == (pl.col("lo") % DAY).arg_max())
    cells = distinct.filter(~distinct.is_in(stamps["cell"].implode())).to_list()
    states = {"empty": NO_VALUE, "unknown": UNKNOWN, "ongoing": ONGOING if role == "end" else set()}
    worded = {cell: state for cell in cells for state, words in states.items() if cell.lower() in words}
    dates = [cell for cell in cells if cell not in worded]
    numeric = next(filter(day_and_month, dates), None)
    where = f"{source}:{rows.filter(pl.col(role) == numeric)['line'][0]}" if numeric else source
    others = [other for other in TIMES if numeric and other != role and other in rows.columns]
    nearby = [cell for other in others for cell in rows[other].unique()]
    table: list[tuple[object, ...]] = [
        (cell, state, None, None, None, None) for cell, state in worded.items()
    ]
    for cell, time in read_dates(dates, where, options, nearby).items():
        if isinstance(time, str):
            table.append((cell, "bad", None, None, None, f"the {role} {time}"))
        elif role == "end" and time.coarsen(Precision.DAY) == _END_OF_TIME:
            table.append((cell, "ongoing", None, None, None, None))
        else:
            table.append((cell, "known", time.lo, time.hi, int(time.precision), None))
    read = pl.DataFrame(table, _CELL_SCHEMA, orient="row")
    read = pl.concat([read, stamps.with_columns(state=pl.lit("known", _STATES))], how="diagonal")
    found = rows.select(cell=role).join(read, on="cell", how="left", maintain_order="left")
    return found.drop("cell").select(pl.all().name.prefix(f"{role}."))


def _timing() -> pl.Expr:
    time, start, end = (pl.col(f"{role}.state") for role in TIMES)
    is_instant = (pl.col("start.lo") == pl.col("end.lo")) & (pl.col("start.hi") == pl.col("end.hi"))
    return pl.coalesce(
        pl.when(condition).then(int(timing))
        for condition, timing in (
            ((time == "known") | is_instant, Timing.POINT),
            ((start == "known") & (end == "known"), Timing.INTERVAL),
            ((start == "known") & (end == "unknown"), Timing.UNKNOWN_END),
            (start == "known", Timing.ONGOING),
            (end == "known", Timing.UNKNOWN_START),
            (end == "ongoing", Timing.UNKNOWN_START_ONGOING),
            (pl.lit(True), Timing.UNDATED),
        )
    ).cast(pl.UInt8)


def read_spans(rows: pl.DataFrame, source: str, options: BuildOptions) -> pl.DataFrame:
    """For rows of `line` and time cells: a segment's time columns, `open_end` and `fault`."""
    rows = rows.with_columns(column for role in TIMES for column in _read_column(rows, role, source, options))
    rows = rows.with_columns(pl.lit("").alias(role) for role in TIMES if role not in rows.columns)
    time, start, end = (pl.col(f"{role}.state") == "known" for role in TIMES)
    fault = pl.coalesce(
        *(f"{role}.fault" for role in TIMES),
        pl.when(pl.col("end.hi") <= pl.col("start.lo")).then(
            pl.format("the end ({}) is before the start ({})", "end", "start")
        ),
        pl.when(time & (start | end)).then(
            pl.lit("has both a time and a start or end; choose with --time, or with --start and --end")
        ),
    )
    columns = {
        own + suffix: pl.coalesce(f"time.{part}", f"{own}.{part}", f"{other}.{part}", blank)
        for own, other in (("start", "end"), ("end", "start"))
        for suffix, part, blank in (
            ("", "lo", pl.lit(0, pl.Int64)),
            ("_hi", "hi", pl.lit(0, pl.Int64)),
            ("_precision", "precision", pl.lit(int(Precision.DAY), pl.UInt8)),
        )
    }
    return rows.select(
        timing=_timing(), open_end=start & (pl.col("end.state") == "empty"), fault=fault, **columns
    )

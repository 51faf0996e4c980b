"""ISO timestamps, read a column at a time, since a feed has millions of distinct ones."""

from __future__ import annotations

import polars as pl

from indices.time.value import DAY, Precision

# Outside these years, Polars and Python may differ on a zone's rules.
_STAMP = r"^(19[7-9]\d|20[0-2]\d|203[0-6])-\d\d-\d\d[T ]\d\d:\d\d(:[0-5]\d(\.\d+)?)?(Z|[-+][01]\d:[0-5]\d)?$"


def read_timestamps(cells: pl.Series, zone: str) -> pl.DataFrame:
    """`cell`, `lo`, `hi` and `precision` of those in the plainest form, unless all are at midnight."""
    cell = pl.col("cell")
    has_seconds, is_offset = cell.str.slice(16, 1) == ":", cell.str.slice(-6, 1).is_in(["+", "-"])
    day = cell.str.head(10).str.to_date("%Y-%m-%d", strict=False).cast(pl.Int64)

    def number(first: int) -> pl.Expr:
        return cell.str.slice(first, 2).cast(pl.Int64, strict=False)

    sign = pl.when(cell.str.slice(-6, 1) == "-").then(-1).otherwise(1)
    offset = pl.when(is_offset).then(sign * (3600 * number(-5) + 60 * number(-2))).otherwise(0)
    clock = 3600 * number(11) + 60 * number(14) + pl.when(has_seconds).then(number(17)).otherwise(0)
    instant = pl.col("instant")
    local = pl.from_epoch(instant).dt.replace_time_zone("UTC").dt.convert_time_zone(zone)
    lo = pl.when(is_offset | cell.str.ends_with("Z")).then(local.dt.replace_time_zone(None).dt.epoch("s"))
    read = (
        cells.rename("cell")
        .to_frame()
        .lazy()
        .filter(cell.str.contains(_STAMP))
        .filter(number(11) < 24, number(14) < 60)
        .with_columns(instant=DAY * day + clock - offset)
        .drop_nulls()
        .select(
            "cell",
            lo=lo.otherwise(instant),
            precision=pl.when(has_seconds).then(int(Precision.SECOND)).otherwise(int(Precision.MINUTE)),
            length=pl.when(has_seconds).then(1).otherwise(60),
        )
        .select(
            "cell", "lo", hi=pl.col("lo") + pl.col("length"), precision=pl.col("precision").cast(pl.UInt8)
        )
        .collect(engine="streaming")
    )
    return read if (read["lo"] % DAY != 0).any() else read.clear()

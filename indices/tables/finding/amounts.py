"""A body's columns of amounts as rough numbers, to check whether some rows are computed from others."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import polars as pl

from indices.storage.arrays import Array
from indices.tables.finding.bodies import Body
from indices.tables.finding.kinds import column, holds_values, is_period


def amounts_and_labels(body: Body) -> tuple[list[str], list[str]]:
    """The columns that hold anything: those of numbers, and the others."""
    sample = body.sample()
    cells = {name: column(sample, at) for at, name in enumerate(body.columns)}
    amounts = [name for name, own in cells.items() if holds_values(own) and not _are_times(own)]
    return amounts, [name for name, own in cells.items() if own and name not in amounts]


def _are_times(cells: Sequence[str]) -> bool:
    """Numbers near 2000 may be years or amounts, so only other spellings count."""
    return 2 * sum(is_period(cell) and not cell.isdecimal() for cell in cells[:10]) > len(cells[:10])


def rough_numbers(rows: pl.DataFrame, names: Sequence[str]) -> Array:
    """(rows, columns), with NaN for a cell that is no number."""

    def read(name: str) -> pl.Expr:
        cells = rows[name].head(1000)
        has_comma = cells.str.contains(r",(\d\d?|\d{4,})\D*$|\.\d{3}[.,]\d").any()
        signed = pl.col(name).str.replace(r"^\W?\((.*)\)$|^[−–](.*)", "-$1$2")
        digits = signed.str.replace_all(r"\[.*|\(.*|[^\d,-]" if has_comma else r"\[.*|\(.*|[^\d.-]", "")
        return digits.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)

    return rows.select(map(read, names)).to_numpy()


def digits_in(numbers: Array) -> Array:
    """How unlikely it is, in powers of ten, that a sum hits each by chance. 100,000 is no rarer than 1."""
    hundredths = np.clip(np.round(np.abs(np.nan_to_num(numbers)) * 100), 1, 1e15).astype(np.int64)
    for power in (8, 4, 2, 1):
        hundredths = np.where(hundredths % 10**power, hundredths, hundredths // 10**power)
    return np.asarray(np.log10(hundredths))

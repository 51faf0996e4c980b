"""Rows that are computed from others, although they are not the sum of the rows next to them."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable

import numpy as np
import polars as pl

from indices.storage.arrays import Array
from indices.tables.finding.amounts import amounts_and_labels, rough_numbers
from indices.tables.finding.bodies import Body
from indices.tables.finding.kinds import is_period, is_word

_STATISTICS: dict[str, Callable[..., Array]] = {
    "average|avg|mean": np.nanmean,
    "median": np.nanmedian,
    "max(imum)?|highest": np.nanmax,
    "min(imum)?|lowest": np.nanmin,
    r"std\.? ?(dev)?|standard deviation": lambda numbers, axis: np.asarray(np.nanstd(numbers, axis, ddof=1)),
    "count": lambda numbers, axis: (~np.isnan(numbers)).sum(axis),
}
_WHOLE = r"(?i)^(?:_T|(?:total|all|both|overall|persons|world|insgesamt|gesamt|ensemble)(?:\W.{0,30})?)$"
_ROUNDING = 0.005


def drop_statistics(body: Body) -> None:
    """Last rows such as `Average` or `Max`, which a person may be called too."""
    amounts, _ = amounts_and_labels(body)
    names: list[str] = []
    for _, _, *cells in reversed(body.rows[2:].tail(len(_STATISTICS) + 1).rows()):
        name = next(filter(is_word, cells), "").lower().strip(":.")
        if not re.fullmatch("|".join([*_STATISTICS, "totals?|sum"]), name):
            break
        names.insert(0, name)
    if not amounts or not set(names) - {"total", "totals", "sum"}:
        return
    numbers, start = rough_numbers(body.rows, amounts), body.rows.height - len(names)
    found = {}
    for at, name in enumerate(names, start):
        for pattern, statistic in _STATISTICS.items():
            if re.fullmatch(pattern, name):
                with warnings.catch_warnings(action="ignore"):  # A column may have no number.
                    computed = statistic(numbers[:start], 0)
                is_rounded = np.round(computed) == numbers[at]
                is_near = np.isclose(computed, numbers[at], _ROUNDING, 0.05) | is_rounded
                if is_near.any() and 2 * is_near.sum() >= (~np.isnan(numbers[at])).sum():
                    found[body.rows["line"][at]] = name
    if set(found.values()) - {"max", "min"} or len(found) > 1:
        body.leave_out(pl.col("line").is_in(list(found)), "a summary of the other rows")


def drop_margins(body: Body) -> None:
    """Statistics offices list `All ages` as one more age, whose rows may stand anywhere."""
    amounts, labels = amounts_and_labels(body)
    sample = body.sample()
    years = [name for name in amounts if all(is_period(row.cells[int(name)]) for row in sample)]
    if not (amounts := [name for name in amounts if name not in years]):
        return
    for label in labels:
        if len(wholes := body.rows[label].filter(body.rows[label].str.contains(_WHOLE)).unique()) > 3:
            continue
        for whole in sorted(wholes):
            others = [name for name in (*labels, *years) if name != label]
            body.leave_out_totals(_margins(body.rows, pl.col(label) == whole, others, amounts))


def _margins(rows: pl.DataFrame, is_whole: pl.Expr, others: list[str], amounts: list[str]) -> pl.Series:
    """The lines of those rows that are the sum of the rows with which they agree in the `others`."""
    wholes, parts = rows.filter(is_whole), rows.filter(~is_whole)
    # A column with the category's own code, or with a footnote, does not tell the groups apart.
    keys = [name for name in others if 2 * wholes[name].is_in(parts[name].implode()).sum() > wholes.height]
    if wholes.height < 2 or not keys or wholes.select(keys).is_duplicated().any():
        return wholes["line"].clear()

    def numbered(own: pl.DataFrame) -> pl.DataFrame:
        numbers = pl.DataFrame(rough_numbers(own, amounts), amounts, orient="row").fill_nan(None)
        return own.select("line", *keys).hstack(numbers)

    sums = numbered(parts).group_by(keys).agg(pl.col(amounts).sum().name.prefix("sum"), parts=pl.len())
    is_sum = pl.any_horizontal(
        (pl.col(f"sum{name}") - pl.col(name)).abs() < _ROUNDING * pl.col(name).abs() for name in amounts
    )
    found = numbered(wholes).join(sums, on=keys).filter(is_sum)
    is_usual = 2 * (found["parts"] > 1).sum() > max(wholes.height, 2)
    return found["line"] if is_usual else found["line"].clear()

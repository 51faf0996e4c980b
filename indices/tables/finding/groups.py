"""Groups of rows whose name is written only once, as in a pivot table or a report."""

from __future__ import annotations

from itertools import product

import numpy as np
import polars as pl

from indices.storage.arrays import Array
from indices.tables.finding.amounts import amounts_and_labels, digits_in, rough_numbers
from indices.tables.finding.bodies import SECTION, Body
from indices.tables.finding.kinds import column, is_period

_LONGEST_OUTLINE = 20_000
_DEEPEST_OUTLINE = 3


def fill_labels_down(body: Body) -> None:
    """In the leading columns, an empty cell under a group's name stands for that name.

    Names that are merely missing look different: the others then repeat, or the next column has gaps too.
    """
    _, labels = amounts_and_labels(body)
    sample = body.sample()
    labels += [name for name in body.columns if all(map(is_period, column(sample, int(name))))]
    used = [name for at, name in enumerate(body.columns) if any(row.cells[at] for row in sample)]
    full = next((at for at, name in enumerate(used) if (body.rows[name] != "").all()), 0)
    rows, outer = body.rows, pl.repeat(False, body.rows.height, eager=True)
    for name in used[:full]:
        cells, is_named = rows[name], rows[name] != ""
        names = pl.DataFrame([outer.cum_sum().alias("group"), cells]).filter(is_named)
        followed = (is_named & ~is_named.shift(-1, fill_value=True)).sum()
        is_grouped = (
            followed > 1
            and 3 * followed >= (1 if body.totals else 2) * names.height
            and not names.is_duplicated().any()
        )
        if not (name in labels and is_grouped and is_named[0] and is_named.filter(outer).all()):
            return
        rows, outer = rows.with_columns(cells.set(~is_named, None).forward_fill()), is_named
    if full and used[full] in labels:
        body.rows = rows
        what = f"the first {full} columns" if full > 1 else "the first column"
        body.notes.append(f"Took an empty cell in {what} for the same as the one above it.")


def take_outline(body: Body) -> None:
    """A pivot table may list each group's name and sum in the same columns as its members, above them."""
    amounts, labels = amounts_and_labels(body)
    if not amounts or len(labels) != 1 or not 6 <= body.rows.height <= _LONGEST_OUTLINE:
        return
    numbers = np.nan_to_num(rough_numbers(body.rows, amounts))
    total = rough_numbers(body.totals[-1].tail(1), amounts)[0] if body.totals else None
    for depth, at in product(range(_DEEPEST_OUTLINE, 0, -1), range(min(len(amounts), 3))):
        levels = _levels(numbers[:, at], depth)
        if levels is None or 3 * (levels == 1).sum() > 2 * (levels == 0).sum():
            continue
        outermost, digits = numbers[levels == depth, at], digits_in(numbers[levels > 0, at])
        is_rare = digits.sum() >= 4 and digits.mean() >= 1.5
        if len(outermost) > 1 and (is_rare if total is None else np.isclose(outermost.sum(), total[at])):
            names = body.rows.select("line", pl.col(labels[0]).alias(SECTION))
            body.sections += [names.filter(levels == level) for level in range(depth, 0, -1)]
            body.leave_out(pl.Series(levels > 0), f"a group's sum, whose name is now the column {SECTION}")
            return


def _levels(numbers: Array, depth: int) -> Array | None:
    """Each row's height in the outline, if every row above the lowest is the sum of those under it."""
    values, levels = numbers.tolist(), np.zeros(len(numbers), np.int8)

    def after_group(head: int, level: int) -> int | None:
        levels[head], at, total = level, head + 1, 0.0
        while level and (at == head + 1 or abs(total - values[head]) > 1e-9 * abs(total)):
            if at == len(values) or (following := after_group(at, level - 1)) is None:
                return None
            total, at = total + values[at], following
        return at

    start: int | None = 0
    while start is not None and start < len(values):
        start = after_group(start, depth)
    return None if start is None else levels

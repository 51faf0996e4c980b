"""Several tables on one sheet, one under the other or side by side."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import polars as pl

from indices.reading.sheets import Sheet
from indices.tables.finding.bodies import as_rows
from indices.tables.finding.kinds import Row, column, first_rows, is_period, is_word, value_columns
from indices.tables.finding.tops import after_titles

_MOST_GAPS = 200


def split_tables(sheet: Sheet) -> list[Sheet]:
    """The largest comes first. Lines and the positions of columns stay as they are."""
    if sheet.named:
        return [sheet]
    parts = [part for stacked in _stacked(sheet) for part in _side_by_side(stacked)]
    return sorted(parts, key=lambda part: -part.rows.height)


def _header_of(block: Sheet) -> tuple[Row, list[int]] | None:
    """The header and the columns of amounts, if these rows are clearly a table by themselves."""
    rows = first_rows(block)
    header, *body = rows[after_titles(rows, block) :]
    typed = [at for at in value_columns(body) if not all(map(is_period, column(body, at)))]
    names = [header.cells[at] for at in typed]
    is_named = all(is_word(name) or is_period(name) for name in names) and len({*names}) == len(names)
    is_table = len(body) > 1 and header.filled > 1 and header.may_be_headings and typed and is_named
    return (header, typed) if is_table and not any(cell.endswith(":") for cell in header.cells) else None


def _stacked(sheet: Sheet) -> list[Sheet]:
    """A new table starts after an empty line, with other headings."""
    gaps = (sheet.rows["line"].diff() > 1).arg_true()
    if len(gaps) > _MOST_GAPS:
        return [sheet]
    pairs = {at: as_rows(sheet.rows[at - 1 : at + 1]) for at in gaps}
    edges = [at for at, (upper, lower) in pairs.items() if upper.next_line < lower.line]
    starts, current, titles = [0], None, None
    for start, stop in pairwise([0, *edges, sheet.rows.height]) if edges else ():
        block = replace(sheet, rows=sheet.rows[start:stop])
        if found := _header_of(block):
            if current and _are_unlike(current, found):
                starts.append(titles or start)
            current = found
        titles = start if stop - start == 1 and first_rows(block)[0].filled == 1 else None
    return [
        replace(sheet, rows=sheet.rows[start:stop]) for start, stop in pairwise([*starts, sheet.rows.height])
    ]


def _are_unlike(upper: tuple[Row, list[int]], lower: tuple[Row, list[int]]) -> bool:
    """Neither a repeat of the header, nor a row of data with a word such as `Free` among its numbers."""
    (first, first_typed), (second, typed) = upper, lower
    same = [cell for cell, other in zip(first.cells, second.cells, strict=True) if cell and cell == other]
    if 3 * len(same) > 2 * max(first.filled, second.filled):
        return False
    return bool(same) or len(typed) > 1 or typed != first_typed or second.filled > first.filled


def _side_by_side(sheet: Sheet) -> list[Sheet]:
    """Empty columns may only space one table out. Then the columns after them hold numbers, for every row."""
    rows = first_rows(sheet)
    header, *body = rows[after_titles(rows, sheet) :]
    is_used = [bool(column([header, *body], at)) for at in range(len(header.cells))]
    runs = [list(run) for used, run in groupby(range(len(is_used)), is_used.__getitem__) if used]
    if len(runs) < 2 or not all(_is_table(run, header, body) for run in runs):
        return [sheet]
    parts = []
    for run in runs:
        own = list(map(str, run))
        others = (pl.lit("").alias(name) for name in sheet.columns if name not in own)
        parts.append(sheet.rows.filter(pl.any_horizontal(pl.col(own) != "")).with_columns(others))
    headings = [header.cells[at] for run in runs for at in run]
    is_apart = len({part["line"][-1] for part in parts}) > 1 or len({*headings}) < len(headings)
    return [replace(sheet, rows=part) for part in parts] if is_apart else [sheet]


def _is_table(run: Sequence[int], header: Row, body: Sequence[Row]) -> bool:
    """With a heading over each column, and a name or time in the first column of each row, without gaps."""
    first = column(body, run[0])
    is_named = all(row.cells[run[0]] for row in body[: len(first)]) and len(first) > 1
    is_labelled = all(is_word(cell) or is_period(cell) for cell in first)
    return len(run) > 1 and all(header.cells[at] for at in run) and is_named and is_labelled

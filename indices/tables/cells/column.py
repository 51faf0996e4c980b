"""A column's cells before and after they are typed."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import polars as pl

from indices.reading.problems import shown
from indices.reading.times import NO_VALUE, ONGOING, UNKNOWN
from indices.reading.values import ERRORS
from indices.tables.cells.headings import Heading
from indices.tables.encoding import CellState, Encoding
from indices.tables.schema import Column

EMPTY = NO_VALUE | {"..", "...", "…", ".", "---", "−", "―", "n.a.", "n.a", "n/d", "‐", ":", "<na>", "(null)"}
EMPTY |= {dash * count for dash in "-–—" for count in range(2, 6)}
EMPTY |= {
    day + midnight
    for day in ("0000-00-00", "00.00.0000", "00/00/0000", "0001-01-01", "1/0/1900", "00/01/1900")
    for midnight in ("", " 00:00:00", "t00:00:00", "t00:00:00z")
}
"""In lower case, what stands for an empty cell among numbers and times."""
_NOT_KNOWN = {"tbc", "tbd", "tba", "??", "???", "unk", "not known", "pending", "missing", "inf", "-inf"}
_NOT_KNOWN |= {"[x]", "[c]", "[z]", "[u]", "(x)", "(d)", "(s)", "(na)", ": c", ": u", ": z"}
_NOT_KNOWN |= {"*" * count for count in range(1, 6)}
PLACEHOLDERS = EMPTY | UNKNOWN | _NOT_KNOWN | {error.lower() for error in ERRORS}
"""Cells that say nothing of their column's type."""
_GOES_ON = {"incumbent", "in office", "till date", "open", "still open", "active", "in service"}
_SAMPLED = 500


class Cells:
    """A reader works on `distinct`, and `spread` takes its result back to the rows."""

    def __init__(self, heading: str, rows: pl.Series) -> None:
        self.heading, self.rows = Heading(heading), rows
        self.distinct = rows
        """Each cell once. If that would save little, it is simply the rows."""
        self._positions: pl.Series | None = None
        if len(rows) > _SAMPLED and (rows.approx_n_unique() or 0) * 10 < len(rows):  # type: ignore[operator]
            self.distinct = rows.unique(maintain_order=True)
            self._positions = rows.cast(pl.Enum(self.distinct)).to_physical()
        self.sample = self._sample()
        """How often each cell occurs in some of the rows, without the placeholders."""

    def _sample(self) -> Counter[str]:
        def drawn(cells: pl.Series) -> Counter[str]:
            some = cells.sample(_SAMPLED, seed=0) if len(cells) > _SAMPLED else cells
            return Counter(cell for cell in some.to_list() if cell.lower() not in PLACEHOLDERS)

        sample = drawn(self.rows)
        if len(self.rows) > _SAMPLED and sample.total() < _SAMPLED // 5:
            is_filled = ~self.distinct.str.to_lowercase().is_in(PLACEHOLDERS)
            return drawn(self.rows.filter(self.spread(is_filled)))
        return sample

    def spread(self, values: pl.Series) -> pl.Series:
        return values if self._positions is None else values.gather(self._positions)


@dataclass(frozen=True)
class TypedColumn:
    column: Column
    encoding: Encoding
    values: pl.Series
    written: pl.Series | None = None
    states: pl.Series | None = None
    notes: tuple[str, ...] = ()
    markers: frozenset[str] = frozenset()
    """The cells, such as `NA`, that were read as empty."""


def typed_column(
    cells: Cells,
    column: Column,
    encoding: Encoding,
    values: pl.Series,
    is_printed: pl.Series,
    notes: tuple[str, ...] = (),
    ongoing: frozenset[str] = frozenset(),
) -> TypedColumn:
    """Accounts for the cells that have no value.

    `values` is by row, and `is_printed` says for each of `cells.distinct` whether its value prints as it is
    written. `ongoing` has the dates that stand for no end.
    """
    rows = cells.rows
    is_filled, is_missing = rows != "", values.is_null()
    is_written = is_filled & (is_missing | ~cells.spread(is_printed.fill_null(False)))
    written = rows.set(~is_written, None) if is_written.any() else None
    if not (is_odd := is_filled & is_missing).any():
        return TypedColumn(column, encoding, values, written, notes=notes)
    odd = rows.filter(is_odd).unique(maintain_order=True).to_list()
    markers = frozenset(cell for cell in odd if cell.lower() in EMPTY)
    state_of = {
        cell: CellState.ONGOING
        if column.type == "time" and (cell in ongoing or is_ongoing(cell))
        else CellState.STRAY
        for cell in odd
        if cell not in markers
    }
    if not state_of:
        return TypedColumn(column, encoding, values, written, None, notes, markers)
    states = rows.replace_strict(list(state_of), list(map(int, state_of.values())), default=None).cast(
        pl.UInt8
    )
    if strays := [cell for cell, state in state_of.items() if state == CellState.STRAY]:
        count = (states == CellState.STRAY.value).sum()
        examples = ", ".join(map(shown, strays[:3])) + "..." * (len(strays) > 3)
        subject = "1 cell is" if count == 1 else f"{count:,} cells are"
        notes += (f"{shown(column.name)}: {subject} not a {column.type}, and kept as written: {examples}",)
    return TypedColumn(column, encoding, values, written, states, notes, markers)


def is_ongoing(cell: str) -> bool:
    return cell.lower() in ONGOING or cell.lower() in _GOES_ON


def ambiguous_column(cells: Cells, column: Column, message: str) -> TypedColumn:
    """Kept as text until a flag says how to read it."""
    is_empty = cells.spread(cells.distinct.str.to_lowercase().is_in(EMPTY))
    is_marker = is_empty & (cells.rows != "")
    return TypedColumn(
        column,
        Encoding(storage="text", ambiguity=message),
        cells.rows.set(is_empty, None),
        cells.rows.set(~is_marker, None) if is_marker.any() else None,
        notes=(message,),
    )

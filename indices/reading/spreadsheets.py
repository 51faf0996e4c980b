"""The sheets of .xls, .xlsb and .ods workbooks. Their reader gives values, and no formats or merged cells."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from indices.errors import InputError
from indices.reading.limits import check_archive
from indices.reading.lines import unreadable
from indices.reading.numbers import TWO_WAY
from indices.reading.sheets import Sheet

if TYPE_CHECKING:
    from fastexcel import DType

_DAY_ZERO = r"^1899-12-3[01] (\d\d:\d\d:\d\d)"
"""A time of day is stored as a moment of the day before the calendar's first."""


class Spreadsheet:
    def __init__(self, path: Path) -> None:
        import fastexcel

        self._path = path
        with self._reading():
            check_archive(path)
            self._book = fastexcel.read_excel(path.read_bytes())
        self.titles = self._book.sheet_names

    @contextmanager
    def _reading(self) -> Iterator[None]:
        import fastexcel

        try:
            yield
        except OSError as error:
            raise unreadable(self._path, error) from error
        except fastexcel.FastExcelError as error:
            raise InputError(
                f"{self._path} is not a whole {self._path.suffix} workbook, or it has a password. "
                "Open it in a spreadsheet and save it as .xlsx."
            ) from error

    def is_visible(self, title: str) -> bool:
        with self._reading():
            return (
                self._book.load_sheet(title, header_row=None, n_rows=0, dtypes="string").visible == "visible"
            )

    def _cells_as(self, title: str, kind: DType) -> pl.DataFrame:
        """A cell that cannot be of this kind is null."""
        with self._reading():
            return pl.DataFrame(self._book.load_sheet(title, header_row=None, skip_rows=0, dtypes=kind))

    def read(self, title: str, source: str) -> Iterator[Sheet]:
        """A row's number is its line."""
        texts = self._cells_as(title, "string")
        if texts.is_empty():
            return
        numbers, durations = self._cells_as(title, "float"), self._cells_as(title, "duration")
        columns = [_shown(*own) for own in zip(texts, numbers, durations, strict=True)]
        table = pl.DataFrame({str(at): column for at, column in enumerate(columns)}).with_row_index("line", 1)
        sheet = Sheet.of(source, table, [pl.col(str(at)) for at in range(texts.width)], pl.lit(texts.width))
        # The reader does not tell the text `1.234` from the number, which is by far the likelier.
        exact = frozenset(cell for own in columns for cell in own.filter(own.str.contains(TWO_WAY)).unique())
        yield replace(sheet, exact=exact)


def _shown(texts: pl.Series, numbers: pl.Series, durations: pl.Series) -> pl.Series:
    """As text, the reader rounds a number to nine places, and leaves out OpenDocument's times of day."""
    text, number, seconds = pl.col("text"), pl.col("number"), pl.col("duration").dt.total_seconds()
    is_rounded = (text.cast(pl.Float64, strict=False) - number).abs() > 1e-14 * number.abs()
    parts = (seconds // 3600, seconds // 60 % 60, seconds % 60)
    clock = pl.concat_str([part.cast(pl.String).str.zfill(2) for part in parts], separator=":")
    moment = text.str.replace(_DAY_ZERO, "$1").str.replace(r"^(\d{4}-\d\d-\d\d)[ T]00:00:00$", "$1")
    shown = pl.when(is_rounded).then(number.round_sig_figs(15).cast(pl.String)).otherwise(moment)
    cells = pl.DataFrame({"text": texts, "number": numbers, "duration": durations})
    return cells.select(pl.coalesce(shown, clock)).to_series()

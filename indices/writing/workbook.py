"""Writes columns as an Excel workbook of one sheet."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import IO, Any

import polars as pl

from indices.errors import InputError
from indices.reading.problems import shown
from indices.writing.columns import OutputColumn

_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS, _TITLE_LENGTH = 1_048_575, 16_384, 32_767, 31
_DIGITS = 15
_FIRST_DAY, _LAST_DAY = date(1900, 3, 1), date(9999, 12, 31)
"""Spreadsheets disagree on earlier dates, or have none."""
_NOT_IN_TITLE = re.compile(r"[\\/*?:\[\]'\x00-\x1f\ufffe\uffff]")
_REMEDY = "Write .csv or .parquet instead."


def check_size(path: Path, rows: int, columns: int) -> None:
    for count, most, things in ((rows, _MOST_ROWS, "rows"), (columns, _MOST_COLUMNS, "columns")):
        if count > most:
            raise InputError(f"{path} would have {count:,} {things}, and a sheet holds {most:,}. {_REMEDY}")


def write_workbook(path: Path, columns: Sequence[OutputColumn], title: str, file: IO[bytes]) -> None:
    from openpyxl import Workbook

    check_size(path, len(columns[0].texts), len(columns))
    for column in columns:
        if len(column.heading) > _MOST_CHARACTERS or (column.texts.str.len_chars() > _MOST_CHARACTERS).any():
            raise InputError(
                f"The column {shown(column.heading)} has a cell of more than the {_MOST_CHARACTERS:,} "
                f"characters that a sheet holds. {_REMEDY}"
            )
    book = Workbook(write_only=True)
    page = book.create_sheet(_NOT_IN_TITLE.sub(" ", title)[:_TITLE_LENGTH].strip() or None)
    page.freeze_panes = "A2"
    page.append([_text_cell(page, column.heading) for column in columns])
    for row in zip(*(_cells(page, column) for column in columns), strict=True):
        page.append(row)
    # A zip file is written out of order, which a gzipped one does not allow.
    book.save(content := io.BytesIO())
    file.write(content.getbuffer())


def _cells(page: Any, column: OutputColumn) -> Iterator[Any]:
    from openpyxl.cell import WriteOnlyCell

    values = _held_exactly(column)
    for text, value in zip(column.texts, values, strict=True):
        if value is None:
            yield None if text is None else _text_cell(page, text)
        elif number_format := _number_format(value, text, column.unit):
            cell = WriteOnlyCell(page, value / 100 if column.unit == "%" else value)
            cell.number_format = number_format
            yield cell
        else:
            yield value


def _held_exactly(column: OutputColumn) -> pl.Series:
    """The values, without those that a spreadsheet would change."""
    if (values := column.values) is None:
        return column.texts.clear(len(column.texts))
    if values.dtype.is_temporal():
        fits = values.cast(pl.Date).is_between(_FIRST_DAY, _LAST_DAY)
    elif values.dtype.is_float():
        fits = values.is_finite()
    else:
        fits = (
            values.cast(pl.String).str.replace_all(r"\D", "").str.strip_chars("0").str.len_bytes() <= _DIGITS
        )
    return pl.select(pl.when(fits).then(values)).to_series()


def _number_format(value: object, text: str, unit: str | None) -> str | None:
    if isinstance(value, datetime):
        return "yyyy-mm-dd hh:mm" + ":ss" * (text.count(":") != 1)
    if unit == "%":
        return "0.0#####%"
    return 'General" {}"'.format(unit.replace('"', "")) if unit else None


def _text_cell(page: Any, text: str) -> Any:
    """openpyxl would store `=1+1` as a formula, and `#N/A` as an error."""
    from openpyxl.cell import WriteOnlyCell

    if not text.startswith(("=", "#", "+", "-", "@")):
        return text
    cell = WriteOnlyCell(page, text)
    cell.data_type, cell.quotePrefix = "s", True
    return cell

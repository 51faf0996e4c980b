"""The sheets of an Excel workbook, with each cell as its format shows it."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, time
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

from indices.errors import InputError
from indices.reading.lines import unreadable
from indices.reading.numbers import TWO_WAY
from indices.reading.sheets import Sheet

_ROWS_AT_ONCE = 100_000
_LITERALS = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')
"""What a number format prints as it is, and its colours and locales."""


class Workbook:
    """Loaded whole, since only then does openpyxl know the merged cells."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._written = self._load(values=False)
        cells = (cell for page in self._written.worksheets for cell in _stored(page))
        has_formulas = any(cell.data_type == "f" for cell in cells)
        self._values = self._load(values=True) if has_formulas else self._written

    def _load(self, values: bool) -> Any:
        from openpyxl import load_workbook

        try:
            with self._path.open("rb") as file, warnings.catch_warnings():
                warnings.simplefilter("ignore")  # They are about styles and extensions, never values.
                return load_workbook(file, data_only=values, keep_links=False)
        except OSError as error:
            raise unreadable(self._path, error) from error
        # A damaged workbook raises the errors of zipfile, of the XML parser and of openpyxl's own checks.
        except Exception as error:
            raise InputError(
                f"{self._path} is not a whole .xlsx workbook, or it has a password: {error}."
            ) from error

    @property
    def titles(self) -> list[str]:
        return [page.title for page in self._written.worksheets]

    def is_visible(self, title: str) -> bool:
        return bool(self._written[title].sheet_state == "visible")

    def read(self, title: str, source: str) -> Iterator[Sheet]:
        """A row's number is its line."""
        page, written = self._values[title], self._written[title]
        cells: dict[int, dict[int, str]] = {}
        exact, errors, faults = set(), {}, {}
        for cell in _stored(written):
            value = page.cell(cell.row, cell.column)
            if value.data_type == "e":
                errors[cell.row] = f"the cell {cell.coordinate} holds the error {value.value}"
            elif value.value is None and value.data_type == "n":
                faults[cell.row] = f"the formula in {cell.coordinate} has no result; save it in a spreadsheet"
            cells.setdefault(cell.row, {})[cell.column] = text = _shown(value.value, value.number_format)
            if value.data_type == "n" and re.match(TWO_WAY, text):
                exact.add(text)
        merged = _fill_merged(page, cells)
        hidden = [line for line, row in page.row_dimensions.items() if row.hidden]
        width = max((column for row in cells.values() for column in row), default=0)
        rows = ((line, [cells[line].get(at + 1, "") for at in range(width)]) for line in sorted(cells))
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            sheet = replace(Sheet.of_rows(source, batch, width), exact=frozenset(exact))
            yield replace(sheet, merged=merged, hidden=hidden, errors=errors, faults=faults)


def _stored(page: Any) -> Iterator[Any]:
    """The cells with a value. `iter_rows` would make every cell up to the last one that has a style."""
    return (cell for cell in page._cells.values() if cell.value is not None)


def _fill_merged(page: Any, cells: dict[int, dict[int, str]]) -> dict[int, list[range]]:
    """A cell merged downwards holds for each of its rows. Those merged across columns are returned."""
    across: dict[int, list[range]] = {}
    for span in page.merged_cells.ranges:
        text = cells.get(span.min_row, {}).get(span.min_col)
        for line in range(span.min_row, span.max_row + 1) if text else ():
            if line in cells:
                cells[line][span.min_col] = text or ""
                if span.max_col > span.min_col:
                    across.setdefault(line, []).append(range(span.min_col - 1, span.max_col))
    return across


def _shown(value: object, number_format: str) -> str:
    pattern = _LITERALS.sub("", number_format).lower()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, date):
        if "y" in pattern and not set(pattern) & set("dh"):
            return value.isoformat()[: 7 if "m" in pattern else 4]
        if isinstance(value, datetime) and value.time() != time():
            return value.isoformat(timespec="seconds" if "s" in pattern or value.second else "minutes")
        return value.isoformat() if "h" in pattern else value.isoformat()[:10]
    if isinstance(value, int | float):
        # A spreadsheet keeps 15 digits. The rest is what binary fractions leave.
        number = Decimal(f"{value:.15g}" if isinstance(value, float) else value)
        if "%" in pattern:
            return f"{(100 * number).normalize():f}%"
        return f"{number.normalize():f}".zfill(len(pattern) if set(pattern) == {"0"} else 0)
    return "" if value is None else str(value)

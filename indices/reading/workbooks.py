"""The sheets of an Excel workbook, with each cell as its format shows it."""

from __future__ import annotations

import io
import re
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from indices.errors import InputError
from indices.reading.formats import cell_text
from indices.reading.limits import CELL_SIZE, MERGED_AREA, check_archive
from indices.reading.lines import unreadable
from indices.reading.sheets import Sheet

_ROWS_AT_ONCE = 100_000
_WIDEST_GAP = 20
"""Of empty columns. A stray cell in the sheet's last column must not make every row that wide."""
_TWO_WAY = re.compile(r"\D*[1-9]\d{0,2}\.\d{3}(?!\d)")


@dataclass
class _Page:
    cells: dict[int, dict[int, str]] = field(default_factory=dict)
    """By line and column, both from 1."""
    exact: set[str] = field(default_factory=set)
    errors: dict[int, str] = field(default_factory=dict)
    faults: dict[int, str] = field(default_factory=dict)
    hidden: list[int] = field(default_factory=list)
    merged: Sequence[Any] = ()


class Workbook:
    """Uses openpyxl's sheet parser directly.

    Its streaming mode hides the merged cells and hidden rows. Its other mode makes an object for each cell
    that is merged, and gives formulas or their results but not both.
    """

    def __init__(self, path: Path) -> None:
        from openpyxl import load_workbook

        self._path = path
        with self._reading():
            check_archive(path)
            content = io.BytesIO(path.read_bytes())
            self._book: Any = load_workbook(content, read_only=True, data_only=True, keep_links=False)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # They are about styles and extensions, never values.
                yield
        except OSError as error:
            raise unreadable(self._path, error) from error
        except InputError:
            raise
        # A damaged workbook raises the errors of zipfile, of the XML parser and of openpyxl's own checks.
        except Exception as error:
            raise InputError(
                f"{self._path} is not a whole .xlsx workbook, or it has a password: {error}."
            ) from error

    @property
    def titles(self) -> list[str]:
        return [page.title for page in self._book.worksheets]

    def is_visible(self, title: str) -> bool:
        return bool(self._book[title].sheet_state == "visible")

    def read(self, title: str, source: str) -> Iterator[Sheet]:
        """A row's number is its line."""
        with self._reading():
            page = _parse(self._book, self._book[title], source)
        used = {0}.union(*page.cells.values())
        columns = sorted({column - back for column in used for back in range(min(column, _WIDEST_GAP))})
        merged, exact = _fill_merged(page, columns, source), frozenset(page.exact)
        rows = ((line, [own.get(at, "") for at in columns]) for line, own in sorted(page.cells.items()))
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            sheet = replace(Sheet.of_rows(source, batch, len(columns)), exact=exact, merged=merged)
            yield replace(sheet, hidden=page.hidden, errors=page.errors, faults=page.faults)


def _parse(book: Any, sheet: Any, source: str) -> _Page:
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

    page, longest = _Page(), CELL_SIZE.value()

    @cache
    def number_format(style: int) -> str:
        return str(ReadOnlyCell(sheet, 1, 1, None, style_id=style).number_format)

    def place(cell: Any) -> str:
        return f"{get_column_letter(cell['column'])}{cell['row']}"

    class Parser(WorkSheetParser):
        def parse_cell(self, element: Any) -> Any:
            cell: Any = super().parse_cell(element)
            line, kind = cell["row"], cell["data_type"]
            if cell["value"] is None:
                if kind != "n" or element.find(FORMULA_TAG) is None:
                    return None
                page.faults[line] = f"the formula in {place(cell)} has no result; save it in a spreadsheet"
            text = cell_text(cell["value"], number_format(cell["style_id"] or 0))
            page.cells.setdefault(line, {})[cell["column"]] = text
            if len(text) > longest:
                raise CELL_SIZE.error(f"{source}: the cell {place(cell)} has")
            if kind == "e":
                page.errors[line] = f"the cell {place(cell)} holds the error {text}"
            elif kind == "n" and _TWO_WAY.match(text):
                page.exact.add(text)
            return None

    with sheet._get_source() as xml:
        formats = (book._date_formats, book._timedelta_formats)
        parser: Any = Parser(xml, sheet._shared_strings, True, book.epoch, *formats)
        for line, _ in parser.parse():
            if parser.row_dimensions.pop(str(line), {}).get("hidden") in ("1", "true"):
                page.hidden.append(line)
    page.merged = parser.merged_cells.mergeCell if parser.merged_cells else ()
    return page


def _fill_merged(page: _Page, columns: Sequence[int], source: str) -> dict[int, list[range]]:
    """A cell merged downwards holds for each of its rows. Those merged across columns are returned."""
    if sum(span.size["rows"] * span.size["columns"] for span in page.merged) > MERGED_AREA.value():
        raise MERGED_AREA.error(f"{source} merges")
    across: dict[int, list[range]] = {}
    lines = sorted(page.cells)
    for span in page.merged:
        if not (text := page.cells.get(span.min_row, {}).get(span.min_col)):
            continue
        positions = range(bisect_left(columns, span.min_col), bisect_right(columns, span.max_col))
        for line in lines[bisect_left(lines, span.min_row) : bisect_right(lines, span.max_row)]:
            page.cells[line][span.min_col] = text
            if span.max_col > span.min_col:
                across.setdefault(line, []).append(positions)
    return across

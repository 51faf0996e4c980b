"""An Excel workbook."""

from __future__ import annotations

import io
from functools import cache
from typing import Any

from indices.reading.books.formats import cell_text
from indices.reading.books.pages import Book, Page


class XlsxBook(Book):
    """Uses openpyxl's sheet parser directly.

    Its streaming mode hides the merged cells and hidden rows. Its other mode makes an object for each cell
    that is merged, and gives formulas or their results but not both.
    """

    def _open(self, content: bytes) -> dict[str, bool]:
        from openpyxl import load_workbook

        self._book: Any = load_workbook(io.BytesIO(content), read_only=True, keep_links=False)
        return {sheet.title: sheet.sheet_state == "visible" for sheet in self._book.worksheets}

    def _page(self, title: str, source: str) -> Page:
        from openpyxl.cell.read_only import ReadOnlyCell
        from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

        book, sheet, page = self._book, self._book[title], Page(source)

        @cache
        def number_format(style: int) -> str:
            return str(ReadOnlyCell(sheet, 1, 1, None, style_id=style).number_format)

        class Parser(WorkSheetParser):
            def parse_cell(self, element: Any) -> Any:
                cell: Any = super().parse_cell(element)
                line, column, value, kind = cell["row"], cell["column"], cell["value"], cell["data_type"]
                if value is None:
                    if kind == "n" and element.find(FORMULA_TAG) is not None:
                        page.put_bare_formula(line, column)
                elif kind == "e":
                    page.put_error(line, column, value)
                else:
                    page.put(
                        line, column, cell_text(value, number_format(cell["style_id"] or 0)), kind == "n"
                    )

        with sheet._get_source() as xml:
            formats = (book._date_formats, book._timedelta_formats)
            parser: Any = Parser(xml, sheet._shared_strings, True, book.epoch, *formats)
            for line, _ in parser.parse():
                if parser.row_dimensions.pop(str(line), {}).get("hidden") in ("1", "true"):
                    page.hidden.append(line)
        for span in parser.merged_cells.mergeCell if parser.merged_cells else ():
            page.merge(range(span.min_row, span.max_row + 1), range(span.min_col, span.max_col + 1))
        return page

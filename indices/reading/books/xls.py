"""A workbook of Excel 97 to 2003."""

from __future__ import annotations

import io
from typing import Any

from indices.reading.books.formats import cell_text
from indices.reading.books.pages import Book, Page


class XlsBook(Book):
    def _open(self, content: bytes) -> dict[str, bool]:
        import xlrd

        self._book: Any = xlrd.open_workbook(
            file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
        return {sheet.name: not sheet.visibility for sheet in self._book.sheets()}

    def _page(self, title: str, source: str) -> Page:
        import xlrd

        sheet, page = self._book.sheet_by_name(title), Page(source)
        for line, cells in enumerate(sheet.get_rows(), 1):
            for column, cell in enumerate(cells, 1):
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    page.put_error(line, column, xlrd.error_text_from_code[cell.value])
                elif cell.value != "":
                    page.put(line, column, self._text(cell), cell.ctype == xlrd.XL_CELL_NUMBER)
        page.hidden += sorted(row + 1 for row, info in sheet.rowinfo_map.items() if info.hidden)
        for top, bottom, left, right in sheet.merged_cells:
            page.merge(range(top + 1, bottom + 1), range(left + 1, right + 1))
        return page

    def _text(self, cell: Any) -> str:
        import xlrd
        from openpyxl.styles.numbers import is_timedelta_format
        from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

        book, value = self._book, cell.value
        if cell.ctype == xlrd.XL_CELL_TEXT:
            return str(value)
        found = book.format_map.get(book.xf_list[cell.xf_index].format_key)
        number_format = (found and found.format_str) or "General"
        if cell.ctype == xlrd.XL_CELL_DATE:
            epoch = MAC_EPOCH if book.datemode else WINDOWS_EPOCH
            try:
                value = from_excel(value, epoch, is_timedelta_format(number_format))
            except (OverflowError, ValueError):
                return "#VALUE!"
        return cell_text(bool(value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else value, number_format)

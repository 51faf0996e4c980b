"""An OpenDocument spreadsheet. The libraries for it drop currencies and merges, or expand every empty row."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from xml.etree.ElementTree import Element, iterparse

from indices.reading.books.formats import cell_text, number_text
from indices.reading.books.pages import Book, Page
from indices.reading.units import known_unit

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_CELLS = (f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell")
_HIDES = f"{_STYLE}table-properties[@{_TABLE}display='false']"
_NUMBERS = ("float", "percentage", "currency")
_LENGTH = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")


class OdsBook(Book):
    def _open(self, content: bytes) -> dict[str, bool]:
        """Reads every sheet, since they are all in one XML file."""
        self._pages: dict[str, Page] = {}
        hiding, visible, page, line = set(), {}, Page(str(self._path)), 1
        with zipfile.ZipFile(io.BytesIO(content)) as archive, archive.open("content.xml") as xml:
            for event, element in iterparse(xml, ("start", "end")):
                if event == "start":
                    if element.tag == f"{_TABLE}table":
                        title, line = element.get(f"{_TABLE}name", ""), 1
                        page = self._pages[title] = Page(f"{self._path.name}[{title}]")
                        visible[title] = element.get(f"{_TABLE}style-name") not in hiding
                elif element.tag == f"{_TABLE}table-row":
                    lines = range(line, line := line + _count(element, "rows-repeated"))
                    _put_row(page, element, lines)
                    element.clear()
                elif element.tag == f"{_STYLE}style" and element.find(_HIDES) is not None:
                    hiding.add(element.get(f"{_STYLE}name"))
        return visible

    def _page(self, title: str, source: str) -> Page:
        page = self._pages[title]
        page.source = source
        return page


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _put_row(page: Page, row: Element, lines: range) -> None:
    column, is_filled = 1, False
    for cell in row:
        columns = range(column, column := column + _count(cell, "columns-repeated") * (cell.tag in _CELLS))
        if cell.tag != _CELLS[0] or not (text := _text(cell)):
            continue
        is_filled, is_number = True, cell.get(f"{_OFFICE}value-type") in _NUMBERS
        is_error = bool(cell.get(f"{_TABLE}formula") and re.fullmatch(r"#[A-Z/0]+[!?]|Err:\d+", text))
        page.claim(len(lines) * len(columns) - 1)
        for line in lines:
            for at in columns:
                if is_error:
                    page.put_error(line, at, text)
                else:
                    page.put(line, at, text, is_number)
        height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
        if height * width > 1:
            page.merge(range(lines.start, lines.start + height), range(columns.start, columns.start + width))
    if is_filled and row.get(f"{_TABLE}visibility") in ("collapse", "filter"):
        page.hidden += lines


def _words(element: Element) -> Iterator[str]:
    yield {f"{_TEXT}s": " ", f"{_TEXT}tab": " ", f"{_TEXT}line-break": "\n"}.get(element.tag, "")
    yield element.text or ""
    for child in element:
        yield from _words(child)
        yield child.tail or ""


def _text(cell: Element) -> str:
    """The stored value, with what the text that is shown says about its unit or precision."""
    kind = cell.get(f"{_OFFICE}value-type")
    shown = "\n".join("".join(_words(part)) for part in cell.findall(f"{_TEXT}p"))
    if kind in _NUMBERS and (value := cell.get(f"{_OFFICE}value")):
        if re.fullmatch(r"0\d+", shown) and int(shown) == float(value):
            return shown
        unit = cell.get(f"{_OFFICE}currency") or known_unit(re.sub(r"^[-\d.,\s]+|[-\d.,\s]+$", "", shown))
        return number_text(float(value), "%" * (kind == "percentage"), unit)
    if kind == "date":
        moment = datetime.fromisoformat(cell.get(f"{_OFFICE}date-value", ""))
        is_month = moment.day == 1 and re.fullmatch(r"[^\W\d]+\W+\d\d+|\d\d?\W\d{4}|\d{4}\W\d\d", shown)
        return cell_text(moment, "yyyy-mm" if is_month and not shown.endswith(" 01") else "")
    if kind == "time" and (found := _LENGTH.fullmatch(cell.get(f"{_OFFICE}time-value", ""))):
        days, hours, minutes, seconds = (float(part or 0) for part in found.groups()[1:])
        length = timedelta(days, seconds, minutes=minutes, hours=hours)
        # The format has one type for a time of day and a length of time.
        if found[1] or length.days:
            return cell_text(-length if found[1] else length, "")
        return (datetime.min + length).time().isoformat()
    return cell.get(f"{_OFFICE}boolean-value") or shown or cell.get(f"{_OFFICE}string-value", "")

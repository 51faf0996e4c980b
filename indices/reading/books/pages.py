"""What the readers of all workbook formats share."""

from __future__ import annotations

import warnings
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path

from indices.errors import InputError
from indices.reading.limits import CELL_SIZE, MERGED_AREA, check_archive
from indices.reading.lines import unreadable
from indices.reading.sheets import Sheet

_ROWS_AT_ONCE = 100_000
_WIDEST_GAP = 20
"""Of empty columns. A stray cell in the sheet's last column must not make every row that wide."""


def _place(line: int, column: int) -> str:
    from openpyxl.utils import get_column_letter

    return f"{get_column_letter(column)}{line}"


class Page:
    """A sheet's cells while they are read. Lines and columns count from 1."""

    def __init__(self, source: str) -> None:
        self.hidden: list[int] = []
        self.source, self._longest, self._area_left = source, CELL_SIZE.value(), MERGED_AREA.value()
        self._cells: dict[int, dict[int, str]] = {}
        self._exact: set[str] = set()
        self._errors: dict[int, str] = {}
        self._faults: dict[int, str] = {}
        self._merged: list[tuple[range, range]] = []

    def put(self, line: int, column: int, text: str, is_number: bool = False) -> None:
        if len(text) > self._longest:
            raise CELL_SIZE.error(f"{self.source}: the cell {_place(line, column)} has")
        self._cells.setdefault(line, {})[column] = text
        if is_number and "." in text:
            self._exact.add(text)

    def put_error(self, line: int, column: int, error: str) -> None:
        self.put(line, column, error)
        self._errors[line] = f"the cell {_place(line, column)} holds the error {error}"

    def put_bare_formula(self, line: int, column: int) -> None:
        self.put(line, column, "")
        self._faults[line] = f"the formula in {_place(line, column)} has no result; save it in a spreadsheet"

    def claim(self, area: int) -> None:
        """Counts the cells that one stored cell stands for."""
        self._area_left -= area
        if self._area_left < 0:
            raise MERGED_AREA.error(f"{self.source} merges or repeats")

    def merge(self, lines: range, columns: range) -> None:
        self.claim(len(lines) * len(columns))
        self._merged.append((lines, columns))

    def sheets(self) -> Iterator[Sheet]:
        used = {0}.union(*self._cells.values())
        columns = sorted({column - back for column in used for back in range(min(column, _WIDEST_GAP))})
        merged, exact = self._fill_merged(columns), frozenset(self._exact)
        hidden = [line for line in self.hidden if line in self._cells]
        rows = ((line, [own.get(at, "") for at in columns]) for line, own in sorted(self._cells.items()))
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            sheet = replace(Sheet.of_rows(self.source, batch, len(columns)), exact=exact, merged=merged)
            yield replace(sheet, hidden=hidden, errors=self._errors, faults=self._faults)

    def _fill_merged(self, used: Sequence[int]) -> dict[int, list[range]]:
        """A cell merged downwards holds for each of its rows. Those merged across columns are returned."""
        across: dict[int, list[range]] = {}
        for lines, columns in self._merged:
            if not (text := self._cells.get(lines.start, {}).get(columns.start)):
                continue
            positions = range(bisect_left(used, columns.start), bisect_left(used, columns.stop))
            for line in filter(self._cells.__contains__, lines):
                self._cells[line][columns.start] = text
                if len(columns) > 1:
                    across.setdefault(line, []).append(positions)
        return across


class Book(ABC):
    def __init__(self, path: Path) -> None:
        self._path = path
        with self._reading():
            check_archive(path)
            self.is_visible = self._open(path.read_bytes())
            """By the title of each sheet, in order."""

    @abstractmethod
    def _open(self, content: bytes) -> dict[str, bool]: ...

    @abstractmethod
    def _page(self, title: str, source: str) -> Page: ...

    def read(self, title: str, source: str) -> Iterator[Sheet]:
        """A row's number is its line."""
        with self._reading():
            return self._page(title, source).sheets()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings(action="ignore"):  # They are about styles, never values.
                yield
        except OSError as error:
            raise unreadable(self._path, error) from error
        except (InputError, ImportError):
            raise
        # A damaged workbook raises the errors of zipfile, of the XML parser and of its reader's own checks.
        except Exception as error:
            raise InputError(
                f"{self._path} is not a whole {self._path.suffix} workbook, or it has a password: {error}."
            ) from error

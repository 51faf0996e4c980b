"""A rough look at cells, which is enough to tell headings from data. Typing them comes later."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from indices.reading.sheets import Sheet
from indices.reading.times import is_date, is_short_date

ROWS_SAMPLED = 100
_PLACEHOLDER = re.compile(
    r"[\W_]*|#.*[!?]|#?n[/.]?a\.?|na[nt]|null|none|nil|\\n|unknown|tb[acd]|present|ongoing", re.IGNORECASE
)
_AMOUNT = re.compile(r"(?:[A-Z]{1,3}(?=\W))?\W{0,3}\d[\d\W_]*(?:[eT][\d\W]+)?(?:[^\W\d]{1,4}\W*)?")
_PERIOD = re.compile(
    r"(?:FY ?|[QH][1-4] )?(?:1[5-9]|20)\d\d(?:[-–/](?:\d\d){1,2}|[- ]?[QHM]\d\d?)?(?:\s*\[.*\]|\W*)"
)


def is_blank(cell: str) -> bool:
    """Whether the cell is empty, or only says that there is no value."""
    return bool(_PLACEHOLDER.fullmatch(cell))


@lru_cache(maxsize=4096)
def is_period(cell: str) -> bool:
    """A year, a season or a date, which may be a heading as well as data."""
    if _PERIOD.fullmatch(cell):
        return True
    return len(cell) < 40 and bool(re.search(r"\d\d", cell)) and (is_date(cell) or is_short_date(cell))


def is_value(cell: str) -> bool:
    """A number, an amount or a time."""
    return bool(_AMOUNT.fullmatch(cell[:60])) or is_period(cell)


def is_band(cell: str) -> bool:
    """A range such as `5-9` or `85+`, which heads a column of statistics."""
    return bool(re.fullmatch(r"\d+ ?(?:[-–] ?\d+|\+)|[<>≤≥] ?\d+", cell))


def is_word(cell: str) -> bool:
    return not is_blank(cell) and not is_value(cell)


def holds_values(cells: Iterable[str]) -> bool:
    """Whether a column is one of numbers or times."""
    filled = [cell for cell in cells if not is_blank(cell)][:20]
    return 3 * sum(map(is_value, filled)) > 2 * len(filled)


def counts_up(cells: Sequence[str]) -> bool:
    """Whether these are consecutive whole numbers, as those of rows, rounds or weeks."""
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
    return len(numbers) == len(cells) and all(second == first + 1 for first, second in pairwise(numbers))


@dataclass(frozen=True)
class Row:
    line: int
    width: int
    """How many cells were written."""
    cells: Sequence[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def next_line(self) -> int:
        """Where the next row starts if no blank line follows."""
        return self.line + 1 + sum(cell.count("\n") for cell in self.cells)

    @property
    def may_be_headings(self) -> bool:
        """Whether it has no numbers, other than periods or a count such as 1, 2, 3 or 0-4, 5-9."""
        numbers = [cell for cell in self.cells if is_value(cell) and not is_period(cell)]
        starts = [int(re.findall(r"\d+", cell)[0]) for cell in numbers if is_band(cell)]
        are_bands = len(starts) + 1 >= len(numbers) and len(starts) > 1 and starts == sorted({*starts})
        return not numbers or (len(numbers) > 2 and (counts_up(numbers) or are_bands))


def first_rows(sheet: Sheet) -> list[Row]:
    return [Row(line, width, cells) for line, width, *cells in sheet.rows.head(ROWS_SAMPLED).iter_rows()]


def column(rows: Iterable[Row], position: int) -> list[str]:
    """Its cells that are not empty."""
    return [row.cells[position] for row in rows if row.cells[position]]


def value_columns(rows: Sequence[Row]) -> list[int]:
    return [at for at in range(len(rows[0].cells) if rows else 0) if holds_values(column(rows, at))]

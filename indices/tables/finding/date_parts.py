"""A date that is spread over the columns `year`, `month` and `day`, put together as one more column."""

from __future__ import annotations

import re
from dataclasses import replace

import polars as pl

from indices.tables.content import RawTable
from indices.tables.finding.headings import free_name
from indices.tables.finding.kinds import ROWS_SAMPLED, is_blank, is_period
from indices.tables.finding.notes import listed
from indices.text import relation_words
from indices.time.value import MONTH_NAMES

_YEAR = re.compile(r"(.*?)(?:year|yr)(.*)")
_NOT_THE_CALENDAR = re.compile(r"fiscal|financial|\bfy\b|tax|school|academic|birth|model")
_NEAR = 3
"""The most columns between the year and another part."""
_MONTHS = {
    spelling: number
    for number, name in enumerate(map(str.lower, MONTH_NAMES), 1)
    for spelling in (name, name[:3], name[:4], str(number), f"{number:02d}", f"m{number:02d}")
}
_QUARTERS = {spelling: number for number in range(1, 5) for spelling in (str(number), f"q{number}")}
_DAYS = {spelling: number for number in range(1, 32) for spelling in (str(number), f"{number:02d}")}
_YEARS = {str(number): number for number in range(1000, 2200)}


def with_joined_date(table: RawTable) -> RawTable:
    """Dated by its year alone, a monthly figure would have twelve latest values."""
    words = [relation_words(heading) for heading in table.headings]
    for at, found in enumerate(map(_YEAR.fullmatch, words)):
        if found and not _NOT_THE_CALENDAR.search(found[0]) and (joined := _joined(table, words, at, found)):
            return joined
    return table


def _joined(table: RawTable, words: list[str], at: int, year: re.Match[str]) -> RawTable | None:
    """The parts' headings differ only in their one word, as `order year` and `order month` do."""
    before, after = map(re.escape, year.groups())
    used: list[int] = []

    def part(names: str, numbers: dict[str, int]) -> pl.Series | None:
        for near in range(max(at - _NEAR, 0), min(at + _NEAR + 1, len(words))):
            if re.fullmatch(f"{before}(?:{names}){after}", words[near]):
                values = _numbers(table.cells[str(near)], numbers)
                used.extend([near] * (values is not None))
                return values
        return None

    months = part("month|mo|mon", _MONTHS)
    quarters = part("quarter", _QUARTERS) if months is None else None
    if not used or (years := part("year|yr", _YEARS)) is None or _has_dates(table):
        return None
    days = part("day|day ?of ?month", _DAYS) if months is not None else None
    text = pl.lit(years).cast(pl.String)
    if months is None:
        name, spellings = "year-quarter", [pl.format("{}-Q{}", text, pl.lit(quarters))]
    else:
        name, spellings = "year-month", [pl.format("{}-{}", text, _padded(months))]
    if days is not None:
        name, spellings = "date", [pl.format("{}-{}", spellings[0], _padded(days)), *spellings]
    name = free_name(
        f"{year[1]}{name}{year[2]}".replace("date date", "date"), {*map(str.lower, table.headings)}
    )
    columns = table.cells.drop("line").get_columns()
    columns.insert(min(used), pl.select(pl.coalesce(*spellings, text, pl.lit(""))).to_series())
    headings = list(table.headings)
    note = f"Joined {listed([headings[own] for own in sorted(used)])} as the new column {name}."
    headings.insert(min(used), name)
    cells = pl.DataFrame({"line": table.cells["line"]} | {str(n): own for n, own in enumerate(columns)})
    return replace(table, headings=tuple(headings), cells=cells, notes=(*table.notes, note))


def _padded(numbers: pl.Series) -> pl.Expr:
    return pl.lit(numbers).cast(pl.String).str.zfill(2)


def _numbers(cells: pl.Series, numbers: dict[str, int]) -> pl.Series | None:
    """None unless each cell is one of the spellings, or says that the part is not known."""
    keys = {cell: cell.lower().removesuffix(".0").removesuffix(".") for cell in cells.unique().head(2000)}
    known = {cell: numbers[key] for cell, key in keys.items() if key in numbers}
    if not known or any(not is_blank(cell) for cell in keys.keys() - known.keys()):
        return None
    return cells.replace_strict(known, default=None, return_dtype=pl.Int32)


def _has_dates(table: RawTable) -> bool:
    """Whether a column has whole dates already. The parts were then most likely cut from those."""
    for column in table.cells.drop("line").head(ROWS_SAMPLED):
        cells = [cell for cell in column if not is_blank(cell)][:5]
        if cells and all(is_period(cell) and not re.fullmatch(r"\d{1,4}(\.\d+)?", cell) for cell in cells):
            return True
    return False

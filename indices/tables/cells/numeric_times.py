"""Times that are written as plain numbers, and so are known only by their heading."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

import polars as pl

from indices.tables.cells.centuries import full_years
from indices.tables.cells.headings import Heading
from indices.time.value import DAY, Time

_SPREADSHEET_1970 = 25_569
_JULIAN_1970 = 2_440_587.5


@dataclass(frozen=True)
class Notation:
    name: str
    pattern: str
    headings: str
    """The words of which the heading needs one."""
    spell: Callable[[pl.Series, Heading], pl.Series]
    """Writes cells that have the pattern as ordinary dates."""

    def respelled(self, cells: pl.Series, heading: Heading) -> pl.Series:
        at = cells.str.contains(f"^(?:{self.pattern})$").arg_true()
        return cells.clone().scatter(at, self.spell(cells.gather(at), heading))


def _moments(seconds: pl.Series) -> pl.Series:
    return (seconds * 1000).cast(pl.Datetime("ms")).dt.strftime("%Y-%m-%dT%H:%M:%S")


def _from_unix(cells: pl.Series, _: Heading) -> pl.Series:
    return _moments(cells.str.extract(r"^(9\d{8}|1\d{9})").cast(pl.Int64)) + "Z"


def _from_serial(cells: pl.Series, _: Heading) -> pl.Series:
    return _moments(((cells.cast(pl.Float64) - _SPREADSHEET_1970) * DAY).round().cast(pl.Int64))


def _from_julian(cells: pl.Series, _: Heading) -> pl.Series:
    """One of the ways in which SQLite stores a date."""
    return _moments(((cells.cast(pl.Float64) - _JULIAN_1970) * DAY).round().cast(pl.Int64))


def _from_month(cells: pl.Series, _: Heading) -> pl.Series:
    return cells.str.head(4) + "-" + cells.str.tail(2)


def _from_short_year(cells: pl.Series, heading: Heading) -> pl.Series:
    short = cells.str.extract(r"(\d\d)").cast(pl.Int64)
    years = full_years(short.unique().to_list(), (), heading, Time.today().calendar[0])
    return short.replace(years).cast(pl.String) + cells.str.replace(r"^\D?\d\d", "")


def _from_fiscal_year(cells: pl.Series, heading: Heading) -> pl.Series:
    digits = cells.str.extract(r"(\d+)")
    return digits.zip_with(digits.str.len_bytes() == 4, _from_short_year(digits.str.tail(2), heading))


_FISCAL_YEAR = r"FY ?(?:19|20|['’])?[0-9]{2}"
_MOMENT = r"timestamp|ts|epoch|unix\w*|\w*date|datetime|created|updated|modified|at$|^time$"
_NOTATIONS = (
    Notation("Unix times", r"(?:9[0-9]{8}|1[0-9]{9})(?:[0-9]{3}|\.[0-9]+)?", _MOMENT, _from_unix),
    Notation("a spreadsheet's day numbers", r"[2-5][0-9]{4}(?:\.[0-9]+)?", "date$|^date$|dob", _from_serial),
    Notation("Julian days", r"24[0-9]{5}(?:\.[0-9]+)?", _MOMENT, _from_julian),
    Notation(
        "years and months",
        r"(?:19|20)[0-9]{2}\.?(?:0[1-9]|1[0-2])",
        "month|yearmonth|period|date|yyyymm|ym",
        _from_month,
    ),
    Notation("years and months", r"[0-9]{2}-[A-Z][a-z]{2}", "^month$|^period$", _from_short_year),
    Notation("years", r"\([12][0-9]{3}\)", "year$", lambda cells, _: cells.str.strip_chars("()")),
    Notation("calendar years", _FISCAL_YEAR, ".*", _from_fiscal_year),
    Notation("seasons", r"[0-9]{2}[-–/][0-9]{2}", "season|^year$|fy", _from_short_year),
    Notation("two-digit years", r"['’]?[0-9]{2}", "year$|yr$", _from_short_year),
)


def notation_of(sample: Collection[str], heading: Heading) -> Notation | None:
    """The one in which all of the sample's plain numbers are written."""
    numbers = [
        cell for cell in sample if re.fullmatch(r"(FY ?)?['’(]?\d+([.–/-]\d+|-[A-Z][a-z]{2}|\))?", cell)
    ]
    if not numbers or heading.is_amount or heading.has("per|to date"):
        return None
    for notation in _NOTATIONS:
        if heading.has(notation.headings) and all(re.fullmatch(notation.pattern, cell) for cell in numbers):
            return notation if notation.spell is not _from_short_year or _are_years(numbers) else None
    return None


def _are_years(cells: Collection[str]) -> bool:
    """`10` and `11` may be years at school, and `11-14` the pupils' ages."""
    pairs = [[int(part) for part in re.findall(r"\d\d", cell)] for cell in cells]
    if any(cell[-1].isalpha() for cell in cells):
        return len({cell[-3:] for cell in cells}) >= min(len(cells), 3)
    if len(pairs[0]) == 2:
        return all((first + 1) % 100 == second for first, second in pairs)
    late = [cell for cell in cells if cell[0] in "6789'’"]
    return len(late) == len(cells) or (bool(late) and any(cell[0] == "0" for cell in cells))

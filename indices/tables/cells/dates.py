"""The distinct dates of a column, and what they show about their own spelling."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, tzinfo
from itertools import pairwise

from indices.reading.problems import shown
from indices.tables.cells.centuries import full_years
from indices.tables.cells.headings import Heading
from indices.time.value import Time
from indices.time.written import day_and_month, read_time, split_short_year

_FEWEST_IN_A_SERIES = 4


class Dates:
    def __init__(self, cells: Sequence[str], heading: Heading) -> None:
        self._heading = heading
        self._short = {cell: parts for cell in cells if (parts := split_short_year(cell))}
        self._full = {cell: cell for cell in cells}
        """Each cell with its year in full."""
        self.notes: tuple[str, ...] = ()
        if self._short:
            found = (re.search(r"\b[12]\d{3}\b", cell) for cell in cells if cell not in self._short)
            known = [int(year[0]) for year in found if year]
            short = [year for _, year, _ in self._short.values()]
            years = full_years(short, known, heading, Time.today().calendar[0])
            self._full |= {
                cell: f"{start}{years[year]}{end}" for cell, (start, year, end) in self._short.items()
            }
            first, last = min(years.values()), max(years.values())
            span = f"{first} to {last}" if first < last else first
            self.notes = (f"{shown(heading.text)}: two-digit years were read as {span}.",)
        self._pairs = {cell: pair for cell, text in self._full.items() if (pair := day_and_month(text))}
        self.two_way = next((c for c, (a, b) in self._pairs.items() if a != b and max(a, b) <= 12), None)
        """A cell whose day and month could be swapped."""
        votes = [a > 12 for a, b in self._pairs.values() if (a > 12) != (b > 12) and max(a, b) <= 31]
        self.is_mixed = 10 * min(sum(votes), len(votes) - sum(votes)) > len(votes)
        """Whether both orders are in use, beyond a slip."""
        self.day_first = 2 * sum(votes) >= len(votes) if votes else None

    @property
    def has_order(self) -> bool:
        return bool(self._pairs)

    @property
    def year_may_lead(self) -> str | None:
        """A cell such as `21-03-05`, if the column is likelier to have the year first than last."""
        cells = [cell for cell in self._short if cell in self._pairs]
        parts = [(*self._pairs[cell], self._short[cell][1]) for cell in cells]
        is_padded = all(re.match(r"\d\d.\d\d.\d\d", cell) for cell in cells)
        if not cells or not is_padded or not all(1 <= b <= 12 and 1 <= c <= 31 for _, b, c in parts):
            return None
        firsts, lasts = [a for a, _, _ in parts], [c for _, _, c in parts]
        is_tighter = 3 * (max(firsts) - min(firsts)) < max(lasts) - min(lasts)
        return cells[0] if max(firsts) > 31 or is_tighter else None

    def regular_order(self) -> bool | None:
        """The one order under which the dates are evenly spaced, as the first days of the months are."""
        orders = [order for order in (True, False) if _is_regular(self.read(order, UTC).values())]
        return orders[0] if len(orders) == 1 else None

    def read(self, day_first: bool, zone: tzinfo) -> dict[str, Time]:
        times, today = {}, Time.today()
        for cell, text in self._full.items():
            with suppress(ValueError):
                times[cell] = time = read_time(text, day_first, zone)
                if cell in self._short and self._heading.is_birth and time.lo >= today.hi:
                    start, _, end = self._short[cell]
                    times[cell] = read_time(f"{start}{time.calendar[0] - 100}{end}", day_first, zone)
        return times


def _is_regular(times: Iterable[Time]) -> bool:
    days = sorted({time.calendar for time in times})
    if len(days) < _FEWEST_IN_A_SERIES:
        return False
    if len({day for _, _, day in days}) == 1:
        # Months may be missing. Hardly anything happens only in the first twelve days of each January.
        is_monthly = days[0][2] == 1 and days[0][0] < days[-1][0] and len({day[1] for day in days}) > 2
        return is_monthly or _is_even([12 * year + month for year, month, _ in days])
    return _is_even([Time.of(*day).lo for day in days])


def _is_even(numbers: Collection[int]) -> bool:
    return len({after - before for before, after in pairwise(numbers)}) == 1

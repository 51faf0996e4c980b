"""The century of a two-digit year."""

from __future__ import annotations

from collections.abc import Collection
from statistics import median_low

from indices.tables.cells.headings import Heading

_RUN = 10
"""Years no further apart than this belong together."""
_OLDEST = 115


def full_years(short: Collection[int], known: Collection[int], heading: Heading, now: int) -> dict[int, int]:
    """By two-digit year. `known` has the years that the column writes in full."""
    is_past = heading.is_birth or heading.has("died|death|founded|established|built|hired?|joined")
    ahead = 0 if is_past else 50 if heading.has(r"due|expir\w+|matur\w+|until|deadline|forecast") else _RUN
    last = min(now + ahead, median_low(known) + 50) if known else now + ahead
    years = sorted(last - (last - year) % 100 for year in set(short))
    # The hundred years up to `last` may cut a run of years in two, which then lie at both of its ends.
    breaks = [at for at in range(1, len(years)) if years[at] - years[at - 1] > _RUN]
    if breaks and years[0] + 100 - years[-1] <= _RUN:
        early, late = years[: breaks[0]], years[breaks[-1] :]
        if not is_past and len(late) >= len(early):
            years = years[breaks[0] :] + [year + 100 for year in early]
        elif late[0] - 100 >= now - _OLDEST:
            years = years[: breaks[-1]] + [year - 100 for year in late]
    # A year ahead is more likely of the last century, if the other years are nearer to that.
    if past := [year for year in years if year <= now]:
        years = [y - 100 if y > now and past[0] - (y - 100) < y - past[-1] else y for y in years]
    return {year % 100: year for year in years}

"""How the intervals of a table follow one another, and what an empty end means."""

from __future__ import annotations

from collections.abc import Sequence

import polars as pl

from indices.tables.encoding import CellState
from indices.tables.inference.draft import Draft, Profile, sample_of
from indices.tables.schema import OpenEnd
from indices.time.value import DAY

_MOST_COLUMNS = 20
_USUAL_SHARE = 0.3
_ENOUGH_TO_JUDGE = 10
"""Intervals with an end."""


def neighbours(start: Profile, end: Profile, within: Sequence[Profile]) -> pl.DataFrame:
    """Each `row` of the sample that has a next one in its group: whether the two are `apart`, and `meet`."""
    groups = [one.sample.name for one in within]
    starts, ends = sample_of(start.starts).alias("start"), sample_of(end.starts).alias("end")
    rows = pl.DataFrame([starts, ends, *(one.sample for one in within)]).with_row_index("row")
    # A row with an end and no start has held from the beginning.
    rows = rows.filter(pl.col("start").is_not_null() | pl.col("end").is_not_null()).drop_nulls(
        groups or "row"
    )
    rows = rows.sort(*groups, "start", pl.col("end").fill_null(2**62))
    has_next = (
        pl.all_horizontal(pl.col(name) == pl.col(name).shift(-1) for name in groups) if groups else True
    )
    gap = pl.col("start").shift(-1) - pl.col("end")
    step = 366 * DAY if end.encoding.storage == "year" else DAY
    return rows.select(
        "row",
        has_next=has_next & pl.col("row").shift(-1).is_not_null(),
        is_open=pl.col("end").is_null(),
        apart=(gap >= 0).fill_null(False),
        meet=gap.is_between(0, step).fill_null(False),
    ).filter("has_next")


def lines_of_succession(
    draft: Draft, start: Profile, end: Profile, least: float = _USUAL_SHARE
) -> tuple[tuple[str, ...], ...]:
    """The groupings in which intervals rarely overlap, and at `least` that share end as the next starts.

    A grouping that only repeats the handovers of another, as party does those of country, is left out.
    """
    columns = [one for one in draft.profiles if one.tells_apart and one.distinct_share < 1][:_MOST_COLUMNS]
    groupings: list[list[Profile]] = [[], *([one] for one in columns)]
    if len(draft.key) > 1 and draft.schema.key_repeats:
        groupings.append(draft.key)
    found = _handovers(start, end, groupings, least)
    if not found:
        pairs = [[one, other] for at, one in enumerate(columns[:6]) for other in columns[:at]]
        found = _handovers(start, end, [pair[::-1] for pair in pairs], max(least, 0.6))
    lines, explained = [], set[int]()
    for grouping, rows in sorted(found, key=lambda entry: -len(entry[1])):
        is_key = bool(grouping) and grouping == draft.key
        if len(rows - explained) > 0.1 * len(rows) or (is_key and () not in lines):
            lines.append(tuple(one.name for one in grouping))
            explained |= rows
    return tuple(lines)


def _handovers(
    start: Profile, end: Profile, groupings: list[list[Profile]], least: float
) -> list[tuple[list[Profile], set[int]]]:
    found = []
    for grouping in groupings:
        pairs = neighbours(start, end, grouping)
        meeting = pairs.filter("meet")["row"]
        # Among many handovers, overlaps are posts with several holders. With no overlap, one is enough.
        apart, most_overlaps = pairs["apart"].sum(), 0.5 if len(meeting) >= _ENOUGH_TO_JUDGE else 0.3
        needed = 1 if apart == pairs.height and least <= _USUAL_SHARE else max(least * pairs.height, 1)
        if len(meeting) >= needed and apart >= (1 - most_overlaps) * pairs.height:
            found.append((grouping, set(meeting)))
    return found


def infer_succession(draft: Draft) -> None:
    if not (draft.schema.start and draft.schema.end):
        return
    start, end = draft[draft.schema.start], draft[draft.schema.end]
    if not draft.is_stated("succession"):
        draft.infer(succession=lines_of_succession(draft, start, end))
    if not draft.is_stated("open_end"):
        draft.infer(open_end=_open_end(start, end))


def _open_end(start: Profile, end: Profile) -> OpenEnd:
    """Ongoing, unless the other rows show that such things do not last, or are marked when they go on."""
    if end.states is not None and (end.states == CellState.ONGOING.value).any():
        is_empty = end.values.is_null() & end.states.is_null()
        return "unknown" if is_empty.any() else "ongoing"
    rows = pl.DataFrame({"start": start.starts, "end": end.starts})
    length = pl.col("end") - pl.col("start")
    closed, longest, age = rows.select(
        closed=length.count(),
        longest=length.max(),
        age=pl.max("start") - pl.col("start").filter(pl.col("end").is_null()).median(),
    ).row(0)
    if not closed or age is None:
        return "ongoing"
    if longest == 0 and age > 30 * DAY:
        return "point"
    return "unknown" if closed >= _ENOUGH_TO_JUDGE and age > 20 * max(longest, DAY) else "ongoing"

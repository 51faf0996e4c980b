"""Giving an end to an ongoing fact that is named, and not read from a file."""

from __future__ import annotations

import numpy as np

from indices.errors import InputError
from indices.facts.timing import Timing
from indices.history.frames import held_facts
from indices.index import Index
from indices.options import BuildOptions
from indices.reading.times import read_dates
from indices.storage.segments import FACT_COLUMNS, SegmentContent
from indices.time.value import Time
from indices.updating.changes import Compare
from indices.updating.committing import Change
from indices.updating.comparing import Difference
from indices.updating.overrides import CLOSED, FACTS, fact_digests, overriding
from indices.updating.tables.closing import closed_rows

_LISTED = 10


def closing(subject: str, relation: str, object_: str | None, end: str) -> Compare:
    """Gives an end to the open facts of this triple. Without an object, the subject must have just one."""

    def compare(index: Index) -> Change:
        time = read_dates([end], "The end", BuildOptions(timezone=index.timezone))[end]
        if not isinstance(time, Time):
            raise InputError(f"The end {time}.")
        if (number := index.relations.find(relation)) is None:
            raise InputError(f"The index has no relation {relation!r:.60}.")
        facts, named = index.facts, " ".join(filter(None, (subject, relation, object_)))
        rows = facts.match(
            _term(index, subject), [number], None if object_ is None else _term(index, object_)
        )
        timing = facts.timing[rows]
        open_ = rows[np.isin(timing, (Timing.ONGOING, Timing.UNKNOWN_END, Timing.UNKNOWN_START_ONGOING))]
        startless = facts.timing[open_] == Timing.UNKNOWN_START_ONGOING
        is_due = startless | (facts.start[open_] < time.hi)
        done = rows[(facts.end[rows] == time.lo) & (facts.end_hi[rows] == time.hi) & ~np.isin(rows, open_)]
        if len(done):
            # A successor may have begun on that very day.
            is_due &= ~startless & (facts.start[open_] < time.lo)
        if not is_due.any() and not len(done):
            cause = f"began after {time}" if len(open_) else "is not among the ongoing facts"
            raise InputError(f"{named!r:.200} {cause}, so nothing was closed.")
        if len(others := np.unique(facts.object[open_ := open_[is_due]])) > 1:
            names = ", ".join(index.terms.name(term) for term in others[:_LISTED].tolist())
            raise InputError(f"{named!r:.200} is ongoing for several objects. Name one: {names}.")
        cells, stated = open_[facts.derived[open_]], open_[~facts.derived[open_]]
        closed = overriding(FACTS, CLOSED, fact_digests(held_facts(facts, stated)))
        ended = Difference(
            _ended(index, stated, time), stated, len(stated), [] if len(open_) else [0], closed
        )
        return Change("close", ended, closed_rows(index, cells, time) if len(cells) else ())

    return compare


def _term(index: Index, name: str) -> np.ndarray:
    found = index.terms.find(name)
    if not found:
        raise InputError(f"The index has nothing named {name!r:.60}.")
    if len(found) > 1:
        ids = ", ".join(map(index.terms.key, found[:_LISTED]))
        raise InputError(f"{name!r:.60} is the name of several things. Give one of their ids: {ids}.")
    return np.array(found)


def _ended(index: Index, rows: np.ndarray, end: Time) -> SegmentContent:
    """The facts as they are once they end. They are still cited by their rows."""
    facts = index.facts
    places = [facts.place(row) for row in rows.tolist()]
    sources, (positions, qualifiers) = (
        list(dict.fromkeys(name for name, _ in places)),
        facts.qualifier_table(),
    )
    columns = {name: getattr(facts, name)[rows] for name in ("id", "subject", "relation", "object")}
    startless = facts.timing[rows] == Timing.UNKNOWN_START_ONGOING
    for part, value in (("", end.lo), ("_hi", end.hi), ("_precision", int(end.precision))):
        columns[f"end{part}"] = np.full(len(rows), value)
        columns[f"start{part}"] = np.where(startless, value, getattr(facts, f"start{part}")[rows])
    is_instant = (columns["start"] == end.lo) & (columns["start_hi"] == end.hi)
    columns |= {
        "timing": np.select([startless, is_instant], [Timing.UNKNOWN_START, Timing.POINT], Timing.INTERVAL),
        "qualifiers": np.arange(len(rows)),
        "source": np.array([sources.index(name) for name, _ in places]),
        "line": np.array([line for _, line in places]),
    }
    typed = {name: columns[name].astype(kind) for name, kind in FACT_COLUMNS.items()}
    return SegmentContent(
        [], [], typed, sources, [qualifiers[at] for at in positions[rows]], len(index.terms)
    )

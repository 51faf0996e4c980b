"""Whether a fact with a start and an empty end still holds, or was an event at its start."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from indices.facts.repeats import first_occurrences
from indices.facts.timing import Timing
from indices.options import BuildOptions
from indices.reading.overrides import open_end_settings
from indices.reading.problems import shown
from indices.relations import RelationRecord
from indices.storage.arrays import Array, Arrays
from indices.text import relation_words
from indices.time.value import Precision

if TYPE_CHECKING:
    from indices.index import Index

_AUXILIARIES = {"is", "are", "was", "were", "has", "have", "had", "been", "got", "a", "the"}
_EVENT_WORDS = """
acquired award awarded beat born bought created defeated died discovered established founded graduated
invented joined launched lost met nominated prize published received released sold visited win winner wins won
"""
"""Three winners and three employees can have the very same dates, so only the name tells them apart."""
_LEAST_REPEATED = 1 / 3
NAMED_AS_EVENT = "its name is that of an event and none of its facts lasts"


def settle_empty_ends(
    facts: Arrays,
    is_empty: Array,
    relations: Sequence[RelationRecord],
    options: BuildOptions,
    known: Index | None,
) -> tuple[Array, list[RelationRecord]]:
    """The timing of every fact, and the relations, marked where they were found to be events.

    `is_empty` tells which facts have a start and an empty end. An `--open-end` setting goes first.
    """
    names = {relation.key: relation.name for relation in relations}
    chosen = open_end_settings(options, names, known.open_end if known else ())
    meant = np.array([chosen.get(relation.key, Timing.ONGOING) for relation in relations], np.uint8)
    relations = list(relations)
    undecided = [
        at for at in np.unique(facts["relation"][is_empty]).tolist() if relations[at].key not in chosen
    ]
    for at, rows in zip(undecided, _rows_by_relation(facts["relation"], undecided), strict=True):
        relation = relations[at]
        if reason := _why_events(relation, facts, rows[is_empty[rows]], rows[~is_empty[rows]], known):
            meant[at], relations[at] = Timing.POINT, replace(relation, momentary=True)
            warn_of_events(relation.name, reason)
    return np.where(is_empty, meant[facts["relation"]], facts["timing"]), relations


def warn_of_events(name: str, reason: str) -> None:
    warnings.warn(
        f"A fact of {shown(name)} with an empty end was read as an event at its start, "
        f'because {reason}. If such facts still hold, pass --open-end "{name}=ongoing".',
        stacklevel=1,
    )


def _rows_by_relation(column: Array, wanted: list[int]) -> list[Array]:
    if not wanted:
        return []
    order = column.argsort(kind="stable")
    firsts, lasts = (column[order].searchsorted(wanted, side) for side in ("left", "right"))
    return [order[first:last] for first, last in zip(firsts, lasts, strict=True)]


def _why_events(
    relation: RelationRecord, facts: Arrays, empty: Array, others: Array, known: Index | None
) -> str | None:
    """None for a relation that lasts. `empty` are its rows with an empty end, and `others` the rest."""
    if relation.momentary:
        return "the index read it so"
    timing, precision = facts["timing"][others], facts["start_precision"][others]
    found = known.relations.spelled(relation.key) if known else None
    if known and found is not None:
        stored = known.facts.match(None, [found], None)
        timing = np.concatenate([timing, known.facts.take("timing", stored)])
        precision = np.concatenate([precision, known.facts.take("start_precision", stored)])
    if not np.isin(timing, (Timing.POINT, Timing.UNDATED)).all():
        return None
    if names_an_event(relation.name):
        return NAMED_AS_EVENT
    # A fact that starts and ends in one year may be a term of office, so only days count.
    single_days = np.count_nonzero((timing == Timing.POINT) & (precision >= Precision.DAY))
    if single_days > 1 and (found is not None or single_days >= len(empty)):
        return "all its other facts are over within a day"
    if found is None and _repeated(facts, empty) >= _LEAST_REPEATED * len(empty):
        return "the same facts start again without having ended"
    return None


def names_an_event(name: str) -> bool:
    """The first word decides, as in `hasWonPrize`, but not where it only describes a noun: `prize judge`."""
    words = [word for word in relation_words(name).split() if word not in _AUXILIARIES]
    is_event = [word in _EVENT_WORDS.split() for word in words]
    return bool(words) and (all(is_event) if words[0] in ("award", "prize") else is_event[0])


def _repeated(facts: Arrays, rows: Array) -> int:
    """How many of the facts differ from an earlier one only in their start."""
    same = [facts[name][rows] for name in ("subject", "object", "qualifiers")]
    return int(first_occurrences([*same, facts["start"][rows]]).sum() - first_occurrences(same).sum())

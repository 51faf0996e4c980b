"""Adding and removing facts and rows. Each is all or nothing, and changes nothing when it is repeated."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from indices.errors import InputError
from indices.index import Index
from indices.options import BuildOptions
from indices.progress import Progress
from indices.reading.tables import Findings
from indices.sourcing import origins
from indices.storage.manifest import read_manifest
from indices.storage.segments import SegmentContent
from indices.storage.writer import WAIT_SECONDS, writing
from indices.updating.committing import Change, commit
from indices.updating.comparing import Difference, adding, removing
from indices.updating.reading import Given, read_given
from indices.updating.renumbering import renumbered
from indices.updating.tables.new_tables import new_tables
from indices.updating.tables.rows import Comparison, TableChange

_LISTED = 10

Compare = Callable[[Index], Change]
"""What is to change in the version that is current once the lock is held."""


def update(index: Index, compare: Compare, progress: Progress) -> tuple[Index, Change]:
    """The new version, and what changed."""
    index.need_facts("An update")
    with writing(index.folder, WAIT_SECONDS) as writer:
        if read_manifest(index.folder) != index.manifest:
            index = index.reopened()
        change = compare(index)
        if change.of_facts or change.of_tables or change.labels:
            # Or else the damage would be copied to a file whose checksum is right.
            index.verify()
            commit(writer, index, change, progress)
            index = index.reopened()
    return index, change


def addition(inputs: Sequence[Any], options: BuildOptions, progress: Progress) -> Compare:
    def compare(index: Index) -> Change:
        given = read_given(inputs, options, index, progress, Findings())
        return replace(added(given, index), sources=origins(inputs))

    return compare


def removal(inputs: Sequence[Any], options: BuildOptions, progress: Progress) -> Compare:
    def compare(index: Index) -> Change:
        given = read_given(inputs, options, index, progress, Findings())
        return replace(removed(given, index), sources=origins(inputs))

    return compare


def added(given: Given, index: Index) -> Change:
    facts = None
    if given.facts:
        facts = adding(renumbered(given.facts, index.graph(), bool(given.options.labels)), index)
        if index.facts.derived[facts.removed].any():
            raise _from_a_table(index, facts, "Add its row with the end, or use `tkgqa close`.")
    tables = _compared(given, index, Comparison.adding)
    if given.new_tables:
        tables += new_tables(given.new_tables, index.tables, given.options)
    known = index.labels if tables else given.labels
    labels = {
        key: names
        for key, own in given.labels.items()
        if (names := (*dict.fromkeys((*known.get(key, ()), *own)),)) != known.get(key)
    }
    return Change("add", facts, tables, labels, options=given.options.chosen)


def removed(given: Given, index: Index) -> Change:
    if given.new_tables:
        raise InputError(
            f"{given.new_tables[0].source} has the headings of no table in the index, so nothing was removed."
        )
    facts = None
    if given.facts:
        content = renumbered(given.facts, index.graph(), with_aliases=False)
        facts = removing(content, index)
        if index.facts.derived[facts.removed].any():
            raise _from_a_table(index, facts, "Remove the row, under the table's own headings.")
        _warn_of_unmatched(content, facts)
    return Change("remove", facts, _compared(given, index, Comparison.removing), options=given.options.chosen)


def _compared(given: Given, index: Index, compare: Callable[[Comparison], TableChange]) -> list[TableChange]:
    changes = []
    for table in (table for table in index.tables if table.name in given.rows):
        with index.tables.cursor() as cursor:
            changes.append(compare(Comparison(given.rows[table.name], table, given.options, cursor)))
    return changes


def _from_a_table(index: Index, difference: Difference, remedy: str) -> InputError:
    source, line = index.facts.place(int(difference.removed[index.facts.derived[difference.removed]][0]))
    return InputError(
        f"A fact is a cell of a table's row, at {source}:{line}, so nothing was changed. {remedy}"
    )


def _warn_of_unmatched(content: SegmentContent, difference: Difference) -> None:
    if count := len(difference.unchanged):
        sources, lines = (content.facts[name][difference.unchanged[:1000]] for name in ("source", "line"))
        places = list(dict.fromkeys(f"{content.sources[s]}:{n}" for s, n in zip(sources, lines, strict=True)))
        warnings.warn(
            f"Facts that the index does not hold, with these times and qualifiers: {count:,} "
            f"({', '.join(places[:_LISTED])}{', ...' * (len(places) > _LISTED)}).",
            stacklevel=1,
        )

"""Adding and removing facts and rows. Each is all or nothing, and changes nothing when it is repeated."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from indices.errors import InputError
from indices.index import Index
from indices.options import BuildOptions
from indices.progress import Progress
from indices.reading.tables import Findings
from indices.storage.manifest import read_manifest
from indices.storage.segments import SegmentContent
from indices.storage.writer import WAIT_SECONDS, Writer, writing
from indices.updating.committing import Change, commit
from indices.updating.comparing import Difference, adding, removing
from indices.updating.origins import origins_of, with_added
from indices.updating.reading import Given, read_given
from indices.updating.renumbering import renumbered
from indices.updating.tables.change import TableChange
from indices.updating.tables.new_tables import new_tables
from indices.updating.tables.rows import Comparison

_LISTED = 10

Compare = Callable[[Index], Change]
"""What is to change in the version that is current once the lock is held."""


@contextmanager
def current(index: Index) -> Iterator[tuple[Writer, Index]]:
    """The right to change the index, and the version that is the latest once that is held."""
    index.need_facts("An update")
    index.need_latest("An update")
    # Asked first, since `writing` would make a folder that has been deleted.
    read_manifest(index.folder)
    with writing(index.folder, WAIT_SECONDS) as writer:
        if read_manifest(index.folder) != index.manifest:
            index = index.reopened()
        # Or else damage would be copied to a file whose checksum is right.
        index.verify()
        yield writer, index


def update(index: Index, compare: Compare, progress: Progress) -> tuple[Index, Change]:
    """The new version, and what changed."""
    with current(index) as (writer, index):
        change = compare(index)
        if not change.is_idle(index):
            commit(writer, index, change, progress)
            index = index.reopened()
    return index, change


def addition(
    inputs: Sequence[Any], options: BuildOptions, progress: Progress, keep_both: bool = False
) -> Compare:
    def compare(index: Index) -> Change:
        given = read_given(inputs, options, index, progress, Findings())
        change, read = (
            added(given, index, keep_both),
            origins_of(inputs, options, index.versions[-1].number + 1),
        )
        repeats_any = any(count for name, count in change.counts().items() if name != "added")
        return replace(change, read=read, sources=with_added(index.manifest.sources, read, repeats_any))

    return compare


def removal(inputs: Sequence[Any], options: BuildOptions, progress: Progress) -> Compare:
    def compare(index: Index) -> Change:
        given = read_given(inputs, options, index, progress, Findings())
        return replace(removed(given, index), read=origins_of(inputs, options))

    return compare


def added(given: Given, index: Index, keep_both: bool = False) -> Change:
    facts = None
    if given.facts:
        facts = adding(
            renumbered(given.facts, index.graph(), bool(given.options.labels)), index.graph(), keep_both
        )
        if index.facts.derived[facts.removed].any():
            raise _from_a_table(index, facts, "Add its row as it should be, or use `tkgqa close`.")
    tables = _compared(given, index, lambda own: own.adding(keep_both))
    if given.new_tables:
        tables += new_tables(given.new_tables, index, given.options)
    known = index.labels if tables else given.labels
    labels = {
        key: names
        for key, own in given.labels.items()
        if (names := (*dict.fromkeys((*known.get(key, ()), *own)),)) != known.get(key)
    }
    return Change("add", facts, tables, labels)


def removed(given: Given, index: Index) -> Change:
    if given.new_tables:
        raise InputError(
            f"{given.new_tables[0].source} has the headings of no table in the index, so nothing was removed."
        )
    facts = None
    if given.facts:
        content = renumbered(given.facts, index.graph(), with_aliases=False)
        facts = removing(content, index.graph())
        if index.facts.derived[facts.removed].any():
            raise _from_a_table(index, facts, "Remove the row, under the table's own headings.")
        _warn_of_unmatched(content, facts)
    return Change("remove", facts, _compared(given, index, Comparison.removing))


def _compared(given: Given, index: Index, compare: Callable[[Comparison], TableChange]) -> list[TableChange]:
    changes = []
    for table in (table for table in index.tables if table.name in given.rows):
        with index.tables.cursor() as cursor:
            changes.append(
                compare(
                    Comparison(
                        given.rows[table.name], table, index.tables.order(table), given.options, cursor
                    )
                )
            )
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

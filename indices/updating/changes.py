"""Adding and removing facts. Each is all or nothing, and changes nothing when it is repeated."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from indices.errors import InputError
from indices.index import Index
from indices.options import BuildOptions
from indices.progress import Progress
from indices.reading.graph import read_facts
from indices.reading.tables import Findings
from indices.storage.manifest import read_manifest
from indices.storage.segments import SegmentContent
from indices.storage.writer import WAIT_SECONDS, writing
from indices.tables.finding.sources import find_sources
from indices.updating.committing import commit
from indices.updating.comparing import Difference, adding, removing
from indices.updating.renumbering import renumbered

_LISTED = 10

Compare = Callable[[Index], Difference]
"""What is to change in the version that is current once the lock is held."""


def update(index: Index, compare: Compare, progress: Progress) -> tuple[Index, dict[str, int]]:
    """The new version, and the numbers of facts `added`, `removed`, `closed` and `unchanged`."""
    index.need_facts("An update")
    with writing(index.folder, WAIT_SECONDS) as writer:
        if read_manifest(index.folder) != index.manifest:
            index = index.reopened()
        difference = compare(index)
        counts = difference.counts()
        if counts["added"] or len(difference.removed) or difference.added.aliases:
            commit(writer, index, difference, progress)
            index = index.reopened()
    return index, counts


def _read(
    inputs: Sequence[Any], options: BuildOptions, index: Index, progress: Progress, findings: Findings
) -> SegmentContent:
    options = replace(options, timezone=index.timezone)
    found = find_sources(inputs, options, findings.problems, progress, index)
    if found.tables or index.tables:
        raise InputError("An update does not take tables. Run `tkgqa index` again.")
    return read_facts(found, options, progress, index, findings)


def _renumbered(
    inputs: Sequence[Any], options: BuildOptions, index: Index, progress: Progress
) -> SegmentContent:
    content = _read(inputs, options, index, progress, Findings())
    return renumbered(content, index.graph(), with_aliases=bool(options.labels))


def addition(inputs: Sequence[Any], options: BuildOptions, progress: Progress) -> Compare:
    return lambda index: adding(_renumbered(inputs, options, index, progress), index)


def removal(inputs: Sequence[Any], options: BuildOptions, progress: Progress) -> Compare:
    def compare(index: Index) -> Difference:
        content = _renumbered(inputs, options, index, progress)
        difference = removing(content, index)
        if count := len(difference.unchanged):
            sources, lines = (content.facts[name][difference.unchanged[:1000]] for name in ("source", "line"))
            places = list(
                dict.fromkeys(f"{content.sources[s]}:{n}" for s, n in zip(sources, lines, strict=True))
            )
            warnings.warn(
                f"Facts that the index does not hold, with these times and qualifiers: {count:,} "
                f"({', '.join(places[:_LISTED])}{', ...' * (len(places) > _LISTED)}).",
                stacklevel=1,
            )
        return difference

    return compare

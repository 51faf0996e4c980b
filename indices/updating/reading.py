"""What the sources of an update hold, as facts and as rows for the index's tables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

from indices.errors import InputError
from indices.index import Index
from indices.options import BuildOptions
from indices.progress import Progress
from indices.reading.labels import Labels
from indices.reading.merging import merged
from indices.reading.tables import Findings
from indices.sourcing import stated_facts
from indices.storage.segments import SegmentContent
from indices.tables.content import RawTable
from indices.tables.finding.sources import find_sources
from indices.updating.flattening import as_format_1, format_1_flags
from indices.updating.tables.matching import table_for


@dataclass(frozen=True)
class Given:
    options: BuildOptions
    facts: SegmentContent | None = None
    rows: dict[str, list[RawTable]] = field(default_factory=dict)
    """By the name of the index's table that they are for."""
    new_tables: list[RawTable] = field(default_factory=list)
    labels: Labels = field(default_factory=dict)


def read_given(
    inputs: Sequence[Any],
    options: BuildOptions,
    index: Index,
    progress: Progress,
    findings: Findings,
    earlier_rdf: tuple[Mapping[str, tuple[int, int]], bytes] | None = None,
) -> Given:
    options = replace(options, timezone=index.timezone)
    found = replace(
        find_sources(inputs, options, findings.problems, progress, index), earlier_rdf=earlier_rdf
    )
    if options.table and not found.tables:
        raise InputError("--table goes with a table, and these files hold facts.")
    facts, labels = stated_facts(found, options, progress, findings, index)
    given, contents = Given(options, labels=labels), [facts] if facts else []
    for raw in found.tables:
        if table := table_for(raw, index.tables, options):
            given.rows.setdefault(table.name, []).append(raw)
        elif flags := format_1_flags(raw, options, index):
            contents.append(as_format_1(raw, flags, index, labels, progress))
        else:
            given.new_tables.append(replace(raw, name=options.table or raw.name))
    if options.table and len(given.new_tables) > 1:
        raise InputError("A new table is made from one source. Add the others to it afterwards.")
    return replace(given, facts=reduce(merged, contents) if contents else None)

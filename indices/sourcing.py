"""What a user's sources hold: the facts that they state, and typed tables."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from indices.options import BuildOptions
from indices.progress import Progress
from indices.reading.columns import named_column
from indices.reading.graph import read_facts
from indices.reading.labels import Labels, UnusedLabelsError, read_labels
from indices.reading.overrides import UnknownRelationError, open_end_settings, value_kinds
from indices.reading.tables import Findings
from indices.reading.times import zone_named
from indices.storage.segments import SegmentContent
from indices.tables.content import RawTable, TypedTable
from indices.tables.finding.sources import Sources, find_sources
from indices.tables.inference.tables import type_tables

if TYPE_CHECKING:
    from indices.index import Index


@dataclass(frozen=True)
class Content:
    facts: SegmentContent | None = None
    tables: Sequence[TypedTable] = ()
    labels: Labels = field(default_factory=dict)
    """What `--labels` calls the ids in the tables."""
    plain: frozenset[str] = frozenset()
    """The sources of the tables of which nothing was left out or put together."""


def read_sources(
    inputs: Sequence[Any], options: BuildOptions, progress: Progress, findings: Findings | None = None
) -> Content:
    """`inputs` are paths, database URLs and data frames."""
    zone_named(options.timezone)
    findings = findings or Findings()
    found = find_sources(inputs, options, findings.problems, progress)
    facts, labels = stated_facts(found, options, progress, findings)
    if not found.tables:
        return Content(facts)
    progress("Typing the columns", 0, None)
    return Content(facts, type_tables(found.tables, options), labels, plain_sources(found.tables))


def plain_sources(tables: Sequence[RawTable]) -> frozenset[str]:
    return frozenset(table.source for table in tables if not table.notes)


def stated_facts(
    found: Sources, options: BuildOptions, progress: Progress, findings: Findings, known: Index | None = None
) -> tuple[SegmentContent | None, Labels]:
    """Those of RDF and of files with a fact to a row, and the labels that are for the tables.

    A flag need only fit one of the sources. This also settles the bad rows of all.
    """
    labels, has_facts = Labels(), bool(found.rdf or found.facts)
    if options.labels and found.tables:
        with suppress(*[UnusedLabelsError] * has_facts):
            labels = _table_labels(found.tables, Path(options.labels), options.encoding)
    unknown = _unknown_settings(found.tables, options)
    if unknown and not has_facts:
        raise next(iter(unknown.values()))
    fitting = {*options.open_end, *options.types} - unknown.keys() if found.tables else set()
    facts = (
        read_facts(found, options, progress, known, findings, fitting, bool(labels)) if has_facts else None
    )
    if not found.facts:
        findings.problems.settle(options.skip_bad_rows)
    return facts, labels


def _table_labels(tables: Sequence[RawTable], file: Path, encoding: str) -> Labels:
    cells = {cell for table in tables for column in table.cells.drop("line") for cell in column.unique()}
    return read_labels(file, encoding, cells, {name for table in tables for name in table.headings} - cells)


def _unknown_settings(tables: Sequence[RawTable], options: BuildOptions) -> dict[str, UnknownRelationError]:
    """The settings of `--open-end` and `--type` that name nothing in the tables."""
    headings = {name: name for table in tables for name in table.headings}
    others = filter(None, (options.event, options.relation, *(table.name for table in tables)))
    names, unknown = headings | {name: name for name in others}, {}
    for setting in (*options.open_end, *options.types) if tables else ():
        try:
            if setting in options.open_end:
                open_end_settings(BuildOptions(open_end=(setting,)), names)
            else:
                value_kinds(BuildOptions(types=(setting,)), names)
        except UnknownRelationError as error:
            unknown[setting] = error
    return unknown


def flags_for(table: TypedTable, options: BuildOptions) -> dict[str, Any]:
    """The column flags, if they said what this table's rows are."""
    headings = [column.name for column in table.schema.columns]
    has_subject = options.subject and named_column(headings, options.subject) is not None
    flags = {name: value for name, value in options.column_flags.items() if name != "subject" or has_subject}
    is_meant = has_subject or (options.event and table.schema.noun == options.event)
    return flags if is_meant and not options.object else {}

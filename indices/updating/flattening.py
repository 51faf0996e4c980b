"""A table as loose facts, for an index that holds its earlier rows in that way because format 1 built it."""

from __future__ import annotations

import tempfile
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from indices.errors import InputError
from indices.index import Index
from indices.options import BuildOptions
from indices.progress import Progress
from indices.reading.columns import NO_COLUMN, TIMES, find_roles, named_column
from indices.reading.labels import Labels
from indices.sourcing import flags_for
from indices.storage.segments import SegmentContent, TableFlags
from indices.tables.content import RawTable, TypedTable
from indices.tables.database import write_tables
from indices.tables.graph.view import graph_view
from indices.tables.inference.tables import type_tables
from indices.tables.store import Tables
from indices.terms import TermKind
from indices.updating.tables.matching import shared_headings


def format_1_flags(raw: RawTable, options: BuildOptions, index: Index) -> BuildOptions | None:
    """The options to read the table with, if format 1 made facts of such tables in this index."""
    earlier = [own for own in index.table_flags if own.is_wide]
    if not earlier or options.table:
        return None
    if options.column_flags:
        return options if options.subject or options.event or options.relation else None
    for own in reversed(earlier):
        if shared_headings(raw.headings, own.header) > 0.5:
            ignored = (
                name
                for name in own.flags.get("ignore", ())
                if named_column(list(raw.headings), name) is not None
            )
            flags: dict[str, Any] = own.flags | {"participants": tuple(own.flags.get("participants", ()))}
            flags["ignore"] = tuple(ignored)
            return replace(options, **flags)
    return None


def as_format_1(
    raw: RawTable, options: BuildOptions, index: Index, labels: Labels, progress: Progress
) -> SegmentContent:
    """A relation that the index has keeps its kind, and only a flag or a usual heading dates the facts."""
    known = {name: found for name in raw.headings if (found := index.relations.spelled(name)) is not None}
    kinds = {name: index.relations.value_kind(found) for name, found in known.items()}
    types = [f"{name}={kind.name.lower()}" for name, kind in kinds.items() if kind != TermKind.EVENT]
    roles = find_roles(list(raw.headings), options, TIMES)
    times = {
        role: raw.headings[at]
        for role, at in roles.items()
        if role in TIMES and raw.headings[at] not in known
    }
    dating: dict[str, Any] = {role: times.get(role, NO_COLUMN) for role in TIMES}
    own = replace(
        options, types=(*types, *options.types), open_end=(*index.open_end, *options.open_end), **dating
    )
    [table] = type_tables([raw], own)
    table = replace(table, schema=table.schema.model_copy(update={"foreign_keys": ()}))
    for encoding in table.encodings:
        if encoding.ambiguity:
            raise InputError(f"{raw.source}: {encoding.ambiguity}")
    if table.notes:
        warnings.warn(f"{raw.source}: {' '.join(table.notes)}", stacklevel=1)
    flags = TableFlags(header=list(raw.headings), flags=options.column_flags)
    return replace(flattened([table], options, labels, progress), tables=[flags])


def flattened(
    tables: Sequence[TypedTable], options: BuildOptions, labels: Labels, progress: Progress
) -> SegmentContent:
    with tempfile.TemporaryDirectory(prefix="tkgqa-", ignore_cleanup_errors=True) as folder:
        stored = write_tables(path := Path(folder, "rows.duckdb"), tables)
        stored = [
            own.model_copy(update={"flags": flags_for(table, options)})
            for own, table in zip(stored, tables, strict=True)
        ]
        return graph_view(Tables([path], stored), labels, progress, as_format_1=True)

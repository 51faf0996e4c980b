"""A table as loose facts, for an index that holds its earlier rows in that way because format 1 built it."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path

from indices.options import BuildOptions
from indices.progress import Progress
from indices.reading.labels import Labels
from indices.sourcing import flags_for
from indices.storage.segments import SegmentContent
from indices.tables.content import TypedTable
from indices.tables.database import write_tables
from indices.tables.graph.view import graph_view
from indices.tables.store import Tables


def flattened(
    tables: Sequence[TypedTable], flags: Sequence[BuildOptions], labels: Labels, progress: Progress
) -> SegmentContent:
    """`flags` are those that each table was read with."""
    with tempfile.TemporaryDirectory(prefix="tkgqa-", ignore_cleanup_errors=True) as folder:
        stored = write_tables(path := Path(folder, "rows.duckdb"), tables)
        stored = [
            own.model_copy(update={"flags": flags_for(table, options)})
            for own, table, options in zip(stored, tables, flags, strict=True)
        ]
        return graph_view(Tables([path], stored), labels, progress, as_format_1=True)

"""What `tkgqa info` says of an index."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from indices.facts.table import Facts
from indices.tables.describing import describe
from indices.terms import TermKind
from indices.vectors import describe_devices

if TYPE_CHECKING:
    from indices.index import Index

MOST_CELLS_VIEWED = 500_000
"""The graph view of larger tables is not made just to count its facts."""
_LISTED = 5


def summary(index: Index) -> dict[str, Any]:
    index.verify()
    search_device, warnings = describe_devices()
    warnings += [f"The trained part {name!r} is damaged. Train it again." for name in index.parts.damaged()]
    warnings += (index.parts.misfits() | index.parts.outdated()).values()
    stored = index.stored_graph.facts
    stated = stored.sources if not index.tables else _stated_sources(index)
    return {
        **_graph_counts(index),
        "timezone": index.timezone,
        "sources": list(dict.fromkeys([*stated, *(name for own in index.tables for name in own.sources)])),
        "tables": described_tables(index),
        **({"endpoint": index.endpoint} if index.endpoint else {}),
        "parts": {name: asdict(card) for name, card in index.parts.cards().items()},
        "encoder": index.encoder.name,
        "devices": {"encoder": "cpu", "faiss": search_device},
        "format": index.manifest.format,
        "version": index.version,
        "versions": len(index.versions),
        "warnings": warnings + _merged_rows(index),
    }


def described_tables(index: Index) -> dict[str, dict[str, Any]]:
    return {
        table.name: {"rows": table.rows, "columns": len(table.encodings), "description": describe(table)}
        for table in index.tables
    }


def _graph_counts(index: Index) -> dict[str, Any]:
    cells = sum(table.rows * len(table.encodings) for table in index.tables)
    if not index.has_graph and cells > MOST_CELLS_VIEWED:
        return dict.fromkeys(("facts", "entities", "events", "relations", "time_span"))
    profile = index.profile
    return {
        "facts": sum(relation.facts for relation in profile.relations),
        "entities": profile.entities,
        "events": profile.events,
        "relations": sum(relation.facts > 0 for relation in profile.relations),
        "time_span": [str(time) for time in profile.span] if profile.span else None,
    }


def _stated_sources(index: Index) -> list[str]:
    facts = index.stored_graph.facts
    positions, names, _ = facts.places()
    return [names[at] for at in np.unique(positions[~facts.derived]).tolist()]


def _merged_rows(index: Index) -> list[str]:
    """Format 1 kept one of equal facts and no count. What shows is a line that no fact cites."""
    manifest, graph = index.manifest, index.stored_graph
    next_fact = manifest.format_1_facts if manifest.history else graph.next_fact
    if index.endpoint or next_fact is None:
        return []
    # With the removed facts, whose lines were not merged.
    facts = Facts(graph.segments, [])
    is_old = facts.id < next_fact
    is_amount = is_old & (graph.terms.kinds[facts.object] == TermKind.NUMBER)
    positions, names, lines = facts.places()
    # Equal rows were separate events, unless a column gave their ids.
    flagged = (own for own in index.table_flags if "event" not in own.flags or "subject" in own.flags)
    is_wide = any(own.is_wide for own in flagged)
    suspects = []
    for at in np.unique(positions[is_amount]).tolist():
        cited = np.unique(lines[is_old & (positions == at)])
        # A missing line may have repeated any row above it.
        gaps = cited[:-1][np.diff(cited) > 1]
        if (
            names[at] not in graph.rdf.source.files
            and (gaps >= lines[is_amount & (positions == at)].min()).any()
        ):
            suspects.append(names[at])
    found = []
    if suspects:
        listed = ", ".join(suspects[:_LISTED]) + ", ..." * (len(suspects) > _LISTED)
        found.append(
            f"Format 1 kept only one of equal rows, and {listed} has amounts and lines that no fact cites. "
            "Sums and counts may be too low. Run `tkgqa index` again to bring back the merged rows."
        )
    if is_wide:
        found.append(
            "Format 1 stored a table as loose facts, and may have merged a subject's equal cells. "
            "Run `tkgqa index` again to bring back every row, as a table."
        )
    return found

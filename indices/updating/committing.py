"""Writing a change as the next version of an index."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from indices.index import Index
from indices.profiling import profile_of
from indices.progress import Progress
from indices.storage.arrays import Array, Arrays, joined, pack_json, pack_strings
from indices.storage.history import Origin, Version
from indices.storage.manifest import FORMAT, Manifest
from indices.storage.segments import FACT_COLUMNS, content_digest, pack_segment
from indices.storage.writer import Writer
from indices.updating.compacting import kept_apart, merge
from indices.updating.comparing import Difference
from indices.updating.rdf import updated_source
from indices.updating.tables.rows import TableChange
from indices.updating.tables.writing import write_changes

COUNTS = ("added", "removed", "closed", "unchanged")


@dataclass(frozen=True)
class Change:
    action: str
    facts: Difference | None = None
    tables: Sequence[TableChange] = ()
    labels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """All the names of those ids in the tables that get a new one."""
    sources: tuple[Origin, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def of_facts(self) -> Difference | None:
        """None if no fact or name changes."""
        own = self.facts
        return own if own and (own.counts()["added"] or len(own.removed) or own.added.aliases) else None

    @property
    def of_tables(self) -> list[TableChange]:
        return [own for own in self.tables if own.added.height or own.removed or not own.table.pieces]

    def counts(self) -> dict[str, int]:
        """The numbers of facts and rows `added`, `removed`, `closed` and `unchanged`."""
        parts = [own.counts() for own in (self.facts, *self.tables) if own]
        return {name: sum(own[name] for own in parts) for name in COUNTS}


def commit(writer: Writer, index: Index, change: Change, progress: Progress) -> Manifest:
    """`index` is the current version, opened under the writer's lock."""
    manifest, counts = index.manifest, change.counts()
    history = manifest.history or (_as_found(index),)
    number, next_fact = history[-1].number + 1, max(manifest.next_fact, index.stored_graph.next_fact)
    # The ids in a graph view depend on whether that of the last version was stored.
    digest = hashlib.sha256(f"{manifest.version} {manifest.view_is_due}".encode())
    update: dict[str, Any] = {"format": FORMAT, "next_fact": next_fact}
    removed = None
    if difference := change.of_facts:
        if len(difference.removed):
            removed = writer.add_arrays("before", _archived(index, difference.removed))
        facts, said = _with_facts(writer, index, difference, progress)
        # A cell's fact is left out of the view for as long as a file states it too.
        update |= facts | {"view_is_due": bool(manifest.tables and removed)}
        digest.update(said.encode())
    if tables := change.of_tables:
        update["tables"], update["rows"] = write_changes(writer, manifest, tables, number)
        digest.update(repr([own.digest() for own in tables]).encode())
    if change.labels:
        update["labels"] = writer.add_arrays(
            "labels", {"labels": pack_json(index.labels | dict(change.labels))}
        )
        digest.update(repr(change.labels).encode())
    if tables or change.labels:
        update["view_is_due"] = True
    changed, version = {own.table.id for own in tables}, digest.hexdigest()[:16]
    record = Version(
        number=number,
        action=change.action,
        digest=version,
        sources=change.sources,
        options=change.options,
        counts=counts,
        next_fact=update["next_fact"],
        removed=removed,
        replaced=tuple(
            own.model_copy(update={"pieces": (), "removals": ()})
            for own in manifest.tables
            if own.id in changed
        ),
        new_tables=tuple(sorted(changed - {own.id for own in manifest.tables})),
    )
    trained_on = {card.facts_version for card in index.parts.cards().values()}
    numbered_as = tuple(own for own in (*manifest.numbered_as, manifest.version) if own in trained_on)
    manifest = manifest.model_copy(
        update=update | {"version": version, "numbered_as": numbered_as, "history": (*history, record)}
    )
    writer.commit(manifest)
    progress("Writing", 1, 1)
    return manifest


def _as_found(index: Index) -> Version:
    """The first version of an index that format 1 made."""
    return Version(
        number=1, time=None, action="index", digest=index.version, next_fact=index.stored_graph.next_fact
    )


def _with_facts(
    writer: Writer, index: Index, difference: Difference, progress: Progress
) -> tuple[dict[str, Any], str]:
    """The manifest's fields that change, and a digest of the change."""
    added, manifest, graph = difference.added, index.manifest, index.graph()
    segments = list(graph.segments)
    dead = np.unique(joined([*graph.tombstones, {"ids": graph.facts.id[difference.removed]}], "ids"))
    first_id, count = max(manifest.next_fact, graph.next_fact), len(added.facts["id"])
    added.facts["id"] = first_id + np.arange(count)
    is_rdf = added.rdf or any("rdf" in segment for segment in segments)
    rdf = (
        updated_source(graph, added, np.unique(added.facts["relation"]), difference.removed) if is_rdf else {}
    )
    digest = hashlib.sha256(dead.tobytes()).hexdigest()
    if count or added.aliases:
        segments.append(pack_segment(replace(added, facts=dict(added.facts)), index.encoder, progress))
        digest += content_digest(segments[-1])
    # One segment holds all of an RDF source, and it has just changed.
    if (apart := 0 if rdf else kept_apart(segments, dead)) < len(segments):
        progress("Merging", 0, 1)
        segments[apart:] = [merge(segments[apart:], dead) | rdf]
    tombstones = [{"ids": dead}] if apart and len(dead) else []
    progress("Profiling", 0, 1)
    profile = profile_of(segments, tombstones, index.encoder, graph.profile.relation_vectors)
    progress("Writing", 0, 1)
    files = () if manifest.view_is_due else manifest.segments[:apart]
    return {
        "segments": (*files, *(writer.add_arrays("segment", own) for own in segments[len(files) :])),
        "tombstones": tuple(writer.add_arrays("tombstones", own) for own in tombstones),
        "profile": writer.add_arrays("profile", profile),
        "next_fact": first_id + count,
    }, digest


def _archived(index: Index, rows: Array) -> Arrays:
    """The facts whole, since a later merge drops them from their segment."""
    facts, apart = index.facts, ("source", "line", "qualifiers")
    places = list(map(facts.place, rows.tolist()))
    return {
        **{f"facts.{name}": facts.take(name, rows) for name in FACT_COLUMNS if name not in apart},
        "facts.line": np.array([line for _, line in places], np.int32),
        **pack_strings("facts.source", (source for source, _ in places)),
        **pack_strings("facts.qualifiers", (json.dumps(facts.qualifiers(row)) for row in rows.tolist())),
    }

"""An index's earlier versions, found by walking back from its latest."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from indices.graph import StoredGraph
from indices.history.frames import stated_facts, with_facts
from indices.history.step import Step, moved_back
from indices.index import Index, Recalled
from indices.profiling import profile_of
from indices.progress import silent
from indices.rdf.layout import Source
from indices.relations import RelationRecord
from indices.storage.arrays import Arrays
from indices.storage.history import Origin, Version
from indices.storage.segments import no_content, pack_segment
from indices.tables.arrangement import Arrangement, placed
from indices.tables.stored import StoredTable
from indices.terms import TermRecord
from indices.updating.compacting import merge, with_records
from indices.updating.rdf import pack_lines, quad_lines

NO_ROWS = Arrangement.as_stored(0)


@dataclass(frozen=True)
class Past:
    """One version. Its tables are at hand, and its facts are put together when they are asked for."""

    index: Index
    """The latest version."""
    versions: tuple[Version, ...]
    """Up to this one."""
    tables: dict[int, StoredTable]
    orders: dict[int, Arrangement]
    labels: dict[str, tuple[str, ...]]
    sources: tuple[Origin, ...]
    overrides: frozenset[str]
    later: tuple[tuple[Version, Step, int], ...] = ()
    """The later versions that changed facts, latest first, each with the lowest id that it added."""

    @classmethod
    def latest(cls, index: Index) -> Past:
        tables = {table.id: table for table in index.tables}
        orders = {id: index.tables.order(table) for id, table in tables.items()}
        return cls(
            index, index.versions, tables, orders, index.labels, index.manifest.sources, index.overrides
        )

    @property
    def version(self) -> Version:
        return self.versions[-1]

    @cached_property
    def step(self) -> Step:
        assert self.version.before
        return Step.read(self.version.before, self.index.folder)

    def previous(self) -> Past:
        step, tables, orders = self.step, dict(self.tables), dict(self.orders)
        for id, table in step.earlier.tables.items():
            if table is None:
                del tables[id], orders[id]
            else:
                orders[id] = step.orders[id].applied_to(orders.get(id, NO_ROWS))
                tables[id] = placed(table, orders[id], self.index.manifest.pieces(id))
        own = [(self.version, step, self.versions[-2].next_fact)] * self.version.changes_facts
        return Past(
            self.index,
            self.versions[:-1],
            dict(sorted(tables.items())),
            orders,
            {key: names for key, names in (self.labels | step.earlier.labels).items() if names},
            step.earlier.sources,
            self.overrides ^ step.earlier.overrides,
            (*self.later, *own),
        )

    def facts(self) -> pl.DataFrame:
        """Those that its files stated."""
        facts = stated_facts(self.index.stored_graph.facts).drop("row")
        for _, step, first_added in self.later:
            kept = moved_back(facts.filter(pl.col("id") < first_added), step.earlier.moves)
            facts = pl.concat([kept, step.facts])
        return facts.sort("id")

    @property
    def terms(self) -> dict[int, TermRecord]:
        """Those that have been renamed since."""
        return {id: own for _, step, _ in self.later for id, own in step.earlier.terms.items()}

    @property
    def relations(self) -> dict[int, RelationRecord]:
        return {id: own for _, step, _ in self.later for id, own in step.earlier.relations.items()}

    def rdf(self) -> tuple[Source, list[str]] | None:
        """Its RDF source and that source's quads, if it had one. Facts must have changed since."""
        if (source := self.later[-1][1].earlier.rdf) is None:
            return None
        lines, toggled = quad_lines(self.index.stored_graph.rdf.packed_quads), frozenset[str]()
        for _, step, _ in self.later:
            toggled ^= step.earlier.quads
        return source, [*(line for line in lines if line not in toggled), *sorted(toggled.difference(lines))]

    def opened(self) -> Index:
        index, version, manifest = self.index, self.version, self.index.manifest
        digests = [own.digest for own in self.versions]
        earlier = manifest.model_copy(
            update={
                "version": version.digest,
                "history": self.versions,
                "tables": tuple(self.tables.values()),
                "sources": self.sources,
                "parts": index.parts.fitting(digests),
                "numbered_as": tuple(own for own in manifest.numbered_as if own in digests),
                "view_is_due": bool(self.tables or manifest.tables or manifest.view_is_due),
            }
        )
        graph = self._graph() if self.later else index.stored_graph
        opened = Index(index.folder, earlier, index.encoder, Recalled(graph, self.orders, self.labels))
        opened.path = index.path
        return opened

    def _graph(self) -> StoredGraph:
        graph, encoder = self.index.stored_graph, self.index.encoder
        facts = pack_segment(with_facts(no_content(len(graph.terms)), self.facts()), encoder, silent)
        segment = merge([*map(_without_facts, graph.segments), facts], np.empty(0, np.int64))
        segment = with_records(segment, self.terms, self.relations, encoder, silent)
        segment |= pack_lines(*rdf) if (rdf := self.rdf()) else {}
        known = () if self.relations else graph.profile.relation_vectors
        return StoredGraph([segment], [], profile_of([segment], [], encoder, known))


def _without_facts(segment: Arrays) -> Arrays:
    return segment | {name: own[:0] for name, own in segment.items() if name.startswith("facts.")}


def walk_back(index: Index) -> Iterator[Past]:
    """Every version, the latest first."""
    past = Past.latest(index)
    yield past
    while len(past.versions) > 1:
        yield (past := past.previous())


def past_of(index: Index, number: int) -> Past:
    return next(past for past in walk_back(index) if past.version.number == number)

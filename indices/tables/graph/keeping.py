"""Storing the graph view in its index, so that it is made only once."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from indices.errors import InputError
from indices.graph import StoredGraph
from indices.progress import Progress
from indices.storage.manifest import Manifest, read_manifest
from indices.storage.writer import Writer, writing

if TYPE_CHECKING:
    from indices.index import Index


def kept_view(index: Index, progress: Progress) -> StoredGraph:
    """The graph with its view. It stays in memory if the folder is read-only, full, locked or newer."""
    with suppress(InputError):
        if _is_same(current := read_manifest(index.folder), index) and not current.view_is_due:
            return _opened(index, current)
    # Polars and SciPy are slow to import.
    from indices.tables.graph.deriving import derive

    graph = derive(index, progress)
    with suppress(InputError):
        # Asked first, since `writing` would make a folder that has been deleted.
        read_manifest(index.folder)
        with writing(index.folder) as writer:
            if _is_same(current := read_manifest(index.folder), index) and current.view_is_due:
                index.verify()
                writer.commit(current := with_view(writer, current, graph))
                return _opened(index, current)
    return graph


def with_view(writer: Writer, manifest: Manifest, graph: StoredGraph) -> Manifest:
    """The same version, with `graph` written as its facts."""
    return manifest.model_copy(
        update={
            "segments": tuple(writer.add_arrays("segment", own) for own in graph.segments),
            "tombstones": (),
            "profile": writer.add_arrays("profile", graph.profile_arrays),
            "view_is_due": False,
            "next_fact": max(manifest.next_fact, graph.next_fact),
        }
    )


def _is_same(current: Manifest, index: Index) -> bool:
    """A rebuild from equal rows has the same version, but may cite other lines."""
    return not index.is_past and (current.version, current.rows) == (index.version, index.manifest.rows)


def _opened(index: Index, manifest: Manifest) -> StoredGraph:
    segments = [file.open(index.folder) for file in manifest.segments]
    return StoredGraph(segments, [], manifest.profile.open(index.folder))

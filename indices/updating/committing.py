"""Writing a difference as the next version of an index."""

from __future__ import annotations

import hashlib

import numpy as np

from indices.index import Index
from indices.profiling import profile_of
from indices.progress import Progress
from indices.storage.arrays import joined
from indices.storage.manifest import Manifest
from indices.storage.segments import content_digest, pack_segment
from indices.storage.writer import Writer
from indices.updating.compacting import kept_apart, merge
from indices.updating.comparing import Difference
from indices.updating.rdf import updated_source


def commit(writer: Writer, index: Index, difference: Difference, progress: Progress) -> Manifest:
    """`index` is the current version, opened under the writer's lock."""
    added, manifest, segments = difference.added, index.manifest, list(index.graph().segments)
    dead = index.facts.id[difference.removed]
    dead = np.unique(joined([*index.graph().tombstones, {"ids": dead}], "ids"))
    highest = max(int(ids.max(initial=-1)) for ids in (dead, *(own["facts.id"] for own in segments)))
    added.facts["id"] = highest + 1 + np.arange(len(added.facts["id"]))
    is_rdf = added.rdf or any("rdf" in segment for segment in segments)
    rdf = (
        updated_source(index.graph(), added, np.unique(added.facts["relation"]), difference.removed)
        if is_rdf
        else {}
    )
    change = f"{manifest.version} {hashlib.sha256(dead.tobytes()).hexdigest()}"
    if len(added.facts["id"]) or added.aliases:
        segments.append(pack_segment(added, index.encoder, progress))
        change += content_digest(segments[-1])
    # One segment holds all of an RDF source, and it has just changed.
    if (apart := 0 if rdf else kept_apart(segments, dead)) < len(segments):
        progress("Merging", 0, 1)
        segments[apart:] = [merge(segments[apart:], dead) | rdf]
    tombstones = [{"ids": dead}] if apart and len(dead) else []
    progress("Profiling", 0, 1)
    profile = profile_of(segments, tombstones, index.encoder, index.profile.relation_vectors)
    progress("Writing", 0, 1)
    trained_on = {card.facts_version for card in index.parts.cards().values()}
    files = manifest.segments[:apart]
    manifest = manifest.model_copy(
        update={
            "version": hashlib.sha256(change.encode()).hexdigest()[:16],
            "numbered_as": tuple(
                version for version in (*manifest.numbered_as, manifest.version) if version in trained_on
            ),
            "segments": (*files, *(writer.add_arrays("segment", own) for own in segments[len(files) :])),
            "tombstones": tuple(writer.add_arrays("tombstones", own) for own in tombstones),
            "profile": writer.add_arrays("profile", profile),
        }
    )
    writer.commit(manifest)
    progress("Writing", 1, 1)
    return manifest

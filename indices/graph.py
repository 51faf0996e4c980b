"""The graph that an index's segments hold."""

from __future__ import annotations

from collections.abc import Sequence

from indices.facts.table import Facts
from indices.names import Names
from indices.profile import Profile
from indices.rdf.view import RdfView
from indices.relations import Relations
from indices.storage.arrays import Arrays
from indices.terms import Terms


class StoredGraph:
    """The arrays are mapped files or, for a graph view that could not be stored, in memory."""

    def __init__(self, segments: Sequence[Arrays], tombstones: Sequence[Arrays], profile: Arrays) -> None:
        self.segments, self.tombstones, self.profile_arrays = segments, tombstones, profile
        self.names = Names(segments)
        self.terms = Terms(segments, self.names)
        self.relations = Relations(segments)
        self.facts = Facts(segments, tombstones)
        self.profile = Profile(profile)
        self.rdf = RdfView(segments, self.terms, self.relations, self.facts)

    @property
    def next_fact(self) -> int:
        """Higher than the id of any fact that is or was in these files."""
        ids = [*(own["facts.id"] for own in self.segments), *(own["ids"] for own in self.tombstones)]
        return 1 + max(int(own.max(initial=-1)) for own in ids)

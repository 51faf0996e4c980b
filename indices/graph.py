"""The graph that an index's segments hold."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from indices.facts.table import Facts
from indices.names import Names, UsedNames
from indices.profile import Profile
from indices.rdf.view import RdfView
from indices.relations import Relations
from indices.storage.arrays import Array, Arrays
from indices.terms import Terms


class StoredGraph:
    """The arrays are mapped files or, for a graph view that could not be stored, in memory."""

    def __init__(self, segments: Sequence[Arrays], tombstones: Sequence[Arrays], profile: Arrays) -> None:
        self.segments, self.tombstones, self.profile_arrays = segments, tombstones, profile
        self.relations = Relations(segments)
        self.facts = Facts(segments, tombstones)
        self.unused = profile["unused"] if "unused" in profile else self._without_facts()
        """The terms whose facts have all been removed. `names` and `terms` do not find them."""
        self.all_names = Names(segments)
        self.names = UsedNames(self.all_names, self.unused) if len(self.unused) else self.all_names
        self.terms = Terms(segments, self.names, self.unused.tolist())
        self.profile = Profile(profile)
        self.rdf = RdfView(segments, self.terms, self.relations, self.facts)

    def _without_facts(self) -> Array:
        """Format 1 did not list them. The index of an endpoint has no facts, and all its terms are used."""
        is_used = np.full(
            sum(len(own["terms.kind"]) for own in self.segments), "roles.roles" in self.profile_arrays
        )
        is_used[self.facts.subject] = is_used[self.facts.object] = True
        return np.flatnonzero(~is_used)

    @cached_property
    def all_terms(self) -> Terms:
        """With the unused ones, whose ids an update takes up again."""
        return Terms(self.segments, self.all_names) if len(self.unused) else self.terms

    @property
    def has_rdf(self) -> bool:
        return any("rdf" in segment for segment in self.segments)

    @property
    def next_fact(self) -> int:
        """Higher than the id of any fact that is or was in these files."""
        ids = [*(own["facts.id"] for own in self.segments), *(own["ids"] for own in self.tombstones)]
        return 1 + max(int(own.max(initial=-1)) for own in ids)

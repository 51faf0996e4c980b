"""What a graph's relations are like, as measured when it was indexed.

A role is one end of one relation: twice the relation's id, plus one for the object's end.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indices.encoder import Vectors
from indices.storage.arrays import Arrays, unpack_json
from indices.time.parsing import parse_time
from indices.time.value import Time


@dataclass(frozen=True, slots=True)
class RelationProfile:
    words: str
    facts: int
    subjects: int
    objects: int
    point: float
    interval: float
    undated: float
    mirrored: float
    """The share of facts whose reverse is stored with the same start."""
    one_object: float
    """The share of facts whose subject has no other object at that time. A handover is no overlap."""
    one_subject: float
    typing: bool
    subclass: bool
    of_event: bool


class Profile:
    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        described = unpack_json(arrays["description"])
        self.relations = [RelationProfile(**fields) for fields in described["relations"]]
        self.by_size = sorted(range(len(self.relations)), key=lambda at: -self.relations[at].facts)
        """The relations' ids, the one with most facts first."""
        self.entities: int = described["entities"]
        self.events: int = described["events"]
        span = described["span"]
        self.span: tuple[Time, Time] | None = (parse_time(span[0]), parse_time(span[1])) if span else None
        self.relation_vectors: Vectors = arrays["relation_vectors"]  # (relations, d)
        self.role_vectors: Vectors = arrays["role_vectors"]  # (roles, d)

    def overlap(self, role: int) -> NDArray[np.float32]:
        """For every role, the share of the distinct terms in this role that also stand in it."""
        run = slice(*self._arrays["overlap.rows"].searchsorted(np.array([role, role + 1], np.int32)))
        shares = np.zeros(2 * len(self.relations), np.float32)
        shares[self._arrays["overlap.columns"][run]] = self._arrays["overlap.shares"][run]
        return shares

    def roles(self, term: int) -> dict[int, int]:
        """The number of the term's facts in each role. Only an index without facts stores these."""
        run = slice(*self._arrays["roles.offsets"][term : term + 2])
        roles, facts = (self._arrays[name][run].tolist() for name in ("roles.roles", "roles.facts"))
        return dict(zip(roles, facts, strict=True))

    def examples(self, role: int) -> list[int]:
        """A few terms in the role, busiest first."""
        return [term for term in self._arrays["examples"][role].tolist() if term >= 0]

"""The stored vectors of ComplEx (Trouillon et al.) and TNTComplEx (Lacroix et al.). Scoring needs no torch.

A vector holds its real parts and then its imaginary ones. A role is twice a relation's id for the way from
subject to object, and one more for the way back.
"""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from safetensors.numpy import load_file, save_file

from indices.encoder import Vectors
from indices.errors import InputError
from indices.storage.arrays import Array
from indices.vectors import VectorIndex, pack_vectors

if TYPE_CHECKING:
    from indices.index import Index

PART = "kge"
FORMAT = 1
HIGHEST_SCORE = 0.99
"""Only a known fact scores 1."""
_FILE = "vectors.safetensors"
_SEARCHED = 256


class Likely(NamedTuple):
    """Entities by their row, best first, with what calibration reads of each."""

    rows: Array
    signals: Vectors  # (rows, 3)

    def scores(self, calibration: Array) -> Array:
        return np.asarray(
            HIGHEST_SCORE * np.exp(-np.logaddexp(0, -(self.signals @ calibration.astype(float))))
        )


@dataclass(frozen=True, eq=False)
class EntityRows:
    """The entities and roles that facts between entities have, which are those that get a vector."""

    terms: Array
    """The term of each entity's row, ascending."""
    trained_roles: Array

    def rows_of(self, terms: Array) -> Array:
        """-1 for a term without a vector."""
        rows = np.minimum(self.terms.searchsorted(terms), len(self.terms) - 1)
        return np.where(self.terms[rows] == terms, rows, -1)


@dataclass(frozen=True, eq=False)
class Embeddings(EntityRows):
    entities: Vectors  # (entities, 2 rank)
    roles: Vectors  # (roles, 2 rank)
    periods: Array
    """The first second of each time's period, ascending. Empty for ComplEx."""
    times: Vectors  # (periods, 2 rank)
    timed_roles: Vectors  # (roles, 2 rank)
    calibration: Vectors  # (3,)
    """Gives the chance that a link is missing, supposing that the entity lacks one in that role."""
    search: Array
    """The entities as a FAISS inner-product index."""
    removed: Array = field(default_factory=lambda: np.empty(0, np.int64))
    """The rows of the entities whose facts have all been removed since. They are never predicted."""

    @classmethod
    def of(cls, index: Index) -> Embeddings:
        """Raises InputError if the index has none that fit its facts."""
        index.need_facts("The predict route")
        if misfit := index.parts.misfits().get(PART):
            raise InputError(f"The embeddings are older than the facts, or do not fit them. {misfit}")
        if (folder := index.parts.folder(PART)) is None:
            raise InputError(f"This index has no embeddings. Run `tkgqa train kge {index.path}` first.")
        if index.parts.cards()[PART].format > FORMAT:
            raise InputError("The embeddings were trained by a later release. Upgrade, or train them again.")
        tables = load_file(folder / _FILE)
        return cls(**tables, removed=np.flatnonzero(np.isin(tables["terms"], index.graph().unused)))

    @classmethod
    def searchable(cls, **tables: Array) -> Embeddings:
        return cls(**tables, search=pack_vectors(tables["entities"]))

    def save(self, folder: Path) -> None:
        names = (own.name for own in fields(self) if own.name != "removed")
        save_file({name: getattr(self, name) for name in names}, folder / _FILE)

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.roles.tobytes()).hexdigest()[:16]

    @cached_property
    def _index(self) -> VectorIndex:
        return VectorIndex(self.search)

    def period_at(self, second: int) -> int:
        """The last that has begun, or else the first."""
        return max(int(self.periods.searchsorted(second, "right")) - 1, 0)

    def role_at(self, role: int, periods: Array | None) -> Vectors:
        """A score is linear in the time's vector, so the mean of those gives the mean score."""
        if not len(self.periods):
            return np.asarray(self.roles[role])
        time = (self.times if periods is None else self.times[periods]).mean(axis=0)
        return np.asarray(self.roles[role] + product(self.timed_roles[role], time))

    def likely(self, source: int, role: Vectors, known: Array) -> Likely:
        """The entities that one may be linked to, beside itself and those that are known. All are rows."""
        rows, scores = self._index.search(product(self.entities[source], role), _SEARCHED + len(known))
        is_new = ~np.isin(rows, known) & ~np.isin(rows, self.removed) & (rows != source)
        new = scores[is_new]
        among_all = new - np.logaddexp.reduce(scores) + np.log(max(len(known), 1))
        signals = np.stack([among_all, new - np.logaddexp.reduce(new), np.ones_like(new)], axis=1)
        return Likely(rows[is_new], signals.astype(np.float32))


def product(left: Vectors, right: Vectors) -> Vectors:
    (a, b), (c, d) = np.split(left, 2, axis=-1), np.split(right, 2, axis=-1)
    return np.concatenate([a * c - b * d, a * d + b * c], axis=-1)

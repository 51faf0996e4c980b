"""The embedded groups, as a part of an index."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from indices.encoder import Encoder, Vectors
from indices.groups.encoders import fact_encoder
from indices.groups.table import GroupTable
from indices.index import Index
from indices.parts import Card
from indices.storage.arrays import Array, map_arrays
from indices.vectors import VectorIndex, pack_batches

PART = "groups"
FORMAT = 1
WORDING = 1
_FILE = "groups.safetensors"


def write_groups(folder: Path, table: GroupTable, batches: Iterable[Vectors], sample: Vectors) -> None:
    packed = pack_batches(batches, len(table.of_entry), sample)
    folder.mkdir(parents=True, exist_ok=True)
    save_file({"rows.group": table.of_row, "entries.group": table.of_entry, "faiss": packed}, folder / _FILE)


class FactGroups:
    def __init__(self, folder: Path, encoder: Encoder) -> None:
        arrays = map_arrays(folder / _FILE)
        self.encoder = encoder
        self.of_row = arrays["rows.group"]
        self._of_entry = arrays["entries.group"]
        self._vectors = VectorIndex(arrays["faiss"])
        count = int(self._of_entry.max()) + 1
        self._inverse = np.full(count, -1, np.int64)
        self._inverse[self._of_entry[count:]] = np.arange(count, len(self._of_entry))

    @classmethod
    def of(cls, index: Index) -> FactGroups | None:
        """None unless the index's present facts were embedded by its present encoder of facts."""
        if (folder := index.parts.folder(PART)) is None:
            return None
        card = index.parts.cards()[PART]
        try:
            encoder = fact_encoder(index)
            made = (card.format, card.features, card.facts_version, card.details["embedded_by"])
            wanted = (FORMAT, WORDING, index.version, encoder.fingerprint)
            return cls(folder, encoder) if made == wanted else None
        except (KeyError, ValueError, TypeError, OSError) as error:
            warnings.warn(f"The embedded facts cannot be read: {error}. Run `tkgqa embed`.", stacklevel=1)
            return None

    def __len__(self) -> int:
        return len(self._inverse)

    def nearest(self, vector: Vectors, k: int) -> tuple[Array, Vectors]:
        """Up to `k` of all the groups, with the cosine of each one's nearer wording, best first."""
        entries, cosines = self._vectors.search(vector, 2 * k)
        firsts = np.sort(np.unique(self._of_entry[entries], return_index=True)[1])[:k]
        return self._of_entry[entries[firsts]], cosines[firsts]

    def cosines(self, vector: Vectors, groups: Array) -> Vectors:
        """The cosine of each group's nearer wording."""
        cosines = self._vectors.cosines(vector, groups.astype(np.int64))
        inverses = self._inverse[groups]
        both = inverses >= 0
        cosines[both] = np.maximum(cosines[both], self._vectors.cosines(vector, inverses[both]))
        return cosines


def card_of(index: Index, groups: FactGroups) -> Card:
    details = {"groups": len(groups), "embedded_by": groups.encoder.fingerprint}
    return Card(FORMAT, WORDING, index.encoder.name, index.version, details=details)

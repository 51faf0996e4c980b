"""Vectors by the digest of their wording, which spare a later version of the index from encoding it."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from indices.encoder import Encoder
from indices.groups.store import PART
from indices.index import Index
from indices.storage.arrays import Array, map_arrays

# FAISS's own copy will not do: compressed again at each update, the vectors would drift.
_FILE = "wordings.safetensors"


def digests_of(texts: Iterable[str]) -> Array:
    joined = b"".join(hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(joined, "<i8")


def write_wordings(folder: Path, digests: Array, vectors: Array) -> None:
    """`vectors` are half floats, which are stored as their bytes."""
    save_file({"entries.digest": digests, "entries.vector": vectors.view(np.uint8)}, folder / _FILE)


class KnownWordings:
    """Those of the index's `groups` part, whatever facts it was made from, if this encoder made it."""

    def __init__(self, index: Index, encoder: Encoder) -> None:
        self._digests, self.vectors = _stored(index, encoder) or (
            np.empty(0, np.int64),
            np.empty((0, encoder.dimension), np.float16),
        )

    def find(self, digests: Array) -> Array:
        """Each digest's row of `vectors`, or -1."""
        if not len(self._digests):
            return np.full(len(digests), -1)
        order = np.argsort(self._digests)
        rows = order[np.searchsorted(self._digests, digests, sorter=order).clip(max=len(order) - 1)]
        return np.where(self._digests[rows] == digests, rows, -1)


def _stored(index: Index, encoder: Encoder) -> tuple[Array, Array] | None:
    if (part := index.parts.stored(PART)) is None:
        return None
    folder, card = part
    if card.details.get("embedded_by") != encoder.fingerprint:
        return None
    try:
        arrays = map_arrays(folder / _FILE)
        digests, vectors = arrays["entries.digest"], arrays["entries.vector"].view(np.float16)
    except (KeyError, ValueError, TypeError, OSError):
        return None
    return (digests, vectors) if vectors.shape == (len(digests), encoder.dimension) else None

"""FAISS indexes by inner product, which for unit vectors is the cosine. FAISS is imported on first use."""

from __future__ import annotations

import math
import threading
from collections.abc import Iterable
from functools import cached_property
from importlib.metadata import distributions
from typing import Any

import numpy as np

from indices.encoder import Vectors
from indices.storage.arrays import Array

EXACT_LIMIT = 200_000
_LISTS_PROBED = 32
_TRAINING_POINTS_PER_LIST = 40
_GPU_MAX_NEIGHBOURS = 2048


def pack_vectors(vectors: Vectors) -> Array:
    return pack_batches([vectors], len(vectors), vectors[:: sample_step(len(vectors))])


def sample_step(count: int) -> int:
    """One in how many vectors makes a sample that is large enough to train an index of them."""
    return max(1, math.isqrt(count) // _TRAINING_POINTS_PER_LIST)


def pack_batches(batches: Iterable[Vectors], count: int, sample: Vectors) -> Array:
    """An exact index, or above `EXACT_LIMIT` vectors an inverted one with a byte for each dimension."""
    import faiss

    dimension = sample.shape[1]
    if count <= EXACT_LIMIT:
        index: Any = faiss.IndexFlatIP(dimension)
    else:
        lists = math.isqrt(count)
        index = faiss.index_factory(dimension, f"IVF{lists},SQ8", faiss.METRIC_INNER_PRODUCT)
        index.train(sample)
        index.nprobe = _LISTS_PROBED
        index.make_direct_map()
    for batch in batches:
        index.add(batch)
    return np.asarray(faiss.serialize_index(index))


def describe_devices() -> tuple[str, list[str]]:
    """Where searches run, and any warnings about the installation."""
    import faiss

    wheels = sorted({name for found in distributions() if (name := found.name or "").startswith("faiss")})
    warnings = []
    if len(wheels) > 1:
        warnings.append(
            f"{' and '.join(wheels)} are both installed and overwrite each other. "
            "Uninstall both, then install one."
        )
    gpus = faiss.get_num_gpus()
    return (f"gpu x{gpus}" if gpus else "cpu"), warnings


class VectorIndex:
    def __init__(self, packed: Array) -> None:
        self._packed = packed
        # GPU indexes take one search at a time.
        self._gpu_lock = threading.Lock()

    @cached_property
    def _on_cpu(self) -> Any:
        """A view of `_packed`, so that processes share the pages of a mapped file."""
        import faiss

        reader = faiss.ZeroCopyIOReader  # type: ignore[attr-defined]  # Missing from faiss's stubs.
        return faiss.read_index(reader(faiss.swig_ptr(self._packed), len(self._packed)))

    @cached_property
    def _on_gpus(self) -> Any:
        import faiss

        return faiss.index_cpu_to_all_gpus(self._on_cpu) if faiss.get_num_gpus() else None

    def search(self, vector: Vectors, k: int) -> tuple[Array, Vectors]:
        """The positions and cosines of up to `k` nearest vectors, best first."""
        k = min(k, self._on_cpu.ntotal)
        if k <= 0:
            return np.empty(0, np.int64), np.empty(0, np.float32)
        query = np.array(vector, np.float32).reshape(1, -1)
        if self._on_gpus is not None and k <= _GPU_MAX_NEIGHBOURS:
            with self._gpu_lock:
                cosines, positions = self._on_gpus.search(query, k)
        else:
            cosines, positions = self._on_cpu.search(query, k)
        found = positions >= 0
        return positions[found], cosines[found]

    def vectors(self, positions: Array) -> Vectors:
        if not len(positions):
            return np.empty((0, self._on_cpu.d), np.float32)
        return np.asarray(self._on_cpu.reconstruct_batch(positions))

    def cosines(self, vector: Vectors, positions: Array) -> Vectors:
        """With the vectors at these positions. This is how to filter, since GPU indexes ignore selectors."""
        return self.vectors(positions) @ vector

from types import SimpleNamespace

import faiss
import numpy as np

from indices import vectors


def test_a_large_index_is_compressed_and_still_finds_its_vectors(monkeypatch):
    points = np.random.default_rng(0).normal(size=(3000, 64)).astype(np.float32)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    exact = vectors.pack_vectors(points)
    monkeypatch.setattr(vectors, "EXACT_LIMIT", 1000)
    packed = vectors.pack_vectors(points)
    index = vectors.VectorIndex(packed)
    assert len(packed) < len(exact) / 2
    assert [index.search(points[n], 1)[0][0] for n in (0, 1500, 2999)] == [0, 1500, 2999]
    assert np.allclose(index.vectors(np.array([7, 3])), points[[7, 3]], atol=0.02)


def test_searches_move_to_the_gpus_when_there_are_any(monkeypatch):
    moved = []
    monkeypatch.setattr(faiss, "get_num_gpus", lambda: 2)
    monkeypatch.setattr(faiss, "index_cpu_to_all_gpus", lambda index: moved.append(index) or index)
    points = np.eye(4, dtype=np.float32)
    assert vectors.VectorIndex(vectors.pack_vectors(points)).search(points[2], 1)[0].tolist() == [2]
    assert len(moved) == 1
    assert vectors.describe_devices()[0] == "gpu x2"


def test_two_faiss_wheels_get_a_warning(monkeypatch):
    wheels = [SimpleNamespace(name=name) for name in ("faiss-cpu", "numpy", "faiss-gpu")]
    monkeypatch.setattr(vectors, "distributions", lambda: wheels)
    assert "faiss-cpu and faiss-gpu are both installed" in vectors.describe_devices()[1][0]

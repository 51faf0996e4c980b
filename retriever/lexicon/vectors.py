"""A vector for each concept and kind. Those of the default encoder ship with the package."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from indices.encoder import DEFAULT_ENCODER, Encoder
from retriever.lexicon.concepts import concepts, kinds
from retriever.lexicon.words import DATA

Vectors = NDArray[np.float32]
SHIPPED = DATA / "vectors.safetensors"


def unit(vectors: Vectors) -> Vectors:
    lengths = np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return np.asarray(vectors / lengths, dtype=np.float32)


def _means(encoder: Encoder, groups: Sequence[Sequence[str]]) -> Vectors:
    return unit(np.stack([encoder.encode(group).mean(axis=0) for group in groups]))


@dataclass(frozen=True, slots=True)
class LexiconVectors:
    concepts: Vectors  # (concepts, d)
    kinds: Vectors  # (kinds, d)

    @classmethod
    def compute(cls, encoder: Encoder) -> LexiconVectors:
        return cls(
            _means(encoder, [concept.samples for concept in concepts()]),
            _means(encoder, [kind.examples for kind in kinds()]),
        )

    @classmethod
    def of(cls, encoder: Encoder) -> LexiconVectors:
        if encoder.name != DEFAULT_ENCODER:
            return cls.compute(encoder)
        stored = load_file(SHIPPED)
        return cls(stored["concepts"].astype(np.float32), stored["kinds"].astype(np.float32))

    def ship(self) -> None:
        halves = {"concepts": self.concepts.astype(np.float16), "kinds": self.kinds.astype(np.float16)}
        save_file(halves, SHIPPED)

"""The encoder of facts: the tuned one if the index has it, and otherwise the encoder of names."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from indices.encoder import DEFAULT_ENCODER, MAX_TOKENS, Encoder, Vectors
from indices.errors import InputError
from indices.index import Index

TUNED = "retriever"
_TORCH_TWINS = {DEFAULT_ENCODER: "sentence-transformers/all-MiniLM-L6-v2"}
_GPU_BATCH = 512

Embed = Callable[[Sequence[str]], Vectors]


def fact_encoder(index: Index) -> Encoder:
    folder = index.parts.folder(TUNED)
    return Encoder(str(folder)) if folder else index.encoder


def torch_twin(encoder: Encoder) -> str | None:
    """The sentence-transformers model that an ONNX encoder was made from, where that is known."""
    return encoder.name if (Path(encoder.name) / "modules.json").is_file() else _TORCH_TWINS.get(encoder.name)


def embedder(encoder: Encoder, device: str = "auto") -> tuple[Embed, str]:
    """How to embed many texts, and on which device: sentence-transformers on a GPU, and otherwise ONNX."""
    twin = torch_twin(encoder)
    if device != "cpu" and twin and _has_gpu():
        device = "cuda" if device == "auto" else device
        return torch_embedder(twin, device), device
    if device in ("auto", "cpu"):
        return encoder.encode, "cpu"
    cause = (
        "it needs tkgqa[train] and a GPU that torch finds" if twin else "the encoder has only ONNX weights"
    )
    raise InputError(f"Facts cannot be embedded on {device}: {cause}. Use --device cpu.")


def torch_embedder(model: str, device: str) -> Embed:
    from sentence_transformers import SentenceTransformer

    network = SentenceTransformer(model, device=device)
    network.max_seq_length = MAX_TOKENS

    def embed(texts: Sequence[str]) -> Vectors:
        vectors = network.encode(list(texts), batch_size=_GPU_BATCH, normalize_embeddings=True)
        return np.asarray(vectors, np.float32)

    return embed


def _has_gpu() -> bool:
    if find_spec("sentence_transformers") is None:
        return False
    import torch

    return bool(torch.cuda.is_available())

"""What the networks read: a batch of questions, and the graph's frozen vectors."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from agent.understanding.hearing import Heard
from indices.embeddings.tables import Embeddings
from indices.storage.arrays import Array
from retriever.graph import Graph


class Batch(NamedTuple):
    states: Tensor  # (batch, tokens, encoder)
    is_padding: Tensor  # (batch, tokens)
    mentioned: Tensor  # (batch, mentions): rows of entities, or -1
    spans: Tensor  # (batch, mentions, tokens), each summing to 1
    signals: Tensor  # (batch, mentions, signals)


def padded(arrays: Sequence[Array], device: torch.device, fill: float = 0) -> Tensor:
    """Along the first axis, which is left at least 1 long."""
    kind = np.float32 if arrays[0].dtype.kind == "f" else arrays[0].dtype
    found = np.full((len(arrays), max(1, *map(len, arrays)), *arrays[0].shape[1:]), fill, kind)
    for row, array in zip(found, arrays, strict=True):
        row[: len(array)] = array
    return torch.from_numpy(found).to(device)


class Frozen(nn.Module):
    """The embeddings are not trained here, nor stored a second time."""

    entities: Tensor  # (entities, 2 rank), scaled to a mean square of 1
    roles: Tensor  # (roles, 2 rank)
    common: Tensor  # the rows of the busiest entities, which may be meant without being named

    def __init__(self, graph: Graph, embeddings: Embeddings, busiest: Array) -> None:
        super().__init__()
        self.embeddings, self._graph = embeddings, graph
        roles = np.stack([embeddings.role_at(role, None) for role in range(len(embeddings.roles))])
        for name, vectors in (("entities", embeddings.entities), ("roles", roles)):
            self.register_buffer(name, torch.tensor(vectors / vectors.std()), persistent=False)
        self.register_buffer("common", torch.tensor(busiest), persistent=False)
        self.first_fit = lru_cache(maxsize=20_000)(self._first_fit)
        self.next_fit = lru_cache(maxsize=2_000)(self._next_fit)

    def _first_fit(self, row: int) -> Array:
        """For each role, how many facts the entity has in it."""
        fit = np.zeros(2 * len(self._graph.relations), np.float32)
        counts = self._graph.roles(int(self.embeddings.terms[row]))
        fit[list(counts)] = np.log1p(list(counts.values())) / 2
        return fit[: len(self.roles)]  # An update may have added relations.

    def _next_fit(self, role: int) -> Array:
        """For each role, the share of what this role leads to that has it."""
        return np.sqrt(self._graph.profile.overlap(role ^ 1)[: len(self.roles)])

    def batch(self, heard: Sequence[Heard]) -> Batch:
        device = self.entities.device
        states = padded([one.states for one in heard], device)
        places = torch.arange(states.shape[1], device=device)
        lengths = torch.tensor([len(one.states) for one in heard], device=device)
        ends = padded([one.spans for one in heard], device)
        inside = ((ends[..., :1] <= places) & (places < ends[..., 1:])).float()
        return Batch(
            states,
            places >= lengths[:, None],
            padded([self.embeddings.rows_of(one.terms) for one in heard], device, -1),
            inside / inside.sum(-1, keepdim=True).clamp(min=1),
            padded([one.signals for one in heard], device),
        )


def encoder_layers(width: int, layers: int) -> nn.Module:
    layer = nn.TransformerEncoderLayer(width, 4, 2 * width, 0.0, batch_first=True, norm_first=True)
    return nn.TransformerEncoder(layer, layers, nn.LayerNorm(width), enable_nested_tensor=False)

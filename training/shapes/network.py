"""Isomorphism prediction: a text encoder and a relational GCN, with contrastive co-distillation."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from agent.understanding.shapes.subgraph import FEATURES
from retriever.plan.shapes import SHAPES

_BASES, _LAYERS = 4, 2
_TEMPERATURE = 0.2


class Encoded(NamedTuple):
    items: Tensor  # (batch, words or nodes, width)
    is_real: Tensor  # (batch, words or nodes)
    pooled: Tensor  # (batch, 2 width)


class _Pool(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention = nn.Linear(width, 1)

    def forward(self, items: Tensor, is_real: Tensor) -> Encoded:
        """By attention, and by a sum, which can count."""
        weights = (self.attention(items) - 1e4 * (1 - is_real[..., None])).softmax(1)
        pooled = torch.cat([(weights * items).sum(1), (items * is_real[..., None]).sum(1) / 16], dim=-1)
        return Encoded(items, is_real, pooled)


class TextEncoder(nn.Module):
    """Reads the frozen encoder's tokens, followed by the subgraph linearised as its relations."""

    def __init__(self, dimension: int, width: int) -> None:
        super().__init__()
        self.word, self.relation = nn.Linear(dimension, width), nn.Linear(dimension, width)
        self.layers = nn.ModuleList(nn.Conv1d(width, width, 3, padding=1) for _ in range(_LAYERS))
        self.dropout, self.pool = nn.Dropout(0.15), _Pool(width)

    def forward(self, words: Tensor, relations: Tensor) -> Encoded:
        is_word, is_relation = ((one.abs().sum(-1) > 0).float() for one in (words, relations))
        states = self.word(3 * self.dropout(words))
        for layer in self.layers:
            states = states + functional.gelu(layer((states * is_word[..., None]).transpose(1, 2))).transpose(
                1, 2
            )
        items = torch.cat([states, self.relation(5 * relations)], dim=1)
        return self.pool.forward(items, torch.cat([is_word, is_relation], dim=1))


class GraphEncoder(nn.Module):
    """An R-GCN with bases (Schlichtkrull et al.), whose coefficients come from each relation's name.

    As in the paper, every node also holds the question's vector.
    """

    def __init__(self, dimension: int, width: int) -> None:
        super().__init__()
        self.node, self.question = nn.Linear(FEATURES, width), nn.Linear(dimension, width)
        self.coefficients = nn.Linear(2 * dimension, 2 * _BASES * _LAYERS)
        self.layers = nn.ModuleList(nn.Linear((_BASES + 1) * width, width) for _ in range(_LAYERS))
        self.norm, self.pool = nn.LayerNorm(width), _Pool(width)

    def forward(self, words: Tensor, relations: Tensor, nodes: Tensor, adjacency: Tensor) -> Encoded:
        question = 10 * functional.normalize(words.sum(1, keepdim=True), dim=-1)
        states, count = self.node(nodes) + self.question(question), nodes.shape[1]
        shares = self.coefficients(10 * torch.cat([relations, relations * question], dim=-1))
        shares = shares.reshape(-1, adjacency.shape[1], _BASES * _LAYERS).transpose(1, 2)
        mixed = (shares @ adjacency.flatten(2)).reshape(-1, _LAYERS, _BASES, count, count)
        for at, layer in enumerate(self.layers):
            messages = (mixed[:, at] @ states[:, None]).transpose(1, 2).flatten(2)
            states = self.norm(states + functional.gelu(layer(torch.cat([states, messages], dim=-1))))
        return self.pool.forward(states, nodes[..., 0])


class ShapeNetwork(nn.Module):
    def __init__(self, dimension: int, width: int, model: str) -> None:
        super().__init__()
        self.text = TextEncoder(dimension, width) if model != "graph" else None
        self.graph = GraphEncoder(dimension, width) if model != "text" else None
        pooled = 2 * width * (2 if model == "both" else 1)
        self.to_shape = nn.Sequential(nn.Linear(pooled, width), nn.GELU(), nn.Linear(width, len(SHAPES)))
        self.to_answer = nn.Linear(width, 1)
        self.projections = nn.ModuleList(
            nn.Sequential(nn.Linear(2 * width, width), nn.GELU(), nn.Linear(width, width)) for _ in range(2)
        )

    def encoded(
        self, words: Tensor, relations: Tensor, nodes: Tensor, adjacency: Tensor
    ) -> dict[str, Encoded]:
        found = {"text": self.text(words, relations)} if self.text else {}
        return found | ({"graph": self.graph(words, relations, nodes, adjacency)} if self.graph else {})

    def shapes(self, encoded: dict[str, Encoded]) -> Tensor:
        return self.to_shape(torch.cat([one.pooled for one in encoded.values()], dim=-1))

    def forward(self, words: Tensor, relations: Tensor, nodes: Tensor, adjacency: Tensor) -> Tensor:
        return self.shapes(self.encoded(words, relations, nodes, adjacency))

    def co_distillation(self, encoded: dict[str, Encoded]) -> Tensor:
        """Equation 3: each side finds its question among the other's, which is held still."""
        text, graph = (
            functional.normalize(project(one.pooled), dim=-1)
            for project, one in zip(self.projections, encoded.values(), strict=True)
        )
        own = torch.arange(len(text), device=text.device)
        pairs = ((text, graph.detach()), (graph, text.detach()))
        return sum(functional.cross_entropy(a @ b.T / _TEMPERATURE, own) for a, b in pairs) / 2

"""Aqua-QA's Align module (4.1): six learned tokens read the question beside the encoder's own."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor, nn

from agent.routes.predict.networks.inputs import Batch, Frozen, encoder_layers
from agent.understanding.hearing import SIGNALS
from indices.encoder import MAX_TOKENS

ENT, REL, TYPE, AND, OR, NOT = range(6)


class Aligned(NamedTuple):
    tokens: Tensor  # (batch, 6, width)
    words: Tensor  # (batch, tokens, width)
    mentions: Tensor  # (batch, mentions, width)


class Align(nn.Module):
    """Beyond the paper, each word also carries the entities that the linker found for it."""

    def __init__(self, frozen: Frozen, dimension: int, width: int, layers: int) -> None:
        super().__init__()
        self.frozen, size = frozen, frozen.entities.shape[1]
        self.tokens = nn.Parameter(0.5 * torch.randn(6, width))
        self.places = nn.Parameter(0.1 * torch.randn(MAX_TOKENS, width))
        self.word, self.entity = nn.Linear(dimension, width), nn.Linear(size, width)
        self.signal, self.gate = nn.Linear(SIGNALS, width), nn.Linear(SIGNALS, 1)
        self.layers = encoder_layers(width, layers)
        self.to_entity, self.to_role = nn.Linear(width, size), nn.Linear(width, size)
        self.negation = nn.Linear(size, size, bias=False)
        self.to_operators = nn.Parameter(torch.zeros(3, width))

    def forward(self, batch: Batch) -> Aligned:
        mentions = self.entity(self.frozen.entities[batch.mentioned]) + self.signal(batch.signals)
        marks = (batch.spans > 0).mT.float() @ (self.gate(batch.signals).sigmoid() * mentions)
        words = self.word(3 * batch.states) + self.places[: batch.states.shape[1]] + 0.5 * marks
        sequence = torch.cat([self.tokens.expand(len(words), -1, -1), words], dim=1)
        states = self.layers(sequence, src_key_padding_mask=nn.functional.pad(batch.is_padding, (6, 0)))
        return Aligned(states[:, :6], states[:, 6:], mentions + batch.spans @ states[:, 6:])

    def entity_logits(self, tokens: Tensor, rows: Tensor) -> Tensor:
        """(batch, rows)"""
        vectors = self.frozen.entities[rows]
        return self.to_entity(tokens[:, ENT]) @ vectors.T / vectors.shape[1] ** 0.5

    def role_logits(self, tokens: Tensor) -> Tensor:
        """Each role and then each negated one, (batch, 2 roles)."""
        vectors = torch.cat([self.frozen.roles, self.negation(self.frozen.roles)])
        return self.to_role(tokens[:, REL]) @ vectors.T / vectors.shape[1] ** 0.5

    def operator_logits(self, tokens: Tensor) -> Tensor:
        """And, or and not, (batch, 3)."""
        return (tokens[:, AND:] * self.to_operators).sum(-1)

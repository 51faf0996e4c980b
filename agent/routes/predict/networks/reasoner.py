"""Aqua-QA's reasoner (4.4): turns the approximated query graph into one head and one relation for ComplEx."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn

from agent.routes.predict.networks.complex import product
from agent.routes.predict.networks.extractor import Signed
from agent.routes.predict.networks.inputs import Frozen, encoder_layers, padded
from agent.understanding.hearing import Heard
from indices.encoder import MAX_TOKENS

Module = Literal["align", "decomposition", "relations"]
_MOST_ROLES = 5


class Reasoner(nn.Module):
    def __init__(
        self, frozen: Frozen, dimension: int, width: int, layers: int, without: Collection[Module] = ()
    ) -> None:
        """`without` are the modules whose part of the query graph it is not shown."""
        super().__init__()
        self.frozen, self.without, size = frozen, without, frozen.entities.shape[1]
        self.abstract = nn.Parameter(0.5 * torch.randn(2, width))
        self.places = nn.Parameter(0.1 * torch.randn(4, MAX_TOKENS, width))
        self.aligned, self.part = nn.Linear(width, width), nn.Linear(dimension, width)
        self.word, self.role = nn.Linear(dimension, width), nn.Linear(size, width)
        self.negation = nn.Linear(width, width, bias=False)
        self.layers = encoder_layers(width, layers)
        self.to_head, self.to_relation = nn.Linear(width, size), nn.Linear(width, size)

    def forward(
        self, heard: Sequence[Heard], tokens: Tensor, extracted: Sequence[Signed], rows: Tensor
    ) -> Tensor:
        """The score of each of these entities, (batch, rows). `tokens` are Align's six."""
        device = tokens.device
        listed = [np.array(one[:_MOST_ROLES], np.int64).reshape(-1, 2) for one in extracted]
        signed = padded(listed, device)
        roles = self.role(self.frozen.roles)[signed[..., 0]]
        sections = {
            "align": (self.aligned(tokens), tokens),
            "decomposition": (self.part(20 * padded(own := [one.parts for one in heard], device)), own),
            "relations": (torch.where(signed[..., 1:] > 0, self.negation(roles), roles), listed),
            "words": (self.word(3 * padded(own := [one.states for one in heard], device)), own),
        }
        sequence = [self.abstract.expand(len(heard), -1, -1)]
        is_padding = [torch.zeros(len(heard), 2, dtype=torch.bool, device=device)]
        for places, (name, (vectors, items)) in zip(self.places, sections.items(), strict=True):
            if name not in self.without:
                lengths = torch.tensor([len(item) for item in items], device=device)
                sequence.append(vectors + places[: vectors.shape[1]])
                is_padding.append(torch.arange(vectors.shape[1], device=device) >= lengths[:, None])
        states = self.layers(torch.cat(sequence, dim=1), src_key_padding_mask=torch.cat(is_padding, dim=1))
        query = product(self.to_head(states[:, 0]), self.to_relation(states[:, 1]))
        return (query @ self.frozen.entities[rows].T).float() / query.shape[1] ** 0.5

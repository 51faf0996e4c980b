"""Spells out the query graphs that Align's reading may stand for, so that they can be run and shown.

A query is its type and then a value for each of the type's slots. Entities are rows of the embeddings.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from agent.routes.predict.networks.align import Aligned
from agent.routes.predict.networks.inputs import Batch, Frozen
from agent.routes.predict.queries import FORMS

SLOTS = ["t" + form.slots for form in FORMS.values()]
LONGEST = max(map(len, SLOTS))
_NEVER = -1e4

Spelling = tuple[int, ...]


class Choices(NamedTuple):
    """Log-probabilities for each step, (batch, steps, options)."""

    types: Tensor
    entities: Tensor
    """The mentions, and then the common entities."""
    roles: Tensor


class Speller(nn.Module):
    def __init__(self, frozen: Frozen, width: int, layers: int) -> None:
        super().__init__()
        self.frozen, (roles, size) = frozen, frozen.roles.shape
        self.slot = nn.Embedding(len(SLOTS) * LONGEST + 1, width)
        self.entity, self.role = nn.Linear(size, width), nn.Linear(size, width)
        self.own_role = nn.Parameter(0.3 * torch.randn(roles, width))
        layer = nn.TransformerDecoderLayer(width, 4, 2 * width, 0.0, batch_first=True, norm_first=True)
        self.layers = nn.TransformerDecoder(layer, layers, nn.LayerNorm(width))
        self.to_type, self.to_fit = nn.Linear(width, len(SLOTS)), nn.Linear(width, 2)
        self.to_mention, self.to_entity = nn.Linear(width, width), nn.Linear(width, width)
        self.to_role, self.to_unnamed = nn.Linear(width, width), nn.Linear(width, 1)
        self._projected: Tensor | None = None

    def fits(self, spellings: Sequence[Spelling], steps: int) -> np.ndarray:
        """How well each role suits what the path has reached before each step, (batch, steps, roles)."""
        found = np.zeros((len(spellings), steps, len(self.frozen.roles)), np.float32)
        for row, spelling in zip(found, spellings, strict=True):
            slots = SLOTS[spelling[0]] if spelling else ""
            for at in (at for at in range(2, min(len(slots), steps)) if slots[at] == "r"):
                is_first = slots[at - 1] == "e"
                row[at] = (self.frozen.first_fit if is_first else self.frozen.next_fit)(spelling[at - 1])
        return found

    def forward(
        self, batch: Batch, read: Aligned, spellings: Sequence[Spelling], fits: np.ndarray, first: int = 0
    ) -> Choices:
        """From step `first` on, each seeing the values before it. One question may serve the whole batch."""
        device, (count, steps, _) = batch.states.device, fits.shape
        slots, entities, roles = np.full((3, count, steps), -1)
        for row, spelling in enumerate(spellings):
            for at, value in enumerate(spelling[: steps - 1]):
                slots[row, at + 1] = spelling[0] * LONGEST + at
                if at:
                    (entities if SLOTS[spelling[0]][at] == "e" else roles)[row, at + 1] = value
        slots, entities, roles = (torch.from_numpy(one).to(device) for one in (slots + 1, entities, roles))
        role_vectors = self.role(self.frozen.roles) + self.own_role
        named = (entities[..., None] == batch.mentioned[:, None]).float()  # (batch, steps, mentions)
        anchors = self.entity(self.frozen.entities[entities])
        anchors = anchors + named / named.sum(-1, keepdim=True).clamp(min=1) @ read.mentions
        given = self.slot(slots) + anchors * (entities >= 0)[..., None]
        given = given + role_vectors[roles] * (roles >= 0)[..., None]
        states = self.layers(
            given,
            torch.cat([read.tokens, read.words], dim=1).expand(count, -1, -1),
            tgt_mask=torch.ones(steps, steps, dtype=torch.bool, device=device).triu(1),
            memory_key_padding_mask=nn.functional.pad(batch.is_padding, (6, 0)).expand(count, -1),
        )
        states, fit = states[:, first:], torch.from_numpy(fits[:, first:]).to(device)
        scale = states.shape[-1] ** -0.5
        pointed = self.to_mention(states) @ read.mentions.mT * scale
        pointed = pointed.masked_fill(batch.mentioned[:, None] < 0, _NEVER)
        common = self.to_entity(states) @ self._common().T
        options = torch.cat([pointed, common * scale + self.to_unnamed(states) - 5], dim=-1)
        weights = self.to_fit(states) + 2
        fitting = weights[..., :1] * (fit > 0) + weights[..., 1:] * fit
        logits = self.to_type(states), options, self.to_role(states) @ role_vectors.T * scale + fitting
        return Choices(*(one.float().log_softmax(-1) for one in logits))

    def _common(self) -> Tensor:
        """Worked out once, when training is over."""
        if self.training or self._projected is None:
            projected = self.entity(self.frozen.entities[self.frozen.common])
            self._projected = None if self.training else projected
            return projected
        return self._projected

    def options(self, batch: Batch) -> Tensor:
        """The entity behind each of `Choices.entities`, (batch, options)."""
        return torch.cat([batch.mentioned, self.frozen.common.expand(len(batch.mentioned), -1)], dim=1)

    def search(self, batch: Batch, read: Aligned, width: int) -> list[tuple[Spelling, float]]:
        """A beam search for one question's likeliest queries, with their probabilities."""
        rows, at = self.options(batch)[0].unique(return_inverse=True)
        beam: list[tuple[Spelling, float]] = [((), 1.0)]
        done = []
        while beam:
            spellings, step = [spelling for spelling, _ in beam], len(beam[0][0])
            choices = self(batch, read, spellings, self.fits(spellings, step + 1), step)
            types, options, roles = (one[:, 0].exp() for one in choices)
            entities = options.new_zeros(len(beam), len(rows)).index_add_(1, at, options)
            best = {
                slot: [one.tolist() for one in chances.topk(min(width, chances.shape[1]))]
                for slot, chances in (("t", types), ("e", entities), ("r", roles))
            }
            grown, row_of = [], rows.tolist()
            for place, (spelling, chance) in enumerate(beam):
                slot = SLOTS[spelling[0]][step] if spelling else "t"
                for share, value in zip(best[slot][0][place], best[slot][1][place], strict=True):
                    grown.append(((*spelling, row_of[value] if slot == "e" else value), chance * share))
            grown = [pair for pair in sorted(grown, key=lambda pair: -pair[1])[:width] if pair[0][-1] >= 0]
            done += [pair for pair in grown if len(pair[0]) == len(SLOTS[pair[0][0]])]
            floor = 1e-3 * max(chance for _, chance in done + grown)
            beam = [pair for pair in grown if len(pair[0]) < len(SLOTS[pair[0][0]]) and pair[1] > floor]
        return done

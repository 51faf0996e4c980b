"""The scorer's network in torch, for training. The planner's network.py is its twin in NumPy."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.numpy import save_file
from torch import Tensor, nn
from torch.nn import functional

from agent.routes.planner.tables.actions import NAMES, SLOTS
from agent.routes.planner.tables.linking import CONTEXTS, TRAITS, Tie
from agent.routes.planner.tables.network import HEADS, LAYERS

SIZE = 112
_CLAIMING = [Tie.WORD, Tie.RELATED_WORD, Tie.VALUE]
_DROPOUT = 0.15


class Questions(NamedTuple):
    """B questions with T tokens each, and A arguments of which `present` marks the real ones."""

    words: Tensor  # (B, T)
    states: Tensor  # (B, T, e)
    names: Tensor  # (B, A, e)
    ties: Tensor  # (B, A, T, Tie)
    traits: Tensor  # (B, A, TRAITS)
    present: Tensor  # (B, A)


class Readings(NamedTuple):
    """R lists of S choices."""

    question: Tensor  # (R,)
    items: Tensor  # (R, S)
    slots: Tensor  # (R, S)
    allowed: Tensor  # (R, S, items)
    contexts: Tensor  # (R, S, A, CONTEXTS)
    is_choice: Tensor  # (R, S)


class Encoded(NamedTuple):
    words: Tensor
    items: Tensor
    pointers: Tensor
    claims: Tensor


def _softmax_with_none(x: Tensor, axis: int) -> Tensor:
    weights = x.clamp(max=30).exp()
    return weights / (weights.sum(axis, keepdim=True) + 1)


class Scorer(nn.Module):
    def __init__(self, vocabulary: Sequence[str], encoder_size: int) -> None:
        super().__init__()
        self.vocabulary, ties = list(vocabulary), len(Tie)
        self.words, self.actions = nn.Embedding(len(vocabulary) + 1, SIZE), nn.Embedding(len(NAMES), SIZE)
        self.slots = nn.Embedding(len(SLOTS), SIZE)
        for embedding in (self.words, self.actions, self.slots):
            nn.init.normal_(embedding.weight, std=0.2)
        self.tie_in, self.tie_out = nn.Linear(ties, 12), nn.Linear(12, 3)
        self.traits, self.names = nn.Linear(TRAITS, SIZE), nn.Linear(encoder_size, SIZE)
        self.states, self.strongest = nn.Linear(encoder_size, SIZE), nn.Linear(2 * ties, SIZE)
        self.reader = nn.LSTM(SIZE, SIZE // 2, LAYERS, batch_first=True, bidirectional=True)
        self.arguments = nn.Linear(2 * SIZE + ties, SIZE)
        self.decoder = nn.LSTM(SIZE, SIZE, batch_first=True)
        self.queries, self.avoided = nn.Linear(SIZE, HEADS * SIZE), nn.Linear(SIZE, HEADS)
        self.out, self.contexts = nn.Linear((HEADS + 2) * SIZE, SIZE), nn.Linear(SIZE, CONTEXTS + 1)
        self.check_in, self.check_actions = nn.Linear(SIZE + encoder_size + 2 * ties, 48), nn.Linear(SIZE, 48)
        self.check_out = nn.Linear(48, 1)

    def _dropped(self, x: Tensor) -> Tensor:
        return functional.dropout(x, _DROPOUT, self.training)

    def _hidden(self, x: Tensor, chance: Tensor | float) -> Tensor:
        """Whole vectors are hidden now and then, so that no reading leans on the words of one source."""
        return x * (torch.rand(x.shape[:-1]) >= chance)[..., None] if self.training else x

    def encode(self, asked: Questions) -> Encoded:
        ties, claims = asked.ties, asked.ties[..., _CLAIMING].amax(-1)
        pull = self.tie_out(self.tie_in(ties).relu())
        bias = 4 * claims - 3 - 30 * ~asked.present[:, :, None]
        arguments = self.traits(asked.traits).relu() + self.names(self._hidden(asked.names, 0.2))
        is_table = asked.traits[:, :, 0, None, None]
        strongest = torch.cat([(ties * is_table).amax(1), (ties * (1 - is_table)).amax(1)], -1)
        spelled = self.states(asked.states) + self._hidden(self.words(asked.words), 0.15)
        words = self._hidden(spelled, 0.2 * claims.amax(1)) + self.strongest(strongest)
        words = words + _softmax_with_none(pull[..., 0] + bias, 1).transpose(1, 2) @ arguments
        words = self.reader(self._dropped(functional.layer_norm(words, (SIZE,))))[0]
        gathered = _softmax_with_none(pull[..., 1] + bias, 2) @ words
        own = self.arguments(torch.cat([arguments, gathered, ties.amax(2)], -1)).tanh()
        items = torch.cat([self.actions.weight.expand(len(own), -1, -1), own], 1)
        return Encoded(words, items, pull[..., 2] + 2 * claims, claims)

    def log_chances(self, encoded: Encoded, readings: Readings) -> Tensor:
        """(R, S, items)"""
        words, items, pointers, claims = (own[readings.question] for own in encoded)
        rows, actions = torch.arange(len(words))[:, None], len(NAMES)
        previous = functional.pad(readings.items[:, :-1], (1, 0), value=NAMES.index("end"))
        taken = (claims[rows, (previous - actions).clamp(min=0)] * (previous >= actions)[..., None]).cummax(
            1
        )[0]
        left = (claims.amax(1, keepdim=True) - taken).clamp(min=0)
        slot = self.slots(readings.slots)
        chosen = items.gather(1, previous[..., None].expand(-1, -1, SIZE))
        state = self.decoder(chosen + slot + words.amax(1, keepdim=True))[0] + slot
        queries = self.queries(state).view(len(state), -1, SIZE)
        avoided = (self.avoided(state)[..., None] * taken[:, :, None]).flatten(1, 2)
        attention = (queries @ words.transpose(1, 2) / 4 + avoided).softmax(-1)
        seen = (attention @ words).view(*state.shape[:2], -1)
        out = self._dropped(self.out(torch.cat([state, seen, left @ words / 2], -1)).tanh())
        uses = self.contexts(out)
        pointed = attention.view(*state.shape[:2], HEADS, -1)[:, :, -1] @ pointers.transpose(1, 2)
        further = (2 + uses[..., -1:]) * pointed + (readings.contexts * uses[:, :, None, :-1]).sum(-1)
        scores = out @ items.transpose(1, 2) + functional.pad(further, (actions, 0))
        return scores.masked_fill(~readings.allowed, -1e4).log_softmax(-1)

    def unaccounted(self, asked: Questions, encoded: Encoded, chosen: Tensor) -> Tensor:
        """(B, T) logits, for `chosen` (B, items) that marks the items of a reading."""
        actions = chosen[:, : len(NAMES)] @ self.actions.weight / 3
        ties = [(asked.ties * chosen[:, len(NAMES) :, None, None]).amax(1), asked.ties.amax(1)]
        hidden = self.check_in(torch.cat([encoded.words, self._hidden(asked.states, 0.15), *ties], -1))
        return self.check_out((hidden + self.check_actions(actions)[:, None]).relu())[..., 0]

    def save(self, file: Path) -> None:
        weights = {name: own.detach().half().numpy() for name, own in self.state_dict().items()}
        save_file(weights, file, {"words": json.dumps(self.vocabulary)})

"""The scorer's network in NumPy, for answering. training/table_planner/network.py is its twin in torch."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from agent.routes.planner.tables.actions import NAMES
from agent.routes.planner.tables.linking import Floats, Linked

SHIPPED = Path(__file__).parent / "scorer.safetensors"
LAYERS = 2
HEADS = 3
"""Two heads read the question. The last points at words, and so at the arguments that are tied to them."""


class Encoded(NamedTuple):
    words: Floats
    """(tokens, d)"""
    items: Floats
    """(items, d): the actions, then the arguments."""
    pointers: Floats
    """(arguments, tokens)"""
    summary: Floats


class Memory(NamedTuple):
    """The decoder's, (readings, d) each."""

    hidden: Floats
    cell: Floats


def _sigmoid(x: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * x))


def _softmax(x: Floats, axis: int, with_none: bool = False) -> Floats:
    """`with_none` adds an option of score 0 that stands for none."""
    top = np.maximum(x.max(axis, keepdims=True), 0) if with_none else x.max(axis, keepdims=True)
    weights = np.exp(x - top)
    return np.asarray(weights / (weights.sum(axis, keepdims=True) + (np.exp(-top) if with_none else 0)))


def _normalized(x: Floats) -> Floats:
    centred = x - x.mean(-1, keepdims=True)
    return np.asarray(centred / np.sqrt((centred**2).mean(-1, keepdims=True) + 1e-5))


def _advanced(gates: Floats, cell: Floats) -> Memory:
    size, opened = cell.shape[-1], _sigmoid(gates)
    cell = opened[..., size : 2 * size] * cell + opened[..., :size] * np.tanh(gates[..., 2 * size : 3 * size])
    return Memory(opened[..., 3 * size :] * np.tanh(cell), cell)


class Network:
    def __init__(self, file: Path) -> None:
        with safe_open(file, "numpy") as opened:
            self._weights = {name: opened.get_tensor(name).astype(np.float32) for name in opened.keys()}  # noqa: SIM118
            self.vocabulary = {word: at for at, word in enumerate(json.loads(opened.metadata()["words"]), 1)}
        self.size = self._weights["actions.weight"].shape[1]

    def _linear(self, name: str, x: Floats) -> Floats:
        return np.asarray(x @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"])

    def _gates(self, name: str, suffix: str, x: Floats) -> tuple[Floats, Floats]:
        """What an LSTM's input adds to its gates, and the weights of its hidden state."""
        own = {
            part: self._weights[f"{name}.{part}_{suffix}"]
            for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        }
        return x @ own["weight_ih"].T + own["bias_ih"] + own["bias_hh"], own["weight_hh"].T

    def _read(self, suffix: str, x: Floats) -> Floats:
        gates, recurrent = self._gates("reader", suffix, x)
        memory, hidden = Memory(*np.zeros((2, len(recurrent)), np.float32)), []
        for own in gates:
            memory = _advanced(own + memory.hidden @ recurrent, memory.cell)
            hidden.append(memory.hidden)
        return np.array(hidden)

    def encode(self, linked: Linked) -> Encoded:
        ties, traits = linked.ties, linked.traits
        pull = self._linear("tie_out", np.maximum(self._linear("tie_in", ties), 0))
        pull[:, :, :2] += 4 * linked.claims[:, :, None] - 3
        arguments = np.maximum(self._linear("traits", traits), 0) + self._linear("names", linked.names)
        is_table = traits[:, 0, None, None]
        strongest = np.concatenate([(ties * is_table).max(0), (ties * (1 - is_table)).max(0)], axis=1)
        known = [self.vocabulary.get(token.word, 0) for token in linked.tokens]
        words = self._linear("states", linked.states) + self._weights["words.weight"][known]
        words += self._linear("strongest", strongest) + _softmax(pull[:, :, 0], 0, True).T @ arguments
        words = _normalized(words)
        for layer in range(LAYERS):
            both = [self._read(f"l{layer}", words), self._read(f"l{layer}_reverse", words[::-1])[::-1]]
            words = np.concatenate(both, axis=1)
        gathered = _softmax(pull[:, :, 1], 1, True) @ words
        own = np.concatenate([arguments, gathered, ties.max(1)], axis=1)
        items = np.concatenate([self._weights["actions.weight"], np.tanh(self._linear("arguments", own))])
        return Encoded(words, items, pull[:, :, 2] + 2 * linked.claims, words.max(0))

    def start(self) -> Memory:
        return Memory(*np.zeros((2, 1, self.size), np.float32))

    def step(
        self,
        encoded: Encoded,
        memory: Memory,
        previous: NDArray[np.intp],
        slots: NDArray[np.intp],
        taken: Floats,
        left: Floats,
        contexts: Floats,
    ) -> tuple[Floats, Memory]:
        """(readings, items) the score of each next choice.

        `taken` (readings, tokens) marks the words that the choices so far account for, and `left` those that
        name something and are not taken. `contexts` is (readings, arguments, CONTEXTS).
        """
        slot = self._weights["slots.weight"][slots]
        gates, recurrent = self._gates("decoder", "l0", encoded.items[previous] + slot + encoded.summary)
        memory = _advanced(gates + memory.hidden @ recurrent, memory.cell)
        state = memory.hidden + slot
        queries = self._linear("queries", state).reshape(len(state), HEADS, self.size)
        avoided = self._linear("avoided", state)[:, :, None] * taken[:, None]
        attention = _softmax(queries @ encoded.words.T / 4 + avoided, 2)
        seen = (attention @ encoded.words).reshape(len(state), -1)
        out = np.tanh(self._linear("out", np.concatenate([state, seen, left @ encoded.words / 2], axis=1)))
        scores = out @ encoded.items.T
        uses = self._linear("contexts", out)
        scores[:, len(NAMES) :] += (2 + uses[:, -1:]) * (attention[:, -1] @ encoded.pointers.T)
        scores[:, len(NAMES) :] += (contexts @ uses[:, :-1, None])[:, :, 0]
        return scores, memory

    def unaccounted(self, linked: Linked, encoded: Encoded, chosen: list[int]) -> Floats:
        """(tokens,) the chance that each word asks for something that the chosen items do not give."""
        used = [at - len(NAMES) for at in chosen if at >= len(NAMES)]
        actions = encoded.items[sorted({at for at in chosen if at < len(NAMES)})].sum(0) / 3
        ties = [linked.ties[used].max(0), linked.ties.max(0)]
        hidden = self._linear("check_in", np.concatenate([encoded.words, linked.states, *ties], axis=1))
        return _sigmoid(
            self._linear("check_out", np.maximum(hidden + self._linear("check_actions", actions), 0))
        )[:, 0]


@cache
def shipped() -> Network:
    return Network(SHIPPED)

"""A question as the networks get it: the encoder's token vectors, the linker's mentions, sub-questions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from agent.understanding.decomposition import MOST_PARTS, local_parts
from agent.understanding.knowledge import Knowledge
from indices.embeddings.tables import EntityRows
from indices.encoder import Vectors
from indices.storage.arrays import Array
from indices.terms import TermKind
from retriever.linking.mentions import Mention, is_whole
from retriever.linking.tokens import first_of, last_of, tokenize, union

MENTIONS = 10
SIGNALS = 6


@dataclass(frozen=True, slots=True)
class Heard:
    states: Array  # (tokens, d), in 16 bits
    terms: Array  # (mentions,)
    spans: Array  # (mentions, 2): the first token and the one after the last
    signals: Vectors  # (mentions, SIGNALS)
    parts: Array  # (sub-questions, d)
    strays: tuple[str, ...] = ()
    """Words with a capital that belong to no name of the graph."""
    unembedded: tuple[int, ...] = ()
    """Entities that are named in full and have no vector."""

    @property
    def whole(self) -> list[int]:
        """The terms whose name is given in full."""
        return list(dict.fromkeys(self.terms[self.signals[:, 0] > 0].tolist()))

    @property
    def places(self) -> dict[int, int]:
        """Where each term is mentioned best."""
        return dict(zip(self.terms[::-1].tolist(), self.spans[::-1, 0].tolist(), strict=True))


def hear(
    question: str, knowledge: Knowledge, embeddings: EntityRows | None = None, parts: Sequence[str] = ()
) -> Heard:
    """`parts` are a model's sub-questions. Without them, the question is split by rule."""
    tokens, encoder = tokenize(question), knowledge.graph.encoder
    states, offsets = encoder.states(question)
    found = knowledge.entities.link(tokens)
    weighed = [(knowledge.weights.factor(one.signals).score, one) for one in found if not one.family]
    lacking = [one for _, one in weighed if embeddings and embeddings.rows_of(np.array(one.terms[:1]))[0] < 0]
    weighed = [pair for pair in weighed if pair[1] not in lacking]
    best = sorted(weighed, key=lambda pair: (not is_whole(pair[1].signals), -pair[0]))[:MENTIONS]
    wholes = [one.mask for _, one in best if is_whole(one.signals)]
    starts = [start for start, _ in offsets[1:-1]]

    def span(first: int, last: int) -> tuple[int, int]:
        low, high = np.searchsorted(starts, [tokens[first].start, tokens[last].end]).tolist()
        # A long question is cut by the encoder, and what lies beyond falls on its closing token.
        return low + 1, max(high, low + 1) + 1

    def signals(score: float, one: Mention) -> list[float]:
        is_inside = any(mask != one.mask and mask & one.mask == one.mask for mask in wholes)
        size = math.log1p(knowledge.entities.facts_of(one.terms[0])) / 4
        is_exact = "shape exact" in one.signals
        return [is_whole(one.signals), is_exact, is_inside, score / 5, size, math.log(one.mask.bit_count())]

    if parts:
        vectors = encoder.encode(parts[:MOST_PARTS])
    else:
        runs = [span(*run) for run in local_parts(tokens, union(wholes))]
        vectors = np.stack([states[low:high].mean(axis=0) for low, high in runs or [(0, len(states))]])
    spelled_out = (one.terms[0] for one in lacking if is_whole(one.signals))
    named = union(one.mask for one in found)
    return Heard(
        states.astype(np.float16),
        np.array([one.terms[0] for _, one in best], np.int64),
        np.array([span(first_of(one.mask), last_of(one.mask)) for _, one in best], np.int64).reshape(-1, 2),
        np.array([signals(*pair) for pair in best], np.float32).reshape(-1, SIGNALS),
        (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float16),
        tuple(
            one.text for at, one in enumerate(tokens) if one.capital and one.content and not named >> at & 1
        ),
        tuple(term for term in spelled_out if knowledge.graph.terms.kind(term) == TermKind.ENTITY),
    )

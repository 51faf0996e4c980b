"""The trained part `shapes`: a prior for the planner, and a check on generated queries. It needs no torch."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from agent.answering.answer import Answer
from agent.answering.results import with_note
from agent.planner.knowledge import Knowledge
from agent.planner.local import Readings
from agent.predict.hearing import hear
from agent.shapes.parts import NETWORK
from agent.shapes.subgraph import Subgraph, subgraph
from indices.index import Index
from indices.storage.arrays import Array
from retriever.plan.parser import parse
from retriever.plan.shapes import DESCRIPTIONS, SHAPES, shape_of
from retriever.sparql.shapes import shape_of_query

_SURE = 0.8
_LEAST = 0.02

Chances = dict[str, float]


def network_inputs(states: Sequence[Array], graphs: Sequence[Subgraph]) -> dict[str, Array]:
    words = np.zeros((len(states), max(map(len, states)), states[0].shape[1]), np.float32)
    for row, own in zip(words, states, strict=True):
        row[: len(own)] = own
    return {
        "words": words,
        "relations": np.stack([one.relations for one in graphs]).astype(np.float32),
        "nodes": np.stack([one.features for one in graphs]),
        "adjacency": np.stack([one.adjacency() for one in graphs]),
    }


class ShapePrior:
    def __init__(
        self, folder: Path, index: Index, knowledge: Knowledge, with_graph: bool, weight: float
    ) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._network = onnxruntime.InferenceSession(folder / NETWORK, options, ["CPUExecutionProvider"])
        self._index, self._knowledge, self._with_graph, self.weight = index, knowledge, with_graph, weight

    def chances(self, question: str) -> Chances:
        if self._with_graph:
            heard = hear(question, self._knowledge)
            states, graph = heard.states, subgraph(self._index, heard)
        else:
            states = self._index.encoder.states(question)[0]
            graph = Subgraph.empty(states.shape[1])
        given = network_inputs([states], [graph])
        (logits,) = self._network.run(
            None, {one.name: given[one.name] for one in self._network.get_inputs()}
        )[0]
        return dict(zip(SHAPES, np.exp(logits - np.logaddexp.reduce(logits)).tolist(), strict=True))

    def applied(self, readings: Readings) -> Readings:
        if not self.weight or len(readings.ranked) < 2:
            return readings
        return reranked(readings, self.chances(readings.space.question.text), self.weight)

    def flagged(self, answer: Answer) -> Answer:
        """With a note, if its query surely has another shape than the question calls for."""
        own = shape_of(parse(answer.plan, 200)) if answer.plan else shape_of_query(answer.sparql or "")
        if own is None:
            return answer
        wanted, chance = max(self.chances(answer.question).items(), key=lambda item: item[1])
        if wanted == own or chance < _SURE:
            return answer
        note = f"the query has {DESCRIPTIONS[own]}, and the question seems to ask for {DESCRIPTIONS[wanted]}"
        return with_note(answer, note).model_copy(update={"confidence": round(answer.confidence / 2, 4)})


def reranked(readings: Readings, chances: Chances, weight: float) -> Readings:
    """A reading of a less likely shape loses score. One of none of the five is left as it is."""
    best = max(chances.values())

    def loss(shape: str | None) -> float:
        return -math.log(max(chances[shape] / best, _LEAST)) if shape else 0.0

    scored = [replace(one, score=one.score - weight * loss(shape_of(one.plan))) for one in readings.ranked]
    return readings._replace(ranked=sorted(scored, key=lambda one: -one.score))

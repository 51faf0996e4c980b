"""The trained part `shapes`: how likely a question is to call for each shape of query. It needs no torch."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from agent.understanding.hearing import hear
from agent.understanding.knowledge import Knowledge
from agent.understanding.shapes.parts import NETWORK
from agent.understanding.shapes.subgraph import Subgraph, subgraph
from indices.index import Index
from indices.storage.arrays import Array
from retriever.plan.shapes import SHAPES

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

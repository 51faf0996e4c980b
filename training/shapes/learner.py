"""One shape model with its tasks: the loss, the scores and the export."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from agent.understanding.shapes.parts import NETWORK
from agent.understanding.shapes.prior import network_inputs
from agent.understanding.shapes.subgraph import NODES
from indices.storage.arrays import Array
from retriever.plan.shapes import SHAPES
from training.aqua.walks import Walks
from training.fitting import Figures
from training.shapes.examples import Example
from training.shapes.forms import FormWriter
from training.shapes.knobs import ShapeKnobs
from training.shapes.network import Encoded, ShapeNetwork

_DISTILLED = 0.3
"""The weight of co-distillation beside the tasks. The paper's is 1."""


class Learner(nn.Module):
    def __init__(self, examples: Sequence[Example], roles: int, knobs: ShapeKnobs) -> None:
        super().__init__()
        self._knobs = knobs
        self.network = ShapeNetwork(examples[0].states.shape[1], knobs.width, knobs.model)
        self.writer = FormWriter(roles, knobs.width)
        # Macro-F1 counts a rare shape as much as a common one.
        counts = torch.bincount(torch.tensor([one.shape for one in examples]), minlength=len(SHAPES))
        self.register_buffer("balance", counts.clamp(min=1) ** -0.5)

    def _inputs(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        given = network_inputs([one.states for one in examples], [one.graph for one in examples])
        return {name: torch.from_numpy(array).to(self.balance.device) for name, array in given.items()}

    def loss(self, examples: Sequence[Example]) -> Tensor:
        encoded, costs = self.network.encoded(**self._inputs(examples)), []
        if "shape" in self._knobs.tasks:
            shapes = torch.tensor([one.shape for one in examples], device=self.balance.device)
            costs.append(functional.cross_entropy(self.network.shapes(encoded), shapes, self.balance))
        if len(encoded) == 2:
            costs.append(_DISTILLED * self.network.co_distillation(encoded))
        lessons = [one.lesson for one in examples if one.lesson] if "answers" in self._knobs.tasks else []
        if lessons and "text" in encoded:
            heard, queries = [one.heard for one in lessons], [one.query for one in lessons]
            costs.append(self.writer.loss(encoded["text"], heard, queries))
        if lessons and "graph" in encoded:
            marks = [
                np.isin(one.graph.terms, own.answers) for one, own in zip(examples, lessons, strict=True)
            ]
            truths = torch.tensor(np.stack([np.pad(own, (0, NODES - len(own))) for own in marks])).to(
                self.balance
            )
            logits, is_real = self.network.to_answer(encoded["graph"].items)[..., 0], encoded["graph"].is_real
            costs.append(4 * functional.binary_cross_entropy_with_logits(logits, truths, is_real))
        return sum(costs)

    @torch.inference_mode()
    def predicted(self, examples: Sequence[Example]) -> Array:
        runs = (examples[first : first + 32] for first in range(0, len(examples), 32))
        return np.concatenate([self.network(**self._inputs(run)).argmax(-1).cpu().numpy() for run in runs])

    @torch.inference_mode()
    def hits_at_k(self, examples: Sequence[Example], walks: Walks) -> Figures:
        """The share of a question's K answers among the first K that each encoder gives."""
        shares: dict[str, list[float]] = {}
        for example in examples:
            if (lesson := example.lesson) and (count := len(lesson.answers)):
                for name, own in self.network.encoded(**self._inputs([example])).items():
                    is_text = name == "text"
                    ranked = (
                        self.writer.ranked(own, lesson.heard, walks) if is_text else self._nodes(own, example)
                    )
                    shares.setdefault(name, []).append(np.isin(ranked[:count], lesson.answers).sum() / count)
        return {name: round(float(np.mean(own)), 4) for name, own in shares.items()}

    def _nodes(self, graph: Encoded, example: Example) -> list[int]:
        logits = self.network.to_answer(graph.items)[0, : len(example.graph.terms), 0].cpu().numpy()
        return list(example.graph.terms[np.argsort(-logits)])

    def export(self, example: Example, folder: Path) -> None:
        given = self.cpu()._inputs([example])
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                self.network,
                tuple(given.values()),
                folder / NETWORK,
                input_names=list(given),
                output_names=["logits"],
                dynamic_axes={"words": {1: "tokens"}},
                dynamo=False,
            )


def f1_scores(truths: Sequence[int], predicted: Array) -> Figures:
    """Of each shape that occurs or is predicted, and their mean."""
    scores = {}
    for at, shape in enumerate(SHAPES):
        is_true, is_said = np.equal(truths, at), predicted == at
        if total := is_true.sum() + is_said.sum():
            scores[shape] = float(2 * (is_true & is_said).sum() / total)
    return {
        name: round(value, 4)
        for name, value in {"macro": float(np.mean([*scores.values()])), **scores}.items()
    }

"""Fits the shipped classifiers: `python -m training.reader.classifiers corpus`."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import save_file
from scipy.optimize import minimize
from scipy.special import log_softmax

from agent.routes.read.classifiers import ANSWER_TYPES, SHIPPED, AnswerType, features
from indices.encoder import Encoder, Vectors
from indices.storage.arrays import Array
from retriever.plan import nodes as n
from retriever.plan.parser import parse
from retriever.plan.walk import walk
from training.planner.corpus import domains

_DECAY = 1e-5
_HELD_OUT = 5
_SORTS: dict[type[n.Plan], AnswerType] = {
    n.Terms: "entity",
    n.Times: "time",
    n.Number: "number",
    n.Truth: "yes/no",
}


class Labelled(NamedTuple):
    question: str
    complex: bool
    wants: AnswerType
    held_out: bool


def labelled(corpus: Path) -> Iterator[Labelled]:
    """Each question's plan gives its labels. One domain in five, and one summary in five, is held out."""
    for number, folder in enumerate(domains(corpus)):
        for line in (folder / "questions.tsv").read_text(encoding="utf-8").splitlines():
            kind, question, text = line.split("\t")
            if text == "-" or ">>" in question:
                continue
            plan = parse(text)
            wants = next((wants for sort, wants in _SORTS.items() if isinstance(plan, sort)), None)
            if wants and not (kind == "value" and wants == "entity"):
                yield Labelled(question, _is_complex(plan), wants, number % _HELD_OUT == 0)
    for number, line in enumerate((corpus / "summaries.txt").read_text(encoding="utf-8").splitlines()):
        yield Labelled(line, False, "summary", number % _HELD_OUT == 0)


def _is_complex(plan: n.Plan) -> bool:
    times = (node.times for node in walk(plan) if isinstance(node, n.Timed))
    return any(isinstance(node, n.Facts) for time in times for node in walk(time))


def fit_head(inputs: Vectors, labels: Array, classes: int) -> Vectors:
    """Softmax regression, (features, classes). A rare class's examples weigh more, by the square root."""
    targets = np.eye(classes)[labels]
    weights = (1 / np.sqrt(targets.sum(axis=0).clip(min=1)))[labels, None]
    weights /= weights.sum()

    def loss(flat: Array) -> tuple[float, Array]:
        head = flat.reshape(-1, classes)
        logs = log_softmax(inputs @ head.astype(np.float32), axis=1)
        errors = (weights * (np.exp(logs) - targets)).astype(np.float32)
        value = -(weights * targets * logs).sum() + _DECAY * flat @ flat / 2
        return float(value), (inputs.T @ errors + _DECAY * head).ravel()

    found = minimize(loss, np.zeros(inputs.shape[1] * classes), jac=True, method="L-BFGS-B")
    return np.asarray(found.x.reshape(-1, classes), np.float32)


def fit(examples: Sequence[Labelled], out: Path) -> dict[str, float]:
    """Saves heads that are fitted to all the examples, and gives the accuracy of ones fitted without some."""
    encoder = Encoder()
    inputs = features(encoder, [example.question for example in examples])
    held = np.array([example.held_out for example in examples])
    tasks = {
        "question_type": (np.array([int(example.complex) for example in examples]), 2),
        "answer_type": (np.array([ANSWER_TYPES.index(e.wants) for e in examples]), len(ANSWER_TYPES)),
    }
    accuracy, heads = {}, {}
    for name, (labels, classes) in tasks.items():
        guesses = (inputs[held] @ fit_head(inputs[~held], labels[~held], classes)).argmax(axis=1)
        accuracy[name] = round(float((guesses == labels[held]).mean()), 3)
        heads[name] = fit_head(inputs, labels, classes)
    save_file(heads, out, {"encoder": encoder.fingerprint})
    return accuracy


if __name__ == "__main__":
    print(fit(list(labelled(Path(sys.argv[1]))), SHIPPED))

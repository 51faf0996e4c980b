"""Model-written questions with their plans, over invented graphs, and the choice of the most similar."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from indices.encoder import Encoder

_NAME = re.compile(r"(?<=\s)[A-Z][\w'-]*(?: [A-Z][\w'-]*)*")
_YEAR = re.compile(r"\b\d{4}\b")


@dataclass(frozen=True, slots=True)
class Example:
    question: str
    plan: str


def read_examples() -> list[Example]:
    lines = files("agent.routes.model").joinpath("examples.jsonl").read_text(encoding="utf-8").splitlines()
    return [Example(**json.loads(line)) for line in lines]


def _shape(question: str) -> str:
    """The question without its names and years, which would otherwise decide what is similar."""
    return _YEAR.sub("2000", _NAME.sub("X", question))


class Examples:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._examples = read_examples()

    @cached_property
    def _vectors(self) -> NDArray[np.float32]:
        return self._encoder.encode([_shape(example.question) for example in self._examples])

    def nearest(self, question: str, count: int) -> list[Example]:
        """The most similar last, next to the question in the prompt."""
        order = np.argsort(self._vectors @ self._encoder.vector(_shape(question)), kind="stable")
        return [self._examples[position] for position in order[-count:]]

"""SHRA's classifiers of question type and answer type (C.1), as linear heads on the encoder."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple, get_args

import numpy as np
from safetensors import safe_open

from indices.encoder import Encoder, Vectors
from retriever.lexicon.words import QUESTION_WORDS
from retriever.linking.tokens import Token, tokenize

AnswerType = Literal["entity", "time", "number", "yes/no", "summary"]
ANSWER_TYPES: tuple[AnswerType, ...] = get_args(AnswerType)
SHIPPED = Path(__file__).with_name("classifiers.safetensors")

_ASKING_WORDS = 4


class Classes(NamedTuple):
    complex: bool
    """Whether the time of one fact limits the facts that are asked about."""
    wants: AnswerType
    certainty: float
    """The probability of `wants`."""


def views(question: str) -> tuple[str, str]:
    """The question without its particular names and numbers, and the words with which it asks."""
    words = [word for word, _ in groupby(map(_general, tokenize(question)))]
    asks_at = next((at for at, word in enumerate(words) if word in QUESTION_WORDS), 0)
    return " ".join(words), " ".join(words[:1] * (asks_at > 0) + words[asks_at : asks_at + _ASKING_WORDS])


def _general(token: Token) -> str:
    if token.word.isdigit():
        return "2000"
    return "x" if token.capital and token.content else token.word


def features(encoder: Encoder, questions: Sequence[str]) -> Vectors:
    """(n, 2d + 1)"""
    whole, asking = zip(*map(views, questions), strict=True)
    return np.hstack([encoder.encode(whole), encoder.encode(asking), np.ones((len(whole), 1), np.float32)])


class Classifiers:
    def __init__(self, encoder: Encoder, path: Path = SHIPPED) -> None:
        """The heads fit the default encoder, which is loaded if the index has another."""
        with safe_open(path, "numpy") as file:
            self._question_type = file.get_tensor("question_type")  # (2d + 1, 2)
            self._answer_type = file.get_tensor("answer_type")  # (2d + 1, answer types)
            self._encoder = encoder if encoder.fingerprint == file.metadata()["encoder"] else Encoder()
        self._encoder.vector("ready")

    def classify(self, question: str) -> Classes:
        vector = features(self._encoder, [question])[0]
        logits = vector @ self._answer_type
        certainty = 1 / float(np.exp(logits - logits.max()).sum())
        return Classes(
            bool((vector @ self._question_type).argmax()), ANSWER_TYPES[logits.argmax()], certainty
        )

"""Sets of terms to which each belongs by some degree."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from retriever.execution.arrays import NOTHING, Floats, Ints, run_starts


class Fuzzy(NamedTuple):
    """The terms ascend. One that is not listed scores 0."""

    terms: Ints
    scores: Floats

    @classmethod
    def crisp(cls, terms: Ints) -> Fuzzy:
        return cls(terms, np.ones(len(terms)))

    def of(self, terms: Ints) -> Floats:
        if not len(self.terms):
            return np.zeros(len(terms))
        at = np.minimum(self.terms.searchsorted(terms), len(self.terms) - 1)
        return np.where(self.terms[at] == terms, self.scores[at], 0.0)

    def score(self, term: int) -> float:
        return float(self.of(np.array([term]))[0])

    def times(self, factors: Floats) -> Fuzzy:
        scores = self.scores * factors
        return Fuzzy(self.terms[scores > 0], scores[scores > 0])

    def both(self, other: Fuzzy) -> Fuzzy:
        return self.times(other.of(self.terms))

    def without(self, other: Fuzzy) -> Fuzzy:
        return self.times(1 - other.of(self.terms))

    def either(self, other: Fuzzy) -> Fuzzy:
        """The higher score, so that each answer rests on one chain of facts and guesses never add up to 1."""
        terms, scores = np.concatenate([self.terms, other.terms]), np.concatenate([self.scores, other.scores])
        best = best_of_each(terms, scores)
        return Fuzzy(terms[best], scores[best])

    def ranked(self) -> Ints:
        """Positions, the highest score first."""
        return np.argsort(-self.scores, kind="stable")


EMPTY = Fuzzy(NOTHING, np.empty(0))


def best_of_each(terms: Ints, scores: Floats) -> Ints:
    """The position of each term's highest score, in the order of the terms."""
    order = np.lexsort((-scores, terms))
    return order[run_starts(terms[order])]


def mixture(parts: Sequence[tuple[Fuzzy, float]]) -> Fuzzy:
    """The weighted sum."""
    terms, at = np.unique(np.concatenate([NOTHING, *(one.terms for one, _ in parts)]), return_inverse=True)
    scores = np.concatenate([EMPTY.scores, *(one.scores * weight for one, weight in parts)])
    return Fuzzy(terms, np.bincount(at, scores, len(terms)).astype(np.float64))

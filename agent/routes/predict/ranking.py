"""From the readings of a question to its answers in order: the known ones, then the likely ones."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indices.embeddings.tables import HIGHEST_SCORE
from indices.index import Index
from retriever.execution.arrays import Ints
from retriever.execution.session import LocalSession
from retriever.plan import nodes as n
from retriever.soft.execution import Link, SoftRun
from retriever.soft.fuzzy import Fuzzy, mixture
from retriever.soft.links import Links

SURE = 0.5
"""The probability from which an approximated reading's answers count as known."""
MOST_READINGS = 24
_RUN_SOFTLY = 4
"""The less likely readings follow only known facts."""


class Reading(NamedTuple):
    plan: n.Terms
    chance: float


class Readings:
    """An answer scores the sum, over the readings, of their chance times its score in each."""

    def __init__(
        self, index: Index, session: LocalSession, links: Links, readings: Sequence[Reading]
    ) -> None:
        self.soft, exact = SoftRun(index, session, links), SoftRun(index, session, None)
        self._session, self.best = session, readings[0]
        self._runs = [(one, self.soft if at < _RUN_SOFTLY else exact) for at, one in enumerate(readings)]
        self.scores = mixture([(run.terms(one.plan), one.chance) for one, run in self._runs])

    def known(self) -> Ints:
        return self._session.term_ids(self.best.plan)

    def supports(self, terms: Sequence[int]) -> list[list[Link]]:
        """Each in the reading that gives the term most of its score."""
        shares = [one.chance * run.terms(one.plan).of(np.array(terms, np.int64)) for one, run in self._runs]
        chosen = (self._runs[at] for at in np.argmax(shares, axis=0).tolist())
        return [
            list(dict.fromkeys(run.support(reading.plan, term)))
            for term, (reading, run) in zip(terms, chosen, strict=True)
        ]


def blended(soft: Fuzzy, reasoned: Fuzzy, share: float) -> Fuzzy:
    return mixture([(one, weight) for one, weight in ((soft, 1 - share), (reasoned, share)) if weight])


def in_order(scores: Fuzzy, known: Ints, most: int) -> tuple[list[int], list[tuple[int, float]]]:
    """The known terms, and at most so many others with their scores."""
    ranked = scores.ranked()
    others = ranked[~np.isin(scores.terms[ranked], known)][:most]
    likely = zip(
        scores.terms[others].tolist(), np.minimum(scores.scores[others], HIGHEST_SCORE).tolist(), strict=True
    )
    return known[np.argsort(-scores.of(known), kind="stable")].tolist(), list(likely)

"""The links that an entity may lack, with calibrated scores."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from indices.embeddings.tables import Embeddings
from indices.time.parsing import parse_time
from retriever.execution.arrays import Ints
from retriever.result import Window
from retriever.soft.fuzzy import EMPTY, Fuzzy

_KEPT = 100
_LEAST_SCORE = 1e-4

Periods = tuple[int, ...] | None
"""Positions among the embeddings' periods. None is any time."""


class Links:
    """Threads may share it."""

    def __init__(self, embeddings: Embeddings) -> None:
        self.embeddings = embeddings
        self._role = lru_cache(maxsize=256)(self._role_at)
        self._from = lru_cache(maxsize=20_000)(self._predict)

    def can_follow(self, role: int) -> bool:
        return role in self.embeddings.trained_roles

    def missing(self, source: int, role: int, periods: Periods, known: Ints) -> Fuzzy:
        """`known` are the terms that the source is linked to already."""
        return self._from(source, role, periods, np.unique(known).astype(np.int64).tobytes())

    def _role_at(self, role: int, periods: Periods) -> np.ndarray:
        return self.embeddings.role_at(role, None if periods is None else np.array(periods))

    def _predict(self, source: int, role: int, periods: Periods, known: bytes) -> Fuzzy:
        tables = self.embeddings
        if (row := tables.rows_of(np.array([source])).item()) < 0:
            return EMPTY
        likely = tables.likely(row, self._role(role, periods), tables.rows_of(np.frombuffer(known, np.int64)))
        scores = likely.scores(tables.calibration)[:_KEPT]
        terms = tables.terms[likely.rows[:_KEPT]]
        kept = np.flatnonzero(scores >= _LEAST_SCORE)
        kept = kept[terms[kept].argsort()]
        return Fuzzy(terms[kept], scores[kept])

    def periods(self, tests: Sequence[Sequence[Window]]) -> tuple[Periods, bool]:
        """The periods that lie in some window of every test, and whether those reach beyond all the facts."""
        tables = self.embeddings
        if not tests or not len(tables.periods):
            return None, False
        inside, is_outside = np.ones(len(tables.periods), np.bool_), False
        for windows in tests:
            any_window = np.zeros_like(inside)
            for first, last in map(_seconds, windows):
                any_window[tables.period_at(first) : tables.period_at(last) + 1] = True
                longest = np.diff(tables.periods).max()
                is_outside |= bool(last < tables.periods[0] or first >= tables.periods[-1] + longest)
            inside &= any_window
        return tuple(np.flatnonzero(inside).tolist()), is_outside


def _seconds(window: Window) -> tuple[int, int]:
    """The first and the last."""
    start, end = (parse_time(text) if text else None for text in (window.start, window.end))
    first = -(2**62) if start is None else start.hi if window.test == "after" else start.lo
    return first, 2**62 if end is None else (end.lo if window.test == "before" else end.hi) - 1

"""The times that terms stand for, as arrays. The index stores them as text, so each is read once."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from retriever.execution.arrays import Ints, unique

if TYPE_CHECKING:
    from indices.index import Index

_UNREAD = -1


class TimeValues:
    def __init__(self, index: Index) -> None:
        self._index = index

    @cached_property
    def _columns(self) -> tuple[Ints, Ints]:
        size = len(self._index.terms)
        return np.zeros(size, np.int64), np.full(size, _UNREAD, np.int8)

    def of(self, terms: Ints, check_clock: Callable[[], None]) -> tuple[Ints, Ints]:
        """The first second and the precision of each term, which must be a time."""
        lo, precision = self._columns
        for term in unique(terms[precision[terms] == _UNREAD]).tolist():
            check_clock()
            time = self._index.terms.time(term)
            # The precision goes last: it tells other threads that the term has been read.
            lo[term], precision[term] = time.lo, time.precision
        return lo[terms], precision[terms].astype(np.uint8)

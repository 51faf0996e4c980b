"""What runs SPARQL, be it the embedded store or an endpoint, and what it gives back."""

from __future__ import annotations

import math
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from time import monotonic, sleep
from typing import TYPE_CHECKING, Protocol

from indices.errors import InputError
from indices.rdf.triples import Node
from retriever.graph import TimeLimitError

if TYPE_CHECKING:
    from threading import Event

ROW_LIMIT = 10_000
_POLL_SECONDS = 0.05

Row = tuple[Node | None, ...]


class QueryError(InputError):
    """A query is not SPARQL, or does more than read the graph."""


@dataclass(frozen=True, slots=True)
class Solutions:
    """The rows of a SELECT, with None for what is unbound, or the `truth` of an ASK."""

    variables: tuple[str, ...] = ()
    rows: tuple[Row, ...] = ()
    truth: bool | None = None
    cut: bool = False
    """Whether there were more rows than the limit."""


@dataclass(frozen=True, slots=True)
class Limits:
    length: int = 1_000_000
    """The characters of a query."""
    memory_mb: int = 2048
    """For each worker process."""

    def check_text(self, query: str) -> None:
        if len(query) > self.length:
            raise QueryError(
                f"The query has {len(query):,} characters, and the limit is {self.length:,} "
                "(TKGQA_MAX_QUERY_LENGTH)."
            )
        if not query.strip():
            raise QueryError("The query is empty.")
        if query.encode(errors="replace").decode() != query:
            raise QueryError("The query is not valid UTF-8 text.")


class Deadline:
    def __init__(self, seconds: float, stop: Event | None = None) -> None:
        self._seconds, self._stop = seconds, stop
        self._end = monotonic() + seconds

    def left(self) -> float:
        """The seconds that are left. Raises if there are none, or if the query was stopped."""
        if self._stop and self._stop.is_set():
            raise CancelledError("The question was stopped.")
        if (left := self._end - monotonic()) <= 0:
            raise TimeLimitError(f"The query was stopped at the time limit of {self._seconds:g} s.")
        return left

    def sleep(self, seconds: float) -> None:
        end = monotonic() + seconds
        while (rest := end - monotonic()) > 0:
            sleep(min(rest, self.left(), _POLL_SECONDS))

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For work that is not the query's own."""
        left, self._end = self.left(), math.inf
        try:
            yield
        finally:
            self._end = monotonic() + left


class Engine(Protocol):
    def solve(
        self, query: str, time_limit: float, row_limit: int = ROW_LIMIT, stop: Event | None = None
    ) -> Solutions:
        """Raises QueryError, TimeLimitError or, once `stop` is set, `concurrent.futures.CancelledError`."""

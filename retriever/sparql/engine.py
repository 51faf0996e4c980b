"""What runs SPARQL, be it the embedded store or an endpoint, and what it gives back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from indices.errors import InputError

if TYPE_CHECKING:
    from threading import Event

    from indices.rdf.triples import Node

ROW_LIMIT = 10_000


class QueryError(InputError):
    """A query is not SPARQL, or does more than read the graph."""


@dataclass(frozen=True, slots=True)
class Solutions:
    """The rows of a SELECT, with None for what is unbound, or the `truth` of an ASK."""

    variables: tuple[str, ...] = ()
    rows: tuple[tuple[Node | None, ...], ...] = ()
    truth: bool | None = None
    cut: bool = False
    """Whether there were more rows than the limit."""


class Engine(Protocol):
    def solve(
        self, query: str, time_limit: float, row_limit: int = ROW_LIMIT, stop: Event | None = None
    ) -> Solutions:
        """Raises QueryError, TimeLimitError or, once `stop` is set, `concurrent.futures.CancelledError`."""

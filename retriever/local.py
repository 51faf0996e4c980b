"""The `Graph` of an index on disk."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from retriever.execution.scope import Scope
from retriever.execution.session import LocalSession
from retriever.execution.time_values import TimeValues
from retriever.graph import ROW_LIMIT, TIME_LIMIT, Session
from retriever.indexed import IndexedGraph
from retriever.relational.session import RelationalSession, RowLimits

if TYPE_CHECKING:
    from pathlib import Path
    from threading import Event

    from indices.index import Index
    from indices.time.value import Time
    from retriever.sparql.engine import Engine, Limits


class LocalGraph(IndexedGraph):
    """Threads may share a graph, but each needs its own session."""

    def __init__(
        self, index: Index, home: Path | None = None, limits: Limits | None = None, row_limit: int = ROW_LIMIT
    ) -> None:
        index.need_facts("Running plans locally")
        super().__init__(index)
        self._home, self._limits = home, limits
        self._row_limits = RowLimits(row_limit, limits.memory_mb) if limits else RowLimits(row_limit)
        self._time_values = TimeValues(index)

    @cached_property
    def engine(self) -> Engine:
        from retriever.sparql.store import Store

        return Store(self.index, self._home, self._limits)

    def roles(self, term: int) -> dict[int, int]:
        return self.index.facts.roles(term)

    def session(self, as_of: Time, time_limit: float = TIME_LIMIT, stop: Event | None = None) -> LocalSession:
        scope = Scope(self.index, self._time_values, as_of, time_limit, stop)
        return RelationalSession(scope, self, self._row_limits)


def local(session: Session) -> LocalSession:
    """For code that reads the fact columns, and so has already refused an index without them."""
    assert isinstance(session, LocalSession)
    return session

"""The `Graph` of an index on disk."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from retriever.execution.scope import Scope
from retriever.execution.session import LocalSession
from retriever.execution.time_values import TimeValues
from retriever.graph import TIME_LIMIT

if TYPE_CHECKING:
    from pathlib import Path
    from threading import Event

    from indices.encoder import Encoder
    from indices.index import Index
    from indices.names import Names
    from indices.profile import Profile
    from indices.rdf.view import RdfView
    from indices.relations import Relations
    from indices.terms import Terms
    from indices.time.value import Time
    from retriever.sparql.engine import Engine, Limits


class LocalGraph:
    """Threads may share a graph, but each needs its own session."""

    def __init__(self, index: Index, home: Path | None = None, limits: Limits | None = None) -> None:
        self.index = index
        self._home, self._limits = home, limits
        self._time_values = TimeValues(index)

    @property
    def terms(self) -> Terms:
        return self.index.terms

    @property
    def relations(self) -> Relations:
        return self.index.relations

    @property
    def names(self) -> Names:
        return self.index.names

    @property
    def profile(self) -> Profile:
        return self.index.profile

    @property
    def encoder(self) -> Encoder:
        return self.index.encoder

    @property
    def timezone(self) -> str:
        return self.index.timezone

    @property
    def rdf(self) -> RdfView:
        return self.index.rdf

    @cached_property
    def engine(self) -> Engine:
        from retriever.sparql.store import Store

        return Store(self.index, self._home, self._limits)

    def roles(self, term: int) -> dict[int, int]:
        return self.index.facts.roles(term)

    def session(self, as_of: Time, time_limit: float = TIME_LIMIT, stop: Event | None = None) -> LocalSession:
        return LocalSession(Scope(self.index, self._time_values, as_of, time_limit, stop), self)

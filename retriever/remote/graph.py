"""The `Graph` of an index whose facts are at an endpoint."""

from __future__ import annotations

from typing import TYPE_CHECKING

from retriever.graph import TIME_LIMIT
from retriever.indexed import IndexedGraph
from retriever.remote.endpoint import Endpoint
from retriever.remote.session import RemoteSession

if TYPE_CHECKING:
    from threading import Event

    from indices.index import Index
    from indices.time.value import Time
    from retriever.sparql.engine import Limits


class RemoteGraph(IndexedGraph):
    """Threads may share a graph, but each needs its own session."""

    def __init__(self, index: Index, limits: Limits | None = None) -> None:
        super().__init__(index)
        source = index.rdf.source
        assert source.endpoint
        self.engine = Endpoint(source.endpoint, index.rdf.prefixes, limits, source.rows_seen)

    def roles(self, term: int) -> dict[int, int]:
        return self.profile.roles(term)

    def session(
        self, as_of: Time, time_limit: float = TIME_LIMIT, stop: Event | None = None
    ) -> RemoteSession:
        return RemoteSession(self, as_of, time_limit, stop)

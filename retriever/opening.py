"""The `Graph` of an index, wherever its facts are."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from retriever.graph import ROW_LIMIT
from retriever.local import LocalGraph

if TYPE_CHECKING:
    from indices.index import Index
    from retriever.graph import Graph
    from retriever.sparql.engine import Limits


def graph_of(
    index: Index, home: Path | None = None, limits: Limits | None = None, row_limit: int = ROW_LIMIT
) -> Graph:
    """`home` is where a local index's SPARQL store is kept."""
    if index.endpoint:
        from retriever.remote.graph import RemoteGraph

        return RemoteGraph(index, limits)
    return LocalGraph(index, home, limits, row_limit)

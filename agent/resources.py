"""What the routes and tools of one index share between questions. Each is loaded when first needed."""

from __future__ import annotations

import threading
from functools import cached_property
from typing import TYPE_CHECKING

from agent.settings import Settings
from agent.understanding.shapes.parts import SHAPES_PART
from indices.glossary import read_glossary
from indices.index import Index
from retriever.opening import graph_of
from retriever.sparql.engine import Limits

if TYPE_CHECKING:
    from agent.llm.client import ModelClient
    from agent.understanding.knowledge import Knowledge
    from agent.understanding.shapes.prior import ShapePrior
    from agent.understanding.taught import Taught
    from indices.groups.store import FactGroups
    from retriever.linking.cells import CellLinker
    from retriever.sql.engine import SqlEngine


class Resources:
    def __init__(self, index: Index, settings: Settings, client: ModelClient | None = None) -> None:
        """Indexes that are given one `client` share its bound on requests in flight."""
        self._client = client
        self.index = index
        self.settings = settings
        self._limits = Limits(settings.max_query_length, settings.max_query_memory)
        self.graph = graph_of(index, settings.home, self._limits, settings.max_rows)
        self._knowledge: Knowledge | None = None
        # Read at once, since teaching another word deletes this version's file.
        self.glossary = read_glossary(index.parts)
        self._lock = threading.RLock()

    def over(self, index: Index) -> Resources:
        """For another version of the index, under the same bound on model requests."""
        return Resources(index, self.settings, self.client if self.settings.llm_url else None)

    @property
    def has_tables(self) -> bool:
        return len(self.index.tables) > 0

    @cached_property
    def has_own_facts(self) -> bool:
        """Whether there are facts that are not just the graph view of the tables."""
        return not self.has_tables or not self.index.stored_graph.facts.derived.all()

    @property
    def knowledge(self) -> Knowledge:
        from agent.understanding.loading import stored_knowledge

        with self._lock:
            if self._knowledge is None:
                self._knowledge = stored_knowledge(
                    self.index, self.graph, self.settings.aliases, self.glossary
                )
            return self._knowledge

    @cached_property
    def taught(self) -> Taught:
        from agent.understanding.taught import Taught

        return Taught(self.glossary, self.has_tables)

    @cached_property
    def cells(self) -> CellLinker:
        from retriever.linking.cells import CellLinker

        return CellLinker(self.index.tables)

    @cached_property
    def sql(self) -> SqlEngine:
        from retriever.sql.engine import SqlEngine

        return SqlEngine(self.index, self._limits)

    @cached_property
    def shapes(self) -> ShapePrior | None:
        if (folder := self.index.parts.folder(SHAPES_PART)) is None:
            return None
        from agent.understanding.shapes.prior import ShapePrior

        figures = self.index.parts.cards()[SHAPES_PART].details
        with_graph, weight = figures.get("with_graph", False), figures.get("prior_weight", 0.0)
        return ShapePrior(folder, self.index, self.knowledge, with_graph, weight)

    @cached_property
    def groups(self) -> FactGroups | None:
        """None until the facts are embedded."""
        from indices.groups.store import FactGroups

        return FactGroups.of(self.index)

    @property
    def client(self) -> ModelClient:
        with self._lock:
            if self._client is None:
                from agent.llm.client import ModelClient

                self._client = ModelClient(self.settings)
            return self._client

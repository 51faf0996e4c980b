"""What an agent shares between questions. The planners are loaded when first needed."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

from agent.planner.decision import Decision, Planner
from agent.settings import Settings
from indices.errors import InputError
from indices.index import Index
from indices.time.value import Time
from retriever.graph import Graph, Session
from retriever.local import LocalGraph

if TYPE_CHECKING:
    from agent.llm.client import ModelClient

_UNTRAINED = "Answering without the trained planner."


class GraphPlanner(Planner[Any, Any, Any, Any], Protocol):
    def examples(self, n: int, /) -> list[str]:
        """Questions about this graph that the planner answers."""


class Fallback(Protocol):
    def plan(
        self, question: str, history: Sequence[str], as_of: Time, hints: Decision, session: Session
    ) -> Decision:
        """A second reading of a question that the first planner did not understand."""


class Resources:
    def __init__(
        self,
        index: Index,
        settings: Settings,
        planner: GraphPlanner | None = None,
        model: Fallback | None = None,
        client: ModelClient | None = None,
    ) -> None:
        """Indexes that are given one `client` share its bound on requests in flight."""
        self._client = client
        self.index = index
        self.settings = settings
        self.graph: Graph = LocalGraph(index)
        self._planner = planner
        self._model = model
        self._lock = threading.Lock()

    def load(self) -> None:
        """Does now what the first question would have to wait for."""
        from agent.flow.graph import agent_graph

        agent_graph()
        self.graph.encoder.vector("ready")
        self.planner.examples(1)

    @property
    def planner(self) -> GraphPlanner:
        with self._lock:
            if self._planner is None:
                self._planner = self._local_planner()
            return self._planner

    @property
    def model(self) -> Fallback:
        with self._lock:
            if self._model is None:
                from agent.llm.planner import ModelPlanner

                self._model = ModelPlanner(self.graph, self.settings, self._client)
            return self._model

    def _local_planner(self) -> GraphPlanner:
        from agent.planner.local import LocalPlanner
        from agent.planner.teaching import Teaching

        aliases, threshold = self.settings.aliases, self.settings.threshold
        teaching = Teaching.read(aliases, self.graph) if aliases else None
        if "planner" in self.index.parts.damaged():
            warnings.warn(f"{_UNTRAINED} Its files are damaged: train it again.", stacklevel=1)
        elif weights := self.index.parts.folder("planner"):
            try:
                return LocalPlanner(self.graph, weights, teaching, threshold)
            except InputError as error:
                warnings.warn(f"{_UNTRAINED} {error}", stacklevel=1)
        return LocalPlanner(self.graph, None, teaching, threshold)

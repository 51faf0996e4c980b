"""What an agent shares between questions. The planners are loaded when first needed."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from agent.routes.sparql.choice import NO_MODEL, chosen_writers
from agent.settings import ROUTES, Settings, WriterName, read_routes
from agent.understanding.decision import Decision, Planner
from agent.understanding.shapes.parts import SHAPES_PART
from indices.embeddings.tables import PART as KGE
from indices.errors import InputError
from indices.index import Index
from indices.time.value import Time
from retriever.graph import Session
from retriever.opening import graph_of
from retriever.sparql.engine import Limits

if TYPE_CHECKING:
    from agent.llm.client import ModelClient
    from agent.routes.predict.route import Predictor
    from agent.routes.read.finder import Finder
    from agent.routes.read.reader import Reader
    from agent.routes.sparql.route import QueryRoute
    from agent.understanding.shapes.prior import ShapePrior
    from indices.groups.store import FactGroups
    from retriever.sql.engine import SqlEngine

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
        self._limits = Limits(settings.max_query_length, settings.max_query_memory)
        self.graph = graph_of(index, settings.home, self._limits, settings.max_rows)
        self._planner = planner
        self._model = model
        self._finder: Finder | None = None
        self._queries: QueryRoute | None = None
        self._predictor: Predictor | None = None
        self._lock = threading.RLock()

    def over(self, index: Index) -> Resources:
        """For another version of the index, under the same bound on model requests."""
        return Resources(index, self.settings, client=self.client if self.settings.llm_url else None)

    def load(self) -> None:
        """Does now what the first question would have to wait for."""
        from agent.flow.graph import agent_graph

        agent_graph()
        self.graph.encoder.vector("ready")
        self.planner.examples(1)
        if "sparql" in self.routes():
            try:
                self.queries.prepare()
            except InputError as error:
                warnings.warn(str(error), stacklevel=1)
        _ = self.groups, self.shapes  # A later writer may delete the parts' files.

    def routes(self, asked: Sequence[str] = ()) -> tuple[str, ...]:
        """The routes to try: those asked for or set, which must be able to run, or else all that can."""
        try:
            named = read_routes(asked) if asked else self.settings.routes
        except ValueError as error:
            raise InputError(f"Bad route: {error}") from None
        if named is None:
            usable = {"plan": True, "sparql": bool(self._writers), "read": self._can_read()}
            return tuple(route for route in ROUTES if usable.get(route))
        if "sparql" in named:
            if not self._writers:
                raise InputError(NO_MODEL)
            if not self.settings.llm_url:
                self.queries.prepare()
        if "read" in named:
            self.settings.need_model()
            _ = self.finder
        if "predict" in named:
            _ = self.predictor
        return named

    def _can_read(self) -> bool:
        try:
            return bool(self.settings.llm_url and self.groups and self.finder)
        except InputError as error:
            warnings.warn(f"Answering without the read route. {error}", stacklevel=1)
            return False

    @cached_property
    def sql(self) -> SqlEngine:
        from retriever.sql.engine import SqlEngine

        return SqlEngine(self.index, self._limits)

    @cached_property
    def _writers(self) -> list[WriterName]:
        return chosen_writers(self.index, self.settings)

    @property
    def queries(self) -> QueryRoute:
        from agent.routes.planner.local import LocalPlanner
        from agent.routes.sparql.route import QueryRoute

        with self._lock:
            if self._queries is None:
                planner, client = self.planner, self.client if self.settings.llm_url else None
                assert isinstance(planner, LocalPlanner)
                self._queries = QueryRoute(
                    self.index, planner.knowledge, self.settings, self._writers, client
                )
            return self._queries

    @property
    def predictor(self) -> Predictor:
        from agent.routes.planner.local import LocalPlanner
        from agent.routes.predict.route import Predictor

        with self._lock:
            if self._predictor is None:
                planner, client = self.planner, self.client if self.settings.llm_url else None
                assert isinstance(planner, LocalPlanner)
                self._predictor = Predictor(self.index, planner.knowledge, self.settings, client)
            return self._predictor

    @cached_property
    def shapes(self) -> ShapePrior | None:
        from agent.routes.planner.local import LocalPlanner

        folder = self.index.parts.folder(SHAPES_PART)
        if folder is None or not isinstance(planner := self.planner, LocalPlanner):
            return None
        from agent.understanding.shapes.prior import ShapePrior

        figures = self.index.parts.cards()[SHAPES_PART].details
        with_graph, weight = figures.get("with_graph", False), figures.get("prior_weight", 0.0)
        return ShapePrior(folder, self.index, planner.knowledge, with_graph, weight)

    @cached_property
    def can_predict(self) -> bool:
        return KGE in self.index.parts.cards()

    @cached_property
    def groups(self) -> FactGroups | None:
        """None until the facts are embedded."""
        from indices.groups.store import FactGroups

        return FactGroups.of(self.index)

    @property
    def finder(self) -> Finder:
        from agent.routes.planner.local import LocalPlanner
        from agent.routes.read.finder import Finder

        with self._lock:
            self.index.need_facts("The read route")
            if self.groups is None:
                raise InputError("The facts of this index are not embedded yet. Run `tkgqa embed` on it.")
            if self._finder is None:
                planner = self.planner
                assert isinstance(planner, LocalPlanner)
                self._finder = Finder(self.index, self.groups, planner)
            return self._finder

    @property
    def reader(self) -> Reader:
        from agent.routes.read.reader import Reader

        return Reader(self.finder, self.settings, self.client)

    @property
    def client(self) -> ModelClient:
        with self._lock:
            if self._client is None:
                from agent.llm.client import ModelClient

                self._client = ModelClient(self.settings)
            return self._client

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

                self._model = ModelPlanner(self.graph, self.settings, self.client)
            return self._model

    def _local_planner(self) -> GraphPlanner:
        from agent.routes.planner.local import LocalPlanner
        from agent.understanding.teaching import Teaching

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

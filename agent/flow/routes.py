"""Which routes can run on an index, and the one place that puts them together."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from threading import Event
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from agent.resources import Resources
from agent.routes.protocol import Route
from agent.routes.sparql.choice import NO_MODEL, chosen_writers
from agent.settings import ROUTES, WriterName, read_routes
from indices.embeddings.tables import PART as KGE
from indices.errors import InputError
from indices.time.value import Time

if TYPE_CHECKING:
    from agent.routes.model.fitness import Judge
    from agent.routes.planner.route import PlannerRoute
    from agent.routes.predict.route import PredictRoute
    from agent.routes.read.finder import Finder
    from agent.routes.read.route import ReadRoute
    from agent.routes.sparql.route import QueryRoute
    from agent.tools.overview import Describer
    from agent.tools.toolbox import Toolbox
    from agent.understanding.turn import Turn

T = TypeVar("T")
Leg = Literal["plan", "model", "sparql", "chat", "read", "predict"]
"""The route `plan` is the local planner and then the model. `sparql` is tuned writers, then a chat model."""

_CHAT_WRITERS = ("chat-sparql", "chat-form")


@dataclass(frozen=True, slots=True)
class Itinerary:
    legs: tuple[Leg, ...]
    is_named: bool = False
    """Whether the user chose the routes, in which case each gets what those before it did not understand."""
    reads_only_summaries: bool = False


class Routes:
    """Threads may share it. Each route is imported and loaded when it is first needed."""

    def __init__(
        self, resources: Resources, judge: Judge | None = None, planner: PlannerRoute | None = None
    ) -> None:
        self.resources, self._judge = resources, judge
        self._made: dict[str, Any] = {"plan": planner} if planner else {}
        self._lock = threading.RLock()

    def names(self, asked: Sequence[str] = ()) -> tuple[str, ...]:
        """The routes to try: those asked for or set, which must be able to run, or else all that can."""
        settings = self.resources.settings
        try:
            named = read_routes(asked) if asked else settings.routes
        except ValueError as error:
            raise InputError(f"Bad route: {error}") from None
        if named is None:
            usable = {"plan": True, "sparql": bool(self._writers), "read": self._can_read()}
            return tuple(route for route in ROUTES if usable.get(route))
        if "sparql" in named:
            if not self._writers:
                raise InputError(NO_MODEL)
            if not settings.llm_url:
                self.queries.prepare()
        if "read" in named:
            settings.need_model()
            _ = self.finder
        if "predict" in named:
            _ = self.predicting
        return named

    def itinerary(self, asked: Sequence[str] = ()) -> Itinerary:
        """By default, a general model gets a question once: as `model`, which has SPARQL among its tools."""
        settings = self.resources.settings
        is_named = bool(asked or settings.routes or settings.sparql_model or settings.sparql_writer)
        names, legs = self.names(asked), list[Leg]()
        for name in names:
            if name == "plan":
                legs += ["plan", "model"] if settings.llm_url else ["plan"]
            elif name == "sparql":
                legs += ["sparql"] if self._tuned_writers else []
                legs += ["chat"] if is_named and self._writers[-1] in _CHAT_WRITERS else []
            else:
                legs.append("read" if name == "read" else "predict")
        has_reasoner = bool(settings.reasoner_model) or "reasoner" in self.resources.index.parts.cards()
        return Itinerary(tuple(legs), is_named, not (asked or settings.routes or has_reasoner))

    def route(self, leg: Leg, itinerary: Itinerary) -> Route:
        match leg:
            case "plan":
                return self.planner
            case "sparql":
                return self.queries
            case "read":
                return self.reading(with_predictions="predict" in itinerary.legs)
            case "predict":
                return self.predicting

        def make() -> Route:
            from agent.routes.model.route import ModelRoute

            if leg == "model":
                return ModelRoute(self.resources, self.describer, self.optional_tools(), self._judge)
            language: Literal["sexpr", "sparql"] = "sexpr" if self._writers[-1] == "chat-form" else "sparql"
            return ModelRoute(self.resources, self.describer, (), only=language)

        return self._once(leg, make)

    def will_check_model(self) -> bool:
        return self._judge is not None and self._judge.known() is None

    def check_model(self) -> None:
        if self._judge is not None and "model" in self.itinerary().legs:
            self._judge.is_fit(None)

    def load(self) -> None:
        """Does now what the first question would have to wait for."""
        resources = self.resources
        resources.graph.encoder.vector("ready")
        self.planner.examples(1)
        if "sparql" in self.names() and self._tuned_writers:
            try:
                self.queries.prepare()
            except InputError as error:
                warnings.warn(str(error), stacklevel=1)
        _ = resources.groups, resources.shapes  # A later writer may delete the parts' files.

    def _once(self, name: str, make: Callable[[], T]) -> T:
        with self._lock:
            if name not in self._made:
                self._made[name] = make()
            made: T = self._made[name]
            return made

    @property
    def planner(self) -> PlannerRoute:
        from agent.routes.planner.route import PlannerRoute

        return self._once("plan", lambda: PlannerRoute(self.resources))

    @cached_property
    def _writers(self) -> list[WriterName]:
        return chosen_writers(self.resources.index, self.resources.settings)

    @property
    def _tuned_writers(self) -> list[WriterName]:
        return [name for name in self._writers if name not in _CHAT_WRITERS]

    @property
    def queries(self) -> QueryRoute:
        from agent.routes.sparql.route import QueryRoute

        return self._once("sparql", lambda: QueryRoute(self.resources, self._tuned_writers))

    @property
    def finder(self) -> Finder:
        from agent.routes.read.finder import Finder

        return self._once("finder", lambda: Finder.of(self.resources))

    def reading(self, with_predictions: bool = False) -> ReadRoute:
        from agent.routes.read.route import ReadRoute

        return ReadRoute(self.resources, self.finder, self.predicting.answer if with_predictions else None)

    def _can_read(self) -> bool:
        try:
            return bool(self.resources.settings.llm_url and self.resources.groups and self.finder)
        except InputError as error:
            warnings.warn(f"Answering without the read route. {error}", stacklevel=1)
            return False

    @property
    def can_predict(self) -> bool:
        return KGE in self.resources.index.parts.cards()

    @property
    def predicting(self) -> PredictRoute:
        from agent.routes.predict.route import PredictRoute

        return self._once("predict", lambda: PredictRoute(self.resources, self.planner.decide))

    @property
    def describer(self) -> Describer:
        from agent.tools.overview import Describer

        return self._once("describer", lambda: Describer(self.resources))

    def optional_tools(self) -> frozenset[str]:
        """Of the tools that not every index has."""
        has = {
            "search_facts": self._can_read(),
            "predict_links": self.can_predict,
            "draft_query": bool(self._tuned_writers),
        }
        return frozenset(name for name, is_there in has.items() if is_there)

    def toolbox(self, as_of: Time, stop: Event | None, turn: Turn | None = None) -> Toolbox:
        """Some tools do the work of a route, and so are handed in from here."""
        from agent.routes.read.retrieved import retrieve
        from agent.tools.toolbox import Helpers, Toolbox
        from retriever.local import local

        helpers = Helpers(
            search=lambda text, k, session: retrieve(self.finder, text, as_of, local(session), k, False),
            predict=lambda text, plan, session: self.predicting.predictor.of_plan(
                text, plan, 1.0, local(session)
            ),
            draft=(lambda: self.queries.answer(turn)) if turn else None,
        )
        return Toolbox(self.resources, self.describer, helpers, as_of, stop)

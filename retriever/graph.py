"""All that the planner and the agent know of a graph, wherever its facts are kept."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from indices.errors import InputError

if TYPE_CHECKING:
    from threading import Event

    import numpy as np
    from numpy.typing import NDArray

    from indices.encoder import Encoder
    from indices.names import Names
    from indices.profile import Profile
    from indices.rdf.view import RdfView
    from indices.relations import Relations
    from indices.terms import Terms
    from indices.time.value import Time
    from retriever.plan import nodes
    from retriever.result import Evidence, Result, Window
    from retriever.sparql.engine import Engine

TIME_LIMIT = 10.0
EVIDENCE_LIMIT = 50
ROW_LIMIT = 10_000


class TimeLimitError(InputError):
    """A plan ran for longer than its session allows, and was stopped."""


class NotExpressibleError(InputError):
    """A back end has no way to say a plan."""


class Session(Protocol):
    """The plans of one question. Sub-plans are remembered, so related plans are cheap to probe.

    The time limit applies to each call. A plan that names something unknown raises InputError.
    """

    def size(self, plan: nodes.Plan) -> int:
        """How many facts, terms, times or rows the plan gives; for a number or truth, 1 if it has a value."""

    def term_ids(self, plan: nodes.Terms) -> NDArray[np.integer]:
        """The ids of the plan's terms, ascending."""

    def answers(self, plan: nodes.Plan) -> list[str]:
        """The answers of `run`, without the work of finding evidence."""

    def run(self, plan: nodes.Plan, evidence_limit: int = EVIDENCE_LIMIT) -> Result:
        """The answers with their evidence, notes and reading."""

    def nearby(self, plan: nodes.Plan, limit: int = 3) -> list[Evidence]:
        """For a plan that finds nothing, the facts that come closest to fitting it."""

    def windows(self, plan: nodes.Plan) -> list[Window]:
        """The times that the plan tests its facts against, as dates."""

    def sparql(self, plan: nodes.Plan) -> str:
        """The plan as a query that gives the same answers. Raises NotExpressibleError if there is none."""

    def check_stop(self) -> None:
        """Raises `concurrent.futures.CancelledError` once the session's `stop` is set, as every call does."""


class Graph(Protocol):
    @property
    def terms(self) -> Terms: ...

    @property
    def relations(self) -> Relations: ...

    @property
    def names(self) -> Names: ...

    @property
    def profile(self) -> Profile: ...

    @property
    def encoder(self) -> Encoder: ...

    @property
    def timezone(self) -> str: ...

    @property
    def rdf(self) -> RdfView: ...

    @property
    def engine(self) -> Engine:
        """Runs SPARQL on the graph, guarded."""

    def roles(self, term: int) -> dict[int, int]:
        """The number of the term's facts in each role: 2 * relation as subject, one more as object."""

    def session(self, as_of: Time, time_limit: float = TIME_LIMIT, stop: Event | None = None) -> Session:
        """A fresh session in which "now" is `as_of`."""

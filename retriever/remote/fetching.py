"""The values of plans, fetched from the graph's engine."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from indices.errors import InputError
from indices.rdf import iris
from indices.rdf.packed import unpacked
from indices.rdf.periods import Period, period_of
from indices.rdf.triples import Literal, Node
from indices.rdf.wikibase import UNKNOWN_VALUE, is_unknown
from indices.time.value import Precision, Time
from retriever.execution.spans import FOREVER, Edge, Spans
from retriever.graph import Graph, NotExpressibleError
from retriever.plan import nodes as n
from retriever.sparql.compiling import calendar, probes
from retriever.sparql.engine import Deadline, Solutions

MOST_ROWS = 100_000
_STARTED, _ENDED, _ONGOING = 1, 2, 4


class Fact(NamedTuple):
    """A fact as a plan sees it. `stored` is its own period, and `seen` may be that of its object."""

    subject: Node
    object: Node
    relation: str
    is_turned: bool
    linked: bool
    stored: Period
    seen: Period
    repeat: Node | None

    def as_stored(self) -> Fact:
        ends = (self.object, self.subject) if self.is_turned else (self.subject, self.object)
        return Fact(*ends, self.relation, False, False, self.stored, self.stored, self.repeat)


class Fetcher:
    """No query is sent twice."""

    def __init__(self, graph: Graph, as_of: Time, time_limit: float, stop: Event | None) -> None:
        self.graph, self.as_of = graph, as_of
        self._time_limit, self._stop = time_limit, stop
        self.solve, self.size, self.spans = cache(self._solve), cache(self._size), cache(self._spans)
        self.start_clock()

    def start_clock(self) -> None:
        self._deadline = Deadline(self._time_limit, self._stop)

    def _solve(self, query: str) -> Solutions:
        found = self.graph.engine.solve(query, self._deadline.left(), MOST_ROWS, self._stop)
        if found.cut:
            raise InputError(f"The result has more than {MOST_ROWS:,} rows. Ask a narrower question.")
        return found

    def _size(self, plan: n.Plan) -> int:
        rows = self.solve(probes.size_query(plan, self.graph, self.as_of)).rows
        return _integer(rows[0][0]) if rows else 0

    def _spans(self, plan: n.Times) -> Spans:
        rows = self.solve(probes.times_query(plan, self.graph, self.as_of)).rows
        first, last = (
            Edge(*np.array([_edge(*row[at : at + 2]) for row in rows], np.int64).reshape(-1, 3).T)
            for at in (0, 2)
        )
        return Spans(first, last, np.array([_period(row).timing for row in rows], np.int64))

    def facts(self, plan: n.Facts, limit: int, latest_first: bool = False) -> list[Fact]:
        """In order of time, and without their times if the endpoint's cannot be read."""
        try:
            query = probes.facts_query(plan, self.graph, self.as_of, limit, latest_first, with_times=True)
        except NotExpressibleError:
            query = probes.facts_query(plan, self.graph, self.as_of, limit, latest_first, with_times=False)
        return list(dict.fromkeys(map(_fact, self.solve(query).rows)))

    def spelled(self, node: Any) -> tuple[str, str]:
        """The name and the id, also of what the endpoint has gained since it was indexed."""
        if self.graph.rdf.is_wikibase and is_unknown(node):
            return UNKNOWN_VALUE, node
        if (term := self.graph.rdf.term(node)) is not None:
            return self.graph.terms.name(term), self.graph.terms.key(term)
        if isinstance(node, Literal):
            return node.value, node.value
        return iris.local_name(str(node)), str(node)

    def relation(self, predicate: str) -> tuple[str, str]:
        found, relations = self.graph.rdf.relation(predicate), self.graph.relations
        return self.spelled(predicate) if found is None else (relations.name(found), relations.key(found))


def number(node: Node | None) -> float:
    """To the 15 digits that a decimal keeps, as the local executor gives it."""
    if not isinstance(node, Literal):
        raise InputError("The endpoint left out a number that it was to compute.")
    value = float(node.value)
    return value if value.is_integer() else float(f"{value:.15g}")


def _integer(node: Node | None) -> int:
    return int(node.value.partition(".")[0]) if isinstance(node, Literal) else 0


def _time(second: Node | None, precision: Node | None) -> Time:
    return unpacked(_integer(second), Precision(_integer(precision)))


def _edge(second: Node | None, precision: Node | None) -> tuple[int, int, int]:
    if abs(_integer(second)) == calendar.FOREVER:
        end = FOREVER if _integer(second) > 0 else -FOREVER
        return end, end, Precision.SECOND
    time = _time(second, precision)
    return time.lo, time.hi, time.precision


def _period(columns: Sequence[Node | None]) -> Period:
    flags = _integer(columns[4])
    start = _time(*columns[:2]) if flags & _STARTED else None
    return period_of(start, _time(*columns[2:4]) if flags & _ENDED else None, bool(flags & _ONGOING))


def _fact(row: Sequence[Any]) -> Fact:
    is_turned, linked = (bool(_integer(flag)) for flag in row[3:5])
    return Fact(row[0], row[1], row[2], is_turned, linked, _period(row[5:10]), _period(row[10:15]), row[-1])

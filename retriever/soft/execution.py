"""Runs plans over known and predicted links, and tells what each answer rests on.

A chain of links scores their product. What the embeddings cannot tell, such as a count, a class, a plan over
rows or an order among facts that exist, is run exactly.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from indices.index import Index
from retriever.execution.arrays import NOTHING, Floats, Ints
from retriever.execution.resolving import relation_id
from retriever.execution.session import LocalSession
from retriever.plan import nodes as n
from retriever.soft.fuzzy import Fuzzy, best_of_each
from retriever.soft.links import Links, Periods

_SOURCES = 16
"""Links are predicted only from so many of a hop's sources. Known facts are followed from all."""
UNORDERED = "the order of events is not predicted, only who is likely within the time"
OUTSIDE = "the time lies outside that of the facts, so the nearest time was used"
TIMELESS = "the embeddings know no times, so the predictions hold for no particular one"


class Link(NamedTuple):
    """`row` is the fact's row in the index, or -1 if it is predicted."""

    subject: int
    relation: int
    object: int
    score: float
    row: int


class _Edges(NamedTuple):
    sources: Ints
    roles: Ints
    targets: Ints
    scores: Floats
    rows: Ints


@dataclass(frozen=True, slots=True)
class _Hop:
    """`edges` holds the best way to each term that is reached, in their order."""

    source: n.Terms
    among: n.Terms | None
    reached: Fuzzy
    edges: _Edges


class SoftRun:
    """The plans of one question. Without `links`, only known facts are followed."""

    def __init__(self, index: Index, session: LocalSession, links: Links | None) -> None:
        self._index, self._session, self._links = index, session, links
        self._values: dict[n.Terms, Fuzzy] = {}
        self._hops: dict[n.Terms, _Hop] = {}
        self.notes: list[str] = []

    def terms(self, plan: n.Terms) -> Fuzzy:
        if plan not in self._values:
            self._session.check_stop()
            self._values[plan] = self._terms(plan)
        return self._values[plan]

    def _terms(self, plan: n.Terms) -> Fuzzy:
        match plan:
            case n.TermSet(operator, operands):
                combine = {"and": Fuzzy.both, "or": Fuzzy.either, "except": Fuzzy.without}[operator]
                return reduce(combine, map(self.terms, operands))
            case n.Named(_, n.Terms() as among) | n.OfType(_, n.Terms() as among):
                return self.terms(among).both(self.terms(replace(plan, terms=None)))
            case n.Ends(end, n.FactSet("or", operands)):
                return self.terms(_united(end, operands))
            case n.Ends() if hop := self._hop(plan):
                self._hops[plan] = hop
                return hop.reached if hop.among is None else hop.reached.both(self.terms(hop.among))
        return Fuzzy.crisp(self._session.term_ids(plan))

    def _hop(self, plan: n.Ends) -> _Hop | None:
        facts, tests = plan.facts, []
        while isinstance(facts, n.Timed | n.Extreme):
            if isinstance(facts, n.Timed):
                tests.append(facts)
            elif facts.kind not in ("first", "last") or self._session.size(facts):
                return None
            else:
                self.notes.append(UNORDERED)
            facts = facts.facts
        if not isinstance(facts, n.Match) or not facts.relations:
            return None
        among, source = (facts.subject, facts.object)[:: 1 if plan.end == "subject" else -1]
        if source is None:
            return None
        sources, ways = self.terms(source), (0, 1) if facts.either else (int(plan.end == "subject"),)
        roles = [2 * relation_id(self._index, ref) + way for ref in facts.relations for way in ways]
        parts = [part for role in roles for part in self._edges(sources, role, tests)]
        edges = _Edges(*map(np.concatenate, zip(*parts, strict=True)))
        scores = sources.of(edges.sources) * edges.scores
        scores[(edges.rows < 0) & np.isin(edges.targets, self._anchors(plan.end, tests))] = 0
        best = best_of_each(edges.targets, scores)
        best = best[scores[best] > 0]
        reached = Fuzzy(edges.targets[best], scores[best])
        return _Hop(source, among, reached, _Edges._make(column[best] for column in edges))

    def _edges(self, sources: Fuzzy, role: int, tests: list[n.Timed]) -> list[_Edges]:
        store, ends = self._index.facts, slice(None, None, -1 if role % 2 else 1)
        subjects, objects = (None, sources.terms) if role % 2 else (sources.terms, None)
        rows = store.match(subjects, [role // 2], objects) if len(sources.terms) else NOTHING
        if tests:
            rows = self._session.passing(rows, [(one.test, one.times) for one in tests])
        starts, targets = (store.subject[rows], store.object[rows])[ends]
        found = [_Edges(starts, np.full(len(rows), role), targets, np.ones(len(rows)), rows)]
        if not self._links or not self._links.can_follow(role) or (periods := self._periods(tests)) == ():
            return found
        for source in sources.terms[sources.ranked()[:_SOURCES]].tolist():
            new, scores = self._links.missing(source, role, periods, targets[starts == source])
            source_of, role_of, row_of = (np.full(len(new), value) for value in (source, role, -1))
            found.append(_Edges(source_of, role_of, new, scores, row_of))
        return found

    def _periods(self, tests: list[n.Timed]) -> Periods:
        assert self._links
        windows = [self._session.windows(replace(one, facts=n.Match(None, (), None))) for one in tests]
        periods, is_outside = self._links.periods(windows)
        self.notes += [OUTSIDE] * is_outside + [TIMELESS] * (bool(tests) and periods is None)
        return periods if all(windows) else ()

    def _anchors(self, end: n.End, tests: list[n.Timed]) -> Ints:
        """An anchor is never its own answer."""
        anchors = [one.times.facts for one in tests if isinstance(one.times, n.TimesOf)]
        return np.concatenate([NOTHING, *(self._session.term_ids(n.Ends(end, one)) for one in anchors)])

    def support(self, plan: n.Terms, term: int) -> list[Link]:
        """The links by which the plan reaches a term, from the question's names onwards."""
        if not self.terms(plan).score(term):
            return []
        match plan:
            case n.TermSet("or", operands):
                return self.support(max(operands, key=lambda one: self.terms(one).score(term)), term)
            case n.TermSet(operator, operands):
                needed = operands[:1] if operator == "except" else operands
                return [link for one in needed for link in self.support(one, term)]
            case n.Named(_, n.Terms() as among) | n.OfType(_, n.Terms() as among):
                return self.support(among, term)
            case n.Ends(end, n.FactSet("or", operands)):
                return self.support(_united(end, operands), term)
            case n.Ends() if plan not in self._hops:
                return self._exact(plan, term)
        if (hop := self._hops.get(plan)) is None:
            return []
        at = hop.reached.terms.searchsorted(term)
        source, role, _, score, row = (column[at].item() for column in hop.edges)
        subject, object_ = (source, term)[:: -1 if role % 2 else 1]
        rest = self.support(hop.among, term) if hop.among else []
        return [*self.support(hop.source, source), Link(subject, role // 2, object_, score, row), *rest]

    def _exact(self, plan: n.Ends, term: int) -> list[Link]:
        store, rows = self._index.facts, self._session.rows(plan.facts)
        rows = rows[(store.subject[rows] == term) | (store.object[rows] == term)][:1]
        return [
            Link(store.subject.item(row), store.relation.item(row), store.object.item(row), 1.0, row)
            for row in rows.tolist()
        ]


def _united(end: n.End, operands: tuple[n.Facts, ...]) -> n.Terms:
    return n.TermSet("or", tuple(n.Ends(end, one) for one in operands))

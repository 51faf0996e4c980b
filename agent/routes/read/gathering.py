"""Searches for each sub-question. The anchor's time is resolved first, and limits the second search."""

from __future__ import annotations

from dataclasses import dataclass, replace

from agent.answering.wording import OPEN, dated
from agent.routes.read.steps import Anchor, Steps
from indices.index import Index
from retriever.execution.session import LocalSession
from retriever.groups.query import Candidates, Found, Hit, Limit, Pattern, Query
from retriever.groups.search import GroupSearch
from retriever.plan import nodes as n
from retriever.result import Window

_RELATIONS_BY_MEANING = 3
_NOTHING = Found([], {}, 0)


@dataclass(frozen=True, slots=True)
class Gathered:
    steps: Steps
    query: Query
    """The main sub-question, with the anchor's time among its limits."""
    found: Found
    anchors: Found = _NOTHING
    anchor_rows: tuple[int, ...] = ()
    """The facts that gave the anchor's time."""


def gather(index: Index, search: GroupSearch, session: LocalSession, steps: Steps, k: int) -> Gathered:
    if (anchor := steps.anchor) is None:
        return Gathered(steps, steps.main, search.search(session, steps.main, k))
    anchors = search.search(session, anchor.query, k)
    relations = asked_relations(steps, anchor.query, anchors)
    least = min(len(anchor.query.names) + anchor.elliptic * len(anchor.query.beside), 2)
    fitting = (hit for hit in anchors.hits if hit.names >= least and hit.pattern.relation in relations)
    if (hit := next((h for h in fitting if len(session.passing(h.rows, (), started=True))), None)) is None:
        return Gathered(steps, steps.main, _NOTHING, anchors)
    facts = selected(triple(index, hit.rows[0]), anchor.query)
    query = replace(steps.main, limits=(*steps.main.limits, _limit(anchor, facts)))
    if anchor.elliptic:
        query = _like_the_anchor(index, query, anchor, hit)
    rows = session.passing(hit.rows, (), started=True).tolist()
    if anchor.link != "during" or anchor.query.order:
        rows = rows[-1:] if anchor.query.order == "last" else rows[:1]
    return Gathered(steps, query, search.search(session, query, k), anchors, tuple(rows))


def asked_relations(steps: Steps, query: Query, found: Found) -> set[int]:
    """Those that the question's words stand for. One that merely has a fact at the right time is not."""
    nearest = set(list(found.relations)[:_RELATIONS_BY_MEANING])
    agreed = nearest & steps.possible_relations if query.relations else nearest
    return {*query.relations, *agreed, *([query.favoured.relation] if query.favoured else [])}


def triple(index: Index, row: int) -> n.Match:
    """The facts with the subject, relation and object of this one."""
    facts = index.facts
    subject, other = (n.Term(index.terms.ref(end.item(row))) for end in (facts.subject, facts.object))
    return n.Match(subject, (index.relations.ref(facts.relation.item(row)),), other)


def selected(facts: n.Facts, query: Query) -> n.Facts:
    """Those of the facts that pass the query's limits and its order."""
    for limit in query.limits:
        facts = n.Timed(limit.test, facts, limit.times)
    return n.Extreme(query.order, facts) if query.order else facts


def _limit(anchor: Anchor, facts: n.Facts) -> Limit:
    times: n.Times = n.TimesOf(anchor.edge, facts)
    return Limit(anchor.link, times if anchor.unit is None else n.Coarse(anchor.unit, times))


def _like_the_anchor(index: Index, query: Query, anchor: Anchor, hit: Hit) -> Query:
    """The main question then asks for the anchor's fact with another in the anchor's place."""
    facts, row = index.facts, hit.rows[0]
    subject, other = facts.subject.item(row), facts.object.item(row)
    in_subject = any(subject in name for name in anchor.query.names)
    pattern = Pattern(hit.pattern.relation, *((None, other) if in_subject else (subject, None)))
    kept: Candidates = {other if in_subject else subject: 0.0}
    return replace(query, names=query.names or (kept,), favoured=pattern)


def time_windows(query: Query, session: LocalSession) -> list[Window]:
    return session.windows(selected(n.Match(None, (), None), query))


def time_limits(query: Query, session: LocalSession) -> list[str]:
    """The query's limits as dates: "after 2006-01-05"."""
    return [
        f"{window.test} {window.start or window.end}"
        if window.test in ("before", "after")
        else dated(f"{window.start or OPEN}/{window.end or OPEN}")
        for window in time_windows(query, session)
    ]

"""What one turn of a conversation leaves for the next to refer to."""

from __future__ import annotations

from agent.routes.planner.heads import TIME_HEADS
from agent.routes.planner.search import Reading
from agent.routes.planner.workspace import Workspace
from agent.understanding.clause import Selector
from agent.understanding.context import Context, Referent, recalls_a_time
from indices.text import fold
from retriever.plan import nodes as n

_MOST_REFERENTS = 5
_MOST_SPELLED_OUT = 8


def remember(space: Workspace, reading: Reading) -> Context:
    clause, earlier = reading.clause, space.linked.context
    referents = []
    if clause.focus is not None and (ids := tuple(space.session.term_ids(clause.terms()).tolist())):
        referents.append(
            Referent(
                _spelled_out(space, ids) or clause.terms(), ids[:_MOST_SPELLED_OUT], "answer", 0, clause.role
            )
        )
    for name in reading.names:
        if name.ids:
            end = next((end for end in (0, 1) if clause.ends[end] == name.terms), None)
            role = None if end is None else 2 * clause.relation + end
            referents.append(Referent(name.terms, name.ids, f"end {end}", 0, role))
    referents += [referent._replace(age=referent.age + 1) for referent in earlier.referents]
    distinct = {referent.terms: referent for referent in reversed(referents)}
    kept = tuple(referent for referent in referents if distinct[referent.terms] is referent)
    leaned = (
        not {"carry", "else"}.isdisjoint(clause.operators)
        or any(name.kind == "pronoun" for name in reading.names)
        or recalls_a_time(space.question)
    )
    return Context(
        clause,
        reading.head.kind,
        space.question.form,
        reading.head.unit,
        kept[:_MOST_REFERENTS],
        _time(reading),
        reading.plan,
        None if leaned else fold(space.question.text),
    )


def _spelled_out(space: Workspace, ids: tuple[int, ...]) -> n.Terms | None:
    """A few answers by name, which keeps the plans of a long conversation shallow."""
    terms = tuple(n.Term(space.knowledge.graph.terms.ref(term)) for term in ids[: _MOST_SPELLED_OUT + 1])
    if len(terms) > _MOST_SPELLED_OUT:
        return None
    return terms[0] if len(terms) == 1 else n.TermSet("or", terms)


def _time(reading: Reading) -> n.Times:
    """What "then" would mean: the time asked for, else the time given, else that of the facts found."""
    clause = reading.clause
    if reading.head.kind in TIME_HEADS and isinstance(reading.plan, n.Times):
        return reading.plan
    if clause.window and not isinstance(clause.selector, Selector):
        return clause.window.times
    return n.TimesOf("when", clause.facts())

"""Runs what a user wrote in a formal language: a plan, an S-expression, SPARQL or SQL."""

from __future__ import annotations

from functools import partial
from threading import Event

from agent.answering.answer import Answer
from agent.answering.results import from_result, with_note
from agent.answering.selections import from_selection
from agent.answering.solutions import from_solutions
from agent.limits import check_plan_text
from agent.resources import Resources
from indices.errors import InputError
from indices.terms import TermKind
from indices.time.value import Time
from retriever.graph import Graph, TimeLimitError
from retriever.local import LocalGraph
from retriever.plan.nodes import Plan
from retriever.plan.parser import parse
from retriever.sexpr.plans import Schema, to_plan
from retriever.sexpr.text import read_form
from retriever.sparql.engine import QueryError

_LANGUAGES = ("plan", "sexpr", "sparql", "sql")


class GraphSchema(Schema):
    def __init__(self, graph: Graph) -> None:
        self._relations = graph.relations

    def has(self, relation: str) -> bool:
        return self._relations.find(relation) is not None

    def holds_times(self, relation: str) -> bool:
        found = self._relations.find(relation)
        return found is not None and self._relations.value_kind(found) == TermKind.TIME


def run_query(text: str, language: str, resources: Resources, now: Time, stop: Event | None) -> Answer:
    graph, settings = resources.graph, resources.settings
    if language not in _LANGUAGES:
        raise InputError(f"There is no query language {language!r}. There are: {', '.join(_LANGUAGES)}.")
    if language == "sql":
        selection = resources.sql.select(text, settings.time_limit, settings.max_rows, now, stop)
        return from_selection(text, selection, settings.max_names)
    if language == "sparql":
        solutions = graph.engine.solve(text, settings.time_limit, settings.max_rows, stop)
        return from_solutions(text, text, solutions, graph, 1.0, settings.max_names)
    plan, session = plan_of(text, language, resources), graph.session(now, settings.time_limit, stop)
    return from_result(text, plan, session.run(plan, settings.max_evidence), 1.0, session, settings.max_names)


def plan_of(text: str, language: str, resources: Resources) -> Plan:
    """From a plan's text or an S-expression."""
    check_plan_text(text, resources.settings)
    depth = resources.settings.max_plan_depth
    if language == "plan":
        return parse(text, depth)
    return to_plan(read_form(text, depth), GraphSchema(resources.graph))


def cited(answer: Answer, resources: Resources, now: Time, stop: Event | None) -> Answer:
    """The answer to a SPARQL query, with the facts that its patterns matched."""
    from retriever.sparql.evidence import cited_rows
    from retriever.sparql.outline import Outline

    graph, settings = resources.graph, resources.settings
    if answer.plan or not answer.sparql or not answer.answers or not isinstance(graph, LocalGraph):
        return answer
    solve = partial(
        graph.engine.solve, time_limit=settings.time_limit, row_limit=settings.max_rows, stop=stop
    )
    try:
        rows, is_cut = cited_rows(Outline(answer.sparql, graph), graph.index, solve)
    except (QueryError, TimeLimitError):
        return answer
    listed = graph.session(now, settings.time_limit, stop).cite(rows[: settings.max_evidence])
    answer = answer.model_copy(update={"evidence": listed, "evidence_total": len(rows)})
    return with_note(answer, "it rests on more facts than were counted") if is_cut else answer

"""Runs what a user wrote in a formal language: a plan, an S-expression, SPARQL or SQL."""

from __future__ import annotations

from threading import Event

from agent.answering.answer import Answer
from agent.answering.results import from_result
from agent.answering.selections import from_selection
from agent.answering.solutions import from_solutions
from agent.limits import check_plan_text
from agent.resources import Resources
from indices.errors import InputError
from indices.terms import TermKind
from indices.time.value import Time
from retriever.graph import Graph
from retriever.plan.parser import parse
from retriever.sexpr.plans import Schema, to_plan
from retriever.sexpr.text import read_form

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
    check_plan_text(text, settings)
    depth = settings.max_plan_depth
    plan = parse(text, depth) if language == "plan" else to_plan(read_form(text, depth), GraphSchema(graph))
    session = graph.session(now, settings.time_limit, stop)
    return from_result(text, plan, session.run(plan, settings.max_evidence), 1.0, session, settings.max_names)

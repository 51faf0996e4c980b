"""The trial of one draft: it is tied to the graph, checked against the question, and only then run."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import reduce
from threading import Event

from agent.answering import declines
from agent.answering.answer import Answer
from agent.answering.results import from_result, is_supported, with_note
from agent.answering.solutions import from_solutions
from agent.llm.fidelity import Fidelity
from agent.llm.grounding import ground
from agent.llm.planner import CONFIDENCE
from agent.llm.quoting import Spellings
from agent.llm.reply import BadReplyError
from agent.querying import GraphSchema
from agent.routes.sparql import checks
from agent.routes.sparql.alignment import Aligner
from agent.routes.sparql.asked import Asked
from agent.routes.sparql.catalogs import Catalogs
from agent.routes.sparql.evidence import cited_rows
from agent.routes.sparql.neighbourhood import Neighbourhood
from agent.routes.sparql.operators import check_operators
from agent.routes.sparql.outline import Outline
from agent.settings import Settings
from indices.errors import InputError
from indices.terms import TermKind
from retriever.execution.session import LocalSession
from retriever.graph import Graph, NotExpressibleError, TimeLimitError
from retriever.local import LocalGraph
from retriever.plan import nodes as n
from retriever.plan.walk import walk
from retriever.sexpr.plans import to_plan
from retriever.sexpr.text import read_form
from retriever.sparql.engine import QueryError, Solutions

_UNKNOWN = "The model's query does not fit what the graph holds."
_UNFAITHFUL = "The model's query does not keep to the question's names, relations, times or conditions."
_STATED = "The model's query states an answer instead of looking it up."


class RefusedError(InputError):
    """The message is for the model. The `cause` is for the user, who is not shown a name that it made up."""

    def __init__(self, error: InputError, cause: str | None) -> None:
        super().__init__(re.sub(r"^The plan\b", "The query", str(error)))
        self.cause = cause or f"The model's query was not run. {error}"


@contextmanager
def refusing(cause: str | None, *kinds: type[InputError]) -> Iterator[None]:
    caught = kinds or (InputError,)
    try:
        yield
    except caught as error:
        raise RefusedError(error, cause) from None


class Trial:
    """Both methods raise RefusedError. An empty result is an answer."""

    def __init__(
        self,
        graph: Graph,
        settings: Settings,
        catalogs: Catalogs,
        around: Neighbourhood | None,
        asked: Asked,
        stop: Event | None,
    ) -> None:
        self._graph, self._settings, self._asked, self._stop = graph, settings, asked, stop
        self._around = around
        worded = [graph.relations.key(relation) for relation in asked.worded]
        self._aligner = Aligner(catalogs.vocabulary(asked.hints.entities), around, worded)
        self._text = asked.question.text
        self._fidelity = Fidelity(graph, self._text, asked.history, asked.question.as_of, asked.hints)

    def of_form(self, text: str, is_tuned: bool) -> Answer:
        graph, settings, session = self._graph, self._settings, self._asked.session
        with refusing("The model wrote no logical form that can be read."):
            form = read_form(text, settings.max_plan_depth)
        with refusing(_UNKNOWN):
            aligned = self._aligner.align(form)
            plan = ground(to_plan(aligned.form, GraphSchema(graph)), graph, Spellings())
        with refusing(_UNFAITHFUL):
            self._fidelity.check(plan)
            if is_tuned:
                self._check_tuned(plan, re.findall(r"\((\w+) ", text.lower()))
        if asks_back := self._ambiguous(plan):
            return asks_back
        with refusing(None, TimeLimitError, NotExpressibleError):
            result = session.run(plan, settings.max_evidence)
        if not is_supported(plan, result):
            raise RefusedError(BadReplyError("The form rests on no fact."), _STATED)
        answer = from_result(self._text, plan, result, CONFIDENCE, session, settings.max_names)
        return _noted(answer.model_copy(update={"route": "sparql"}), self._turns(aligned.turned))

    def of_query(self, query: str, is_tuned: bool) -> Answer:
        graph, outline, turned = self._graph, Outline(query, self._graph), tuple[str, ...]()
        with refusing(None):
            checks.check_reads(outline)
        with refusing(_UNKNOWN, BadReplyError, QueryError, TimeLimitError):
            checks.check_vocabulary(outline, graph, lambda ask: bool(self._solve(ask).truth))
        if is_tuned and self._around:
            with refusing(_UNKNOWN):
                query, turned = outline.fitted(self._around)
            outline = Outline(query, graph)
        plan = outline.as_plan()
        with refusing(_UNFAITHFUL):
            self._fidelity.check_names(plan)
            checks.check_times(outline, graph, self._fidelity.times_beside(plan), self._text)
            if is_tuned:
                self._check_tuned(plan, [token.keyword for token in outline.tokens])
        if asks_back := self._ambiguous(plan):
            return asks_back
        with refusing(None, QueryError, TimeLimitError):
            solutions = self._solve(query)
        with refusing(_STATED):
            checks.check_source(outline, solutions, graph, self._text)
        answer = from_solutions(self._text, query, solutions, graph, CONFIDENCE, self._settings.max_names)
        return _noted(self._cited(answer, outline), self._turns(turned))

    def _solve(self, query: str) -> Solutions:
        return self._graph.engine.solve(query, self._settings.time_limit, self._settings.max_rows, self._stop)

    def _check_tuned(self, plan: n.Plan, words: Sequence[str]) -> None:
        """A tuned model cannot say that the graph lacks a relation, so it writes one that it knows."""
        relations, profiles = self._graph.relations, self._graph.profile.relations
        refs = (ref for node in walk(plan) if isinstance(node, n.Match) for ref in node.relations)
        used = {at for ref in refs if (at := relations.find(ref)) is not None}
        telling = {at for at in used if not profiles[at].typing and not profiles[at].of_event}
        if telling and (telling.isdisjoint(self._asked.worded) or telling - {*self._asked.hints.relations}):
            raise BadReplyError("The query has a relation that no word of the question suggests.")
        if any(used.isdisjoint(meaning) for meaning in self._asked.meanings):
            raise BadReplyError("The query leaves out a relation of the question.")
        numeric = any(relations.value_kind(at) == TermKind.NUMBER for at in used)
        check_operators(self._asked.question, words, self._fidelity.names(plan), numeric)

    def _ambiguous(self, plan: n.Plan) -> Answer | None:
        terms = self._graph.terms
        for ref in (node.ref for node in walk(plan) if isinstance(node, n.Term)):
            if terms.find(ref)[0] in self._asked.passed_over:
                raise RefusedError(
                    BadReplyError("The user means another of that name. See the list."), _UNFAITHFUL
                )
        if not (choices := self._fidelity.choices(plan)):
            return None
        decision, most = replace(self._asked.hints, choices=choices), self._settings.max_names
        return declines.ambiguous(self._text, decision, self._asked.picks, self._graph, most, "sparql")

    def _cited(self, answer: Answer, outline: Outline) -> Answer:
        graph, session = self._graph, self._asked.session
        if answer.answers and isinstance(graph, LocalGraph) and isinstance(session, LocalSession):
            with suppress(QueryError, TimeLimitError):
                rows, is_cut = cited_rows(outline, graph.index, self._solve)
                listed = session.cite(rows[: self._settings.max_evidence])
                answer = answer.model_copy(update={"evidence": listed, "evidence_total": len(rows)})
                return _noted(answer, ["it rests on more facts than were counted"] * is_cut)
        return answer

    def _turns(self, keys: Sequence[str]) -> list[str]:
        relations = self._graph.relations
        names = (relations.name(at) for key in dict.fromkeys(keys) if (at := relations.find(key)) is not None)
        return [f'"{name}" was read the other way round, as the graph has it' for name in names]


def _noted(answer: Answer, notes: Sequence[str]) -> Answer:
    return reduce(with_note, notes, answer)

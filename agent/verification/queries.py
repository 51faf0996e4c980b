"""Runs a model's query, and gives its answer only if it keeps to the question."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from agent.answering import declines
from agent.answering.answer import Answer
from agent.answering.offers import Query
from agent.answering.results import with_note
from agent.querying import cited, plan_of, run_query
from agent.resources import Resources
from agent.understanding.decision import Decision
from agent.understanding.turn import Turn
from agent.verification import values
from agent.verification.claims import Claims
from agent.verification.errors import StatedAnswerError
from agent.verification.lifting import lifted
from agent.verification.meanings import Meaning, declared
from agent.verification.names import NameCheck
from agent.verification.namesakes import namesakes
from agent.verification.operators import check_count, check_operators
from agent.verification.plan_claims import plan_claims
from agent.verification.sparql_claims import sparql_claims
from agent.verification.times import TimeCheck
from agent.verification.vocabulary import Vocabulary
from indices.text import fold
from retriever.sparql.outline import Outline

_TRUTHS = "yes no true false"


class Verified(NamedTuple):
    answer: Answer
    claims: Claims
    is_assumed: bool
    """Whether it rests on what the model says that some words mean."""


class Verifier:
    """Its methods raise InputError, with a message for the model. An empty result is an answer."""

    def __init__(self, resources: Resources, turn: Turn) -> None:
        self._resources, self._turn = resources, turn

    def claims(self, query: Query) -> Claims:
        resources, graph = self._resources, self._resources.graph
        if query.language == "sql":
            from agent.verification.sql_claims import sql_claims

            claims = sql_claims(query.text)
        elif query.language == "sparql":
            claims = sparql_claims(Outline(query.text, graph), graph, self._holds)
        else:
            claims = plan_claims(plan_of(query.text, query.language, resources), graph)
        values.resolve_graph_values(claims, resources)
        return claims

    def verify(self, query: Query, meanings: Sequence[Meaning] = (), insists: bool = False) -> Verified:
        """With `insists`, the model has heard a DoubtError about this query and has sent it again."""
        resources, turn = self._resources, self._turn
        # DuckDB's own message about broken SQL is the most useful one.
        answer = self.run(query) if query.language == "sql" else None
        claims = self.claims(query)
        vocabulary = Vocabulary(resources, turn, claims)
        missing = values.missing_values(claims, resources, vocabulary)
        if missing and not insists:
            raise values.doubt(missing[0], resources)
        said = declared(turn, meanings, claims, vocabulary)
        names = NameCheck(turn, claims, vocabulary, said.tokens, said.values)
        names.check()
        TimeCheck(turn, claims, resources.graph, names.covered, said.values).check()
        check_operators(turn, claims, names.covered, bool(names.paraphrases or said.values))
        if choices := namesakes(turn, claims, resources.graph):
            decision, most = Decision("ambiguous", 0.5, choices=choices), resources.settings.max_names
            return Verified(
                declines.ambiguous(turn.text, decision, turn.picks, resources.graph, most), claims, False
            )
        answer = answer or self.run(query)
        self._check_source(answer, claims, vocabulary)
        check_count(turn, answer)
        if query.language == "sql":
            answer = self._lifted(answer, insists)
        lacking = [f'no row has "{own.text}"' for own in missing if answer.plan is None]
        return Verified(
            reduce(with_note, [*said.notes, *lacking], answer), claims, bool(said.notes or missing)
        )

    def run(self, query: Query) -> Answer:
        """Without any check against the question."""
        resources, turn = self._resources, self._turn
        answer = cited(
            run_query(query.text, query.language, resources, turn.as_of, turn.stop),
            resources,
            turn.as_of,
            turn.stop,
        )
        route = "sparql" if query.language in ("sparql", "sexpr") else "plan"
        return answer.model_copy(update={"question": turn.text, "route": route})

    def offered(self, query: Query) -> Answer:
        """As `run`, and with an English reading if SQL has one."""
        answer = self.run(query)
        return self._lifted(answer, insists=True) if query.language == "sql" else answer

    def _lifted(self, answer: Answer, insists: bool) -> Answer:
        tables = [table.meaning for table in self._resources.index.tables]
        return lifted(answer, tables, lambda plan: self.run(Query("plan", plan)), insists)

    def _holds(self, ask: str) -> bool:
        settings, engine = self._resources.settings, self._resources.graph.engine
        return bool(engine.solve(ask, settings.time_limit, settings.max_rows, self._turn.stop).truth)

    def _check_source(self, answer: Answer, claims: Claims, vocabulary: Vocabulary) -> None:
        """Refuses answers that the query spells out, and that neither the question nor the data has."""
        spoken = set(fold(f"{self._turn.text} {_TRUTHS}").split())
        stated = claims.texts.intersection(answer.answers)
        is_label = answer.table is not None or len(set(answer.answers)) > 1
        for text in stated:
            is_found = vocabulary.has_name(text) and any(own.text == text for own in claims.constants)
            is_name = text[:1].isupper() and not spoken.issuperset(fold(text).split())
            if not is_found and (is_name or text[:1].isdigit()) and not (is_label and answer.sql):
                raise StatedAnswerError("The query states an answer. Look it up in the data.")

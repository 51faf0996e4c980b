"""The trial of a tuned model's draft: it is tied to the graph, and then verified like any model's query."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from agent.answering.answer import Answer
from agent.answering.offers import Query
from agent.answering.results import with_note
from agent.querying import GraphSchema
from agent.resources import Resources
from agent.routes.sparql.alignment import Aligner
from agent.routes.sparql.catalogs import Catalogs
from agent.routes.sparql.fitting import fitted
from agent.routes.sparql.neighbourhood import Neighbourhood
from agent.understanding.turn import Turn
from agent.verification.errors import UnfaithfulError
from agent.verification.queries import Verifier
from retriever.plan.printer import to_text
from retriever.sexpr.plans import to_plan
from retriever.sexpr.text import read_form
from retriever.sparql.outline import Outline

CONFIDENCE = 0.5
"""How often a tuned writer is right depends on what it was tuned on, which nothing here can know."""


class Trial:
    """Both methods raise InputError. An empty result is an answer."""

    def __init__(
        self, resources: Resources, catalogs: Catalogs, around: Neighbourhood | None, turn: Turn
    ) -> None:
        self._graph, self._settings, self._around = resources.graph, resources.settings, around
        self._hints, self._verifier = turn.links.hints, Verifier(resources, turn)
        worded = [self._graph.relations.key(relation) for relation in self._hints.worded]
        self._aligner = Aligner(catalogs.vocabulary(self._hints.entities), around, worded)

    def of_form(self, text: str) -> Answer:
        aligned = self._aligner.align(read_form(text, self._settings.max_plan_depth))
        plan = to_plan(aligned.form, GraphSchema(self._graph))
        return self._verified(Query("plan", to_text(plan)), aligned.turned)

    def of_query(self, text: str) -> Answer:
        turned: Sequence[str] = ()
        if self._around:
            text, turned = fitted(Outline(text, self._graph), self._graph, self._around)
        return self._verified(Query("sparql", text), turned)

    def _verified(self, query: Query, turned: Sequence[str]) -> Answer:
        self._check_relations(self._verifier.claims(query).relations)
        answer, relations = self._verifier.verify(query).answer, self._graph.relations
        names = (
            relations.name(at) for key in dict.fromkeys(turned) if (at := relations.find(key)) is not None
        )
        notes = [f'"{name}" was read the other way round, as the graph has it' for name in names]
        return reduce(
            with_note, notes, answer.model_copy(update={"route": "sparql", "confidence": CONFIDENCE})
        )

    def _check_relations(self, used: set[int]) -> None:
        """A tuned model cannot say that the graph lacks a relation, so it writes one that it knows."""
        profiles, hints = self._graph.profile.relations, self._hints
        telling = {at for at in used if not profiles[at].typing and not profiles[at].of_event}
        if telling and (telling.isdisjoint(hints.worded) or telling - {*hints.relations}):
            raise UnfaithfulError(
                "No word of the question suggests a relation of the query.", "it adds a relation"
            )
        if any(used.isdisjoint(meaning) for meaning in hints.meanings):
            raise UnfaithfulError(
                "The query leaves out a relation of the question.", "it leaves out a relation"
            )

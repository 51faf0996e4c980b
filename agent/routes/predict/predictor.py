"""Reads a question with the planner or with Aqua-QA, and runs the reading softly."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from agent.answering import declines
from agent.answering.answer import Answer
from agent.answering.results import from_result, with_note
from agent.answering.wording import listed, score
from agent.routes.predict.parts import open_aqua
from agent.routes.predict.ranking import MOST_READINGS, SURE, Reading, Readings, blended, in_order
from agent.routes.predict.wording import with_predictions
from agent.settings import Settings
from agent.understanding.decision import Decision
from agent.understanding.decomposition import model_parts
from agent.understanding.hearing import hear
from agent.understanding.knowledge import Knowledge
from agent.understanding.question import Question
from indices.embeddings.tables import PART as KGE
from indices.embeddings.tables import Embeddings
from indices.index import Index
from indices.terms import TermKind
from retriever.execution.arrays import NOTHING
from retriever.execution.session import LocalSession
from retriever.linking.mentions import is_whole
from retriever.plan import nodes as n
from retriever.plan.rows import Rows
from retriever.plan.walk import children
from retriever.soft.links import Links

if TYPE_CHECKING:
    from agent.llm.client import ModelClient

_ASKING_FOR_THINGS = ("who", "whom", "whose", "what", "which", "where", "none")
_LEAST_UNNAMED = 0.2
"""The probability that a reading needs if the question names nothing."""
_GUESSED = "the reading is uncertain, so no answer counts as known"
_OUTDATED = "the embeddings are older than the facts, so train them again"
_ONLY_ENTITIES = "only entities are predicted"


def _named_terms(plan: n.Plan) -> Iterator[n.Term]:
    """Rows are found exactly, and a name among their conditions need not be in the graph."""
    if isinstance(plan, n.Term):
        yield plan
    for child in () if isinstance(plan, Rows) else children(plan):
        yield from _named_terms(child)


class Predictor:
    """Threads may share it."""

    def __init__(
        self, index: Index, knowledge: Knowledge, settings: Settings, client: ModelClient | None
    ) -> None:
        self._index, self._knowledge, self._settings, self._client = index, knowledge, settings, client
        self._links = Links(Embeddings.of(index))
        self._is_outdated = KGE in index.parts.outdated()
        self._aqua = open_aqua(index, knowledge.graph, self._links.embeddings, settings.predictor)

    def answer(
        self,
        question: Question,
        decide: Callable[[], Decision],
        picks: Sequence[str],
        session: LocalSession,
        planner_first: bool = False,
    ) -> Answer:
        """A query graph has no times, counts or extremes, so questions with those are the planner's alone."""
        is_graph = (
            self._aqua is not None and question.form in _ASKING_FOR_THINGS and not self._has_time(question)
        )
        is_ordered = any(cue.is_grammar for cue in question.cues_of("first", "last", "nth", "most", "fewest"))
        if is_graph and not (planner_first or is_ordered or self._index.profile.span):
            return self._approximated(question.text, session)
        decision, graph = decide(), self._knowledge.graph
        if decision.plan is not None:
            return self.of_plan(question.text, decision.plan, decision.confidence, session)
        if decision.outcome == "ambiguous":
            return declines.ambiguous(
                question.text, decision, picks, graph, self._settings.max_names, "predict"
            )
        if is_graph:
            return self._approximated(
                question.text, session, is_doubtful=is_ordered or bool(decision.unplaced)
            )
        return declines.not_understood(question.text, decision, graph, "predict")

    def _has_time(self, question: Question) -> bool:
        """A date within a name is none, and on an undated graph neither is "now"."""
        harmless = ("number",) if self._index.profile.span else ("number", "now")
        if not (times := [time for time in question.times if time.relation not in harmless]):
            return False
        mentions = self._knowledge.entities.link(question.tokens)
        names = [one.mask for one in mentions if is_whole(one.signals)]
        return not all(any(name >> time.head & 1 and name & ~time.mask for name in names) for time in times)

    def _exact(self, text: str, plan: n.Plan, confidence: float, session: LocalSession) -> Answer:
        result = session.run(plan, self._settings.max_evidence)
        found = from_result(text, plan, result, confidence, session, self._settings.max_names)
        return found.model_copy(update={"route": "predict"})

    def of_plan(self, text: str, plan: n.Plan, confidence: float, session: LocalSession) -> Answer:
        exact = self._exact(text, plan, confidence, session)
        asked = plan.items if isinstance(plan, n.Exists) and exact.answers == ["no"] else plan
        asked = n.Ends("object", asked) if asked is not plan and isinstance(asked, n.Facts) else asked
        if not isinstance(asked, n.Terms):
            return exact if exact.answers else with_note(exact, _ONLY_ENTITIES)
        readings = Readings(self._index, session, self._links, [Reading(asked, 1.0)])
        likely = in_order(readings.scores, readings.known(), self._settings.max_predictions)[1]
        if asked is not plan:
            chance = score(likely[0][1] if likely else 0)
            return with_note(exact, f"if a fact is missing, this one scores {chance}")
        notes = [*(readings.soft.notes if likely else ()), *self._without_vectors(asked, session)]
        notes += [_OUTDATED] * self._is_outdated
        return with_predictions(exact, likely, readings, self._index, session, self._settings, notes)

    def _without_vectors(self, plan: n.Terms, session: LocalSession) -> list[str]:
        named = [session.term_ids(node) for node in _named_terms(plan)]
        terms, names = np.unique(np.concatenate([NOTHING, *named])), self._index.terms
        lacking = terms[(self._links.embeddings.rows_of(terms) < 0) & (names.kinds[terms] <= TermKind.EVENT)]
        cause = "it is new or " * self._is_outdated + "no fact links it to another entity"
        return [
            f"{names.name(term)} has no vector, since {cause}, so nothing is predicted from it"
            for term in lacking.tolist()
        ]

    def _approximated(self, text: str, session: LocalSession, is_doubtful: bool = False) -> Answer:
        aqua, graph, settings = self._aqua, self._knowledge.graph, self._settings
        assert aqua
        by_model = aqua.design.by_model and aqua.design.share
        parts = model_parts(text, self._client, session.check_stop) if by_model and self._client else ()
        heard = hear(text, self._knowledge, self._links.embeddings, parts)
        found = [Reading(query.plan(graph), chance) for query, chance in aqua.queries(heard)[:MOST_READINGS]]
        if not heard.whole and (heard.strays or heard.unembedded or found[0].chance < _LEAST_UNNAMED):
            if heard.unembedded:
                name = n.Term(graph.terms.ref(heard.unembedded[0]))
                return declines.refused(text, f"{self._without_vectors(name, session)[0]}.", "predict")
            decision = Decision("not_understood", found[0].chance, unplaced=heard.strays)
            return declines.not_understood(text, decision, graph, "predict")
        readings, share = Readings(self._index, session, self._links, found), aqua.design.share
        scores = readings.scores
        if share:
            scores = blended(scores, aqua.reasoned(aqua.likely(heard, aqua.extracted([text])[0])), share)
        is_sure = found[0].chance >= SURE and share < 1 and not (heard.strays or is_doubtful)
        certain = readings.known()
        most = settings.max_predictions + (0 if is_sure else len(certain))
        known, likely = in_order(scores, certain if is_sure else NOTHING, most)
        exact = self._exact(text, found[0].plan, found[0].chance, session)
        notes = [_GUESSED] * (not is_sure) + [_OUTDATED] * self._is_outdated
        if heard.strays:
            words = listed([f'"{word}"' for word in heard.strays], settings.max_names, "or")
            notes.append(f"nothing in this graph matches {words}")
        return with_predictions(exact, likely, readings, self._index, session, settings, notes, known)

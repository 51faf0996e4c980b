"""The local planner over the graph: from a linked question to ranked readings, and a decision."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from agent.routes.planner import outcomes
from agent.routes.planner.confidence import confidence, trust_signals
from agent.routes.planner.examples import suggestions
from agent.routes.planner.guards import dropped
from agent.routes.planner.memory import remember
from agent.routes.planner.search import Reading, search
from agent.routes.planner.workspace import Workspace
from agent.understanding.context import Context
from agent.understanding.decision import Decision
from agent.understanding.knowledge import Knowledge
from agent.understanding.leaning import stands_alone
from agent.understanding.linked import Linked, link
from agent.understanding.question import Question, classify
from agent.understanding.unmatched import nearest
from indices.errors import InputError
from indices.time.value import Time
from retriever.graph import Session

THRESHOLD = 0.3
"""The confidence below which a question counts as not understood."""
_SHARE_TO_ASK = 0.15
"""Rival names lower the confidence, so less of it is needed to ask which is meant."""
_TRIES_AN_EXAMPLE = 6


class Readings(NamedTuple):
    space: Workspace
    ranked: Sequence[Reading]


class LocalPlanner:
    def __init__(self, knowledge: Knowledge, threshold: float | None = None) -> None:
        self.knowledge = knowledge
        self._threshold = THRESHOLD if threshold is None else threshold

    def recall(self, history: Sequence[str], as_of: Time, session: Session, pick: Sequence[str]) -> Context:
        """Reads the earlier questions again, from the last that stood alone.

        One that was not understood leaves nothing to refer to.
        """
        questions: list[Question] = []
        with suppress(InputError):
            for text in reversed(history):
                questions.insert(0, self.classify(text, as_of))
                if stands_alone(questions[0]):
                    break
        context = Context()
        for question in questions:
            try:
                readings = self.decompose(self.link(question, context, pick), session)
            except InputError:
                context = Context()
                continue
            if readings.ranked and self._confidence(readings) >= self._threshold:
                context = remember(readings.space, readings.ranked[0])
            else:
                context = Context()
        return context

    def classify(self, question: str, as_of: Time) -> Question:
        return classify(self.knowledge, question, as_of)

    def link(self, question: Question, context: Context, pick: Sequence[str]) -> Linked:
        return link(self.knowledge, question, context, pick)

    def decompose(self, linked: Linked, session: Session) -> Readings:
        space = Workspace(self.knowledge, linked, session)
        return Readings(space, search(space))

    def _confidence(self, readings: Readings) -> float:
        if not readings.ranked or dropped(readings.space, readings.ranked[0]):
            return 0.0
        return confidence(self.knowledge.weights, trust_signals(*readings))

    def decide(self, readings: Readings, session: Session) -> Decision:
        space, ranked = readings
        trust = self._confidence(readings)
        plausible = ranked and trust > self._threshold * _SHARE_TO_ASK
        if plausible and (
            choices := outcomes.date_choices(space, ranked[0]) or outcomes.choices(space, ranked)
        ):
            return Decision("ambiguous", trust, choices=tuple(choices))
        if ranked and trust >= self._threshold and trust > 0:
            return Decision("planned", trust, ranked[0].plan)
        unplaced = outcomes.unplaced(space, ranked[0] if ranked else None)
        return Decision(
            "not_understood",
            trust,
            unplaced=tuple(unplaced),
            nearest=tuple(nearest(self.knowledge, unplaced)),
        )

    def examples(self, count: int) -> list[str]:
        """Questions about this graph. Each is asked first, and kept only if it gets the right answer."""
        today = Time.today()
        session = self.knowledge.graph.session(today)
        found: list[str] = []
        for question, plan in islice(suggestions(self.knowledge, session), _TRIES_AN_EXAMPLE * count):
            linked = self.link(self.classify(question, today), Context(), ())
            chosen = self.decide(self.decompose(linked, session), session).plan
            if chosen and session.size(plan) and session.answers(chosen) == session.answers(plan):
                found.append(question)
            if len(found) == count:
                break
        return found

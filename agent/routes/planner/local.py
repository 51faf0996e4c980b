"""The local planner over the graph: from a linked question to ranked readings, and a decision."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from agent.routes.planner.cycles import blanked, cycles_of
from agent.routes.planner.deciding import Decider
from agent.routes.planner.examples import suggestions
from agent.routes.planner.memory import remember
from agent.routes.planner.search import Reading, search
from agent.routes.planner.workspace import Workspace
from agent.understanding.context import Context
from agent.understanding.decision import Decision
from agent.understanding.knowledge import Knowledge
from agent.understanding.leaning import stands_alone
from agent.understanding.linked import Linked, link
from agent.understanding.question import Question, classify
from indices.errors import InputError
from indices.time.value import Time
from retriever.graph import Session
from retriever.plan.printer import to_text
from retriever.timex.cycles import Cycle

_TRIES_AN_EXAMPLE = 6


class Readings(NamedTuple):
    space: Workspace
    ranked: Sequence[Reading]
    text: str | None = None
    """The question as it was asked, if it was read without its `cycles`."""
    cycles: Sequence[Cycle] = ()


class LocalPlanner:
    def __init__(self, knowledge: Knowledge, threshold: float | None = None) -> None:
        self.knowledge = knowledge
        self._threshold = threshold

    def recall(
        self,
        history: Sequence[str],
        as_of: Time,
        session: Session,
        pick: Sequence[str],
        shown: str | None = None,
    ) -> Context:
        """Reads the earlier questions again, from the last that stood alone.

        One that was not understood leaves nothing to refer to, unless it was mere gibberish.
        `shown` is the plan whose answer the user last saw, which may be one that they picked.
        """
        questions: list[Question] = []
        with suppress(InputError):
            for text in reversed(history):
                question = self.classify(text, as_of)
                if any(token.folded and self.knowledge.is_word(token) for token in question.tokens):
                    questions.insert(0, question)
                    if stands_alone(question):
                        break
        context = Context()
        for question in questions:
            try:
                space, ranked, *_ = self.decompose(self.link(question, context, pick), session)
            except InputError:
                context = Context()
                continue
            given = [
                one for one in ranked if shown and question is questions[-1] and to_text(one.plan) == shown
            ]
            if not given and (self._threshold == 0 or Decider(space, ranked, self._threshold).accepts()):
                given = list(ranked[:1])
            context = remember(space, given[0]) if given else Context()
        return context

    def classify(self, question: str, as_of: Time) -> Question:
        return classify(self.knowledge, question, as_of)

    def link(self, question: Question, context: Context, pick: Sequence[str]) -> Linked:
        return link(self.knowledge, question, context, pick)

    def decompose(self, linked: Linked, session: Session) -> Readings:
        space = Workspace(self.knowledge, linked, session)
        return Readings(space, search(space))

    def read(self, linked: Linked, session: Session, pick: Sequence[str]) -> Readings:
        """As `decompose`, but with any weekday or time of day set aside."""
        question = linked.question
        if cycles := cycles_of(self.knowledge, question):
            linked = self.link(
                self.classify(blanked(question.text, cycles), question.as_of), linked.context, pick
            )
        return self.decompose(linked, session)._replace(text=question.text, cycles=cycles)

    def decide(self, readings: Readings) -> Decision:
        space, ranked, text, cycles = readings
        return Decider(space, ranked, self._threshold, text, cycles).decision()

    def examples(self, count: int) -> list[str]:
        """Questions about this graph. Each is asked first, and kept only if it gets the right answer."""
        today = Time.today()
        session = self.knowledge.graph.session(today)
        found: list[str] = []
        for question, plan in islice(suggestions(self.knowledge, session), _TRIES_AN_EXAMPLE * count):
            linked = self.link(self.classify(question, today), Context(), ())
            chosen = self.decide(self.decompose(linked, session)).plan
            if chosen and session.size(plan) and session.answers(chosen) == session.answers(plan):
                found.append(question)
            if len(found) == count:
                break
        return found

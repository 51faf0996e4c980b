"""The `predict` route within the agent graph."""

from __future__ import annotations

from collections.abc import Callable

from agent.answering.answer import Answer
from agent.resources import Resources
from agent.routes.predict.predictor import Predictor
from agent.routes.protocol import Attempt, Draft, Earlier
from agent.understanding.decision import Decision
from agent.understanding.turn import Turn
from retriever.local import local


class PredictRoute:
    def __init__(self, resources: Resources, decide: Callable[[Turn], Decision]) -> None:
        """`decide` is the local planner's reading of a question."""
        client = resources.client if resources.settings.llm_url else None
        self.predictor = Predictor(resources.index, resources.knowledge, resources.settings, client)
        self._decide = decide

    def answer(self, turn: Turn, earlier: Earlier) -> Answer:
        """A plan that an earlier route ran is run again softly, not read anew."""
        decided = next((own.decision for _, own in reversed(earlier) if own.decision), None)
        return self.predictor.answer(
            turn.links.linked.question,
            lambda: decided or self._decide(turn),
            turn.picks,
            local(turn.session),
            planner_first=decided is not None or bool(turn.history),
        )

    def propose(self, turn: Turn, draft: Draft | None, earlier: Earlier) -> Attempt:
        return Attempt(answer=self.answer(turn, earlier))

    def verify(self, turn: Turn, draft: Draft, earlier: Earlier) -> Draft:
        return draft

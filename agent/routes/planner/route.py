"""The `plan` route without a model: the local planner reads the question, and its plan is run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from agent.answering import declines
from agent.answering.results import from_result, is_supported
from agent.resources import Resources
from agent.routes.planner.local import LocalPlanner
from agent.routes.planner.shapes import reranked
from agent.routes.protocol import Attempt, Draft, Earlier
from agent.understanding.context import Context
from agent.understanding.decision import Decision
from agent.understanding.turn import Turn
from indices.time.value import Time
from retriever.graph import Session

_UNSUPPORTED = "I did not understand the question: the reading that I found rests on no fact in the graph."


class PlannerRoute:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources

    @cached_property
    def planner(self) -> LocalPlanner:
        return LocalPlanner(self._resources.knowledge, self._resources.settings.threshold)

    def recall(self, history: Sequence[str], as_of: Time, session: Session, picks: Sequence[str]) -> Context:
        """What a follow-up may refer to in the graph."""
        return self.planner.recall(history, as_of, session, picks) if history else Context()

    def examples(self, count: int) -> list[str]:
        """Questions about this index that the route answers."""
        return self.planner.examples(count)

    def decide(self, turn: Turn) -> Decision:
        readings = self.planner.decompose(turn.links.linked, turn.session)
        if (shapes := self._resources.shapes) and shapes.weight and len(readings.ranked) > 1:
            ranked = reranked(readings.ranked, shapes.chances(turn.text), shapes.weight)
            readings = readings._replace(ranked=ranked)
        return self.planner.decide(readings, turn.session)

    def propose(self, turn: Turn, draft: Draft | None, earlier: Earlier) -> Attempt:
        decision, graph, settings = self.decide(turn), self._resources.graph, self._resources.settings
        if decision.plan is not None:
            result = turn.session.run(decision.plan, settings.max_evidence)
            answer = from_result(
                turn.text, decision.plan, result, decision.confidence, turn.session, settings.max_names
            )
            if not is_supported(decision.plan, result):
                answer, decision = declines.refused(turn.text, _UNSUPPORTED), replace(decision, is_sure=False)
        elif decision.outcome == "ambiguous":
            answer = declines.ambiguous(turn.text, decision, turn.picks, graph, settings.max_names)
        else:
            answer = declines.not_understood(turn.text, decision, graph)
        return Attempt(answer=answer, decision=decision)

    def verify(self, turn: Turn, draft: Draft, earlier: Earlier) -> Draft:
        return draft

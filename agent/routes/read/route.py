"""The `read` route within the agent graph."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from agent.answering.answer import Answer
from agent.resources import Resources
from agent.routes.protocol import Attempt, Draft, Earlier
from agent.routes.read import reader
from agent.routes.read.finder import Finder
from agent.understanding.turn import Turn
from retriever.local import local

_SURELY_A_SUMMARY = 0.8


@dataclass(frozen=True, kw_only=True)
class _Replied(Draft):
    read: reader.Draft


class ReadRoute:
    def __init__(
        self, resources: Resources, finder: Finder, predict: Callable[[Turn, Earlier], Answer] | None = None
    ) -> None:
        """With `predict`, the reasoner is shown its candidates beside the facts."""
        self._reader = reader.Reader(finder, resources.settings, resources.client)
        self._predict = predict

    def is_summary(self, turn: Turn) -> bool:
        """No plan or query gives a summary, so whatever is found for one answers another question."""
        steps = self._reader.finder.steps(turn.links.linked, local(turn.session), turn.history, turn.picks)
        return steps.classes.wants == "summary" and steps.classes.certainty > _SURELY_A_SUMMARY

    def propose(self, turn: Turn, draft: Draft | None, earlier: Earlier) -> Draft:
        prediction = self._predict(turn, earlier) if self._predict else None
        read = self._reader.read(turn.links.linked, turn.history, turn.picks, local(turn.session), prediction)
        return Attempt(answer=read) if isinstance(read, Answer) else _Replied(read=read)

    def verify(self, turn: Turn, draft: Draft, earlier: Earlier) -> Draft:
        if not isinstance(draft, _Replied):
            return draft
        return Attempt(answer=self._reader.verify(draft.read, turn.as_of, local(turn.session)))

"""The tuned writers of the `sparql` route: each offers drafts until one passes its trial."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Sequence

from agent.answering import declines
from agent.answering.answer import Answer
from agent.resources import Resources
from agent.routes.protocol import Attempt, Draft, Earlier
from agent.routes.sparql import parts
from agent.routes.sparql.catalogs import Catalogs
from agent.routes.sparql.neighbourhood import Neighbourhood
from agent.routes.sparql.trial import Trial
from agent.routes.sparql.writers import FormWriter, QueryWriter, UnusableError, Writer
from agent.settings import WriterName
from agent.understanding.decision import Decision
from agent.understanding.leaning import stands_alone
from agent.understanding.turn import Turn
from agent.understanding.unmatched import nearest
from agent.verification.errors import RefusedError
from indices.errors import InputError
from retriever.graph import TimeLimitError

_log = logging.getLogger(__name__)


class QueryRoute:
    """Thread-safe. A broken server raises ModelServerError."""

    def __init__(self, resources: Resources, names: Sequence[WriterName]) -> None:
        self._resources = resources
        self._catalogs = Catalogs(resources.graph)
        self.around: Neighbourhood | None = Neighbourhood(resources.graph)
        self.writers = [self._writer(name) for name in names]

    def _writer(self, name: WriterName) -> Writer:
        resources, settings = self._resources, self._resources.settings
        if name == "llm4qa":
            client = resources.client if settings.llm_url else None
            return FormWriter(resources.index.parts.folder(parts.LOGICAL_FORM), client, settings.sparql_model)
        return QueryWriter(resources.graph, self._catalogs, resources.index.parts.folder(parts.SPARQL))

    def prepare(self) -> None:
        for writer in self.writers:
            writer.prepare()

    def propose(self, turn: Turn, draft: Draft | None, earlier: Earlier) -> Attempt:
        return Attempt(answer=self.answer(turn))

    def verify(self, turn: Turn, draft: Draft, earlier: Earlier) -> Draft:
        """Each draft has had its trial."""
        return draft

    def answer(self, turn: Turn) -> Answer:
        trial = Trial(self._resources, self._catalogs, self.around, turn)
        outcome: Answer | str = ""
        for writer in self.writers:
            try:
                if isinstance(outcome := _by(writer, turn, trial), Answer):
                    return outcome
            except UnusableError as error:
                warnings.warn(outcome := str(error), stacklevel=1)
        if not (unplaced := turn.links.hints.unplaced):
            return declines.refused(turn.text, f"I did not understand the question. {outcome}", "sparql")
        closest = tuple(nearest(self._resources.knowledge, unplaced))
        decision = Decision("not_understood", 0.0, unplaced=unplaced, nearest=closest)
        answer = declines.not_understood(turn.text, decision, self._resources.graph, "sparql")
        return answer.model_copy(update={"text": f"{answer.text} {outcome}"})


def _by(writer: Writer, turn: Turn, trial: Trial) -> Answer | str:
    """The answer, or the fault of the likeliest draft."""
    if turn.history and not stands_alone(turn.question):
        return "The tuned model reads only questions that stand by themselves."
    causes: list[str] = []
    for draft in writer.drafts(turn):
        try:
            return (trial.of_form if writer.language == "form" else trial.of_query)(writer.read(draft))
        except InputError as error:
            _log.debug("Refused the draft %r: %r", draft, error)
            if isinstance(error, TimeLimitError):
                causes.append(f"The model's query was not run. {error}")
            else:
                causes.append(error.cause if isinstance(error, RefusedError) else RefusedError.cause)
    return causes[0] if causes else "The model named nothing that the graph holds."

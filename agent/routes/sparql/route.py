"""The `sparql` route: each writer offers drafts until one passes its trial."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Sequence
from contextlib import closing, suppress
from threading import Event
from typing import TYPE_CHECKING

from agent.answering import declines
from agent.answering.answer import Answer
from agent.dialogue.turns import Dialogue
from agent.routes.sparql import parts
from agent.routes.sparql.asked import Asked, asked_from
from agent.routes.sparql.catalogs import Catalogs
from agent.routes.sparql.neighbourhood import Neighbourhood
from agent.routes.sparql.trial import RefusedError, Trial, refusing
from agent.routes.sparql.writers import ChatWriter, FormWriter, QueryWriter, UnusableError, Writer
from agent.settings import Settings, WriterName
from agent.understanding.knowledge import Knowledge
from agent.understanding.leaning import stands_alone
from agent.understanding.linked import Linked
from indices.index import Index
from retriever.graph import Session

if TYPE_CHECKING:
    from agent.llm.client import ModelClient

_log = logging.getLogger(__name__)


class QueryRoute:
    """Thread-safe. A broken server raises ModelServerError."""

    def __init__(
        self,
        index: Index,
        knowledge: Knowledge,
        settings: Settings,
        names: Sequence[WriterName],
        client: ModelClient | None,
    ) -> None:
        self._knowledge = knowledge
        self._graph = graph = knowledge.graph
        self._settings = settings
        self._catalogs = Catalogs(graph)
        self.around: Neighbourhood | None = Neighbourhood(graph)
        self.writers = [self._writer(name, index, client) for name in names]

    def _writer(self, name: WriterName, index: Index, client: ModelClient | None) -> Writer:
        settings = self._settings
        if name == "llm4qa":
            return FormWriter(index.parts.folder(parts.LOGICAL_FORM), client, settings.sparql_model)
        if name == "uniq-gen":
            return QueryWriter(self._graph, self._catalogs, index.parts.folder(parts.SPARQL))
        assert client is not None
        model = settings.sparql_model or settings.llm_model or settings.planner_model
        return ChatWriter(self._graph, self._catalogs, client, model, name == "chat-form")

    def prepare(self) -> None:
        for writer in self.writers:
            writer.prepare()

    def answer(self, linked: Linked, dialogue: Dialogue, session: Session, stop: Event | None) -> Answer:
        asked = asked_from(self._knowledge, linked, dialogue.questions[:-1], dialogue.picks, session)
        trial = Trial(self._graph, self._settings, self._catalogs, self.around, asked, stop)
        outcome: Answer | str = ""
        for writer in self.writers:
            try:
                if isinstance(outcome := self._by(writer, asked, trial), Answer):
                    return outcome
            except UnusableError as error:
                warnings.warn(outcome := str(error), stacklevel=1)
        text, hints = asked.question.text, asked.hints
        if not hints.unplaced:
            return declines.refused(text, f"I did not understand the question. {outcome}", "sparql")
        answer = declines.not_understood(text, hints, self._graph, "sparql")
        return answer.model_copy(update={"text": f"{answer.text} {outcome}"})

    def _by(self, writer: Writer, asked: Asked, trial: Trial) -> Answer | str:
        """The answer, or why there is none. For a tuned model that is the fault of its likeliest draft."""
        if writer.is_tuned and asked.history and not stands_alone(asked.question):
            return "The tuned model reads only questions that stand by themselves."
        causes: list[str] = []
        with closing(writer.drafts(asked)) as drafts, suppress(StopIteration):
            draft = next(drafts)
            while True:
                try:
                    with refusing("The model's reply held no query."):
                        text = writer.read(draft)
                    if text is None:
                        return causes[-1] if causes else "The model says that the graph lacks what it needs."
                    return (trial.of_form if writer.language == "form" else trial.of_query)(
                        text, writer.is_tuned
                    )
                except RefusedError as error:
                    _log.debug("Refused the draft %r: %r", draft, error)
                    causes.append(error.cause)
                    draft = drafts.send(error)
        return (
            causes[0 if writer.is_tuned else -1]
            if causes
            else "The model named nothing that the graph holds."
        )

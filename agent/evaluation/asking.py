"""Asks one question of an evaluation, and makes its record."""

from __future__ import annotations

import time
import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING

from agent.answering.declines import refused
from agent.evaluation import provenance
from agent.evaluation.output import Record
from agent.evaluation.questions import Question
from agent.flow.graph import agent_graph
from agent.limits import QuestionError
from agent.resources import Resources
from retriever.graph import NotExpressibleError, TimeLimitError

if TYPE_CHECKING:
    from agent.agent import Agent


@dataclass(frozen=True)
class Asker:
    agent: Agent
    resources: Resources
    run: dict[str, str]
    today: str

    def load(self) -> None:
        """This is no part of the first question's latency. A later writer may delete the parts' files."""
        self.agent.routes()
        self.agent.examples(1)
        _ = self.resources.shapes
        agent_graph()

    def __call__(self, question: Question) -> Record:
        as_of = question.as_of or self.today
        started = time.perf_counter()
        try:
            answer = self.agent.ask(question.question, history=question.history, as_of=as_of)
        except (QuestionError, TimeLimitError, NotExpressibleError) as error:
            warnings.warn(f"Question {question.id} counts as declined. {error}", stacklevel=1)
            answer = refused(question.question.encode(errors="replace").decode(), str(error))
        return {
            "id": question.id,
            "run": self.run | {"question": provenance.of_question(question)},
            "as_of": str(as_of),
            "seconds": round(time.perf_counter() - started, 6),
            **answer.to_dict(),
        }

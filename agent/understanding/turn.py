"""One question as every route gets it: classified, linked and decomposed, within its conversation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from threading import Event

from agent.understanding.context import Context
from agent.understanding.decision import Choice
from agent.understanding.hints import Hints, hints_from
from agent.understanding.knowledge import Knowledge
from agent.understanding.linked import Linked, link
from agent.understanding.question import Question, classify
from agent.understanding.splitting import SubQuestions
from indices.time.value import Time
from retriever.graph import Session
from retriever.linking.cells import CellLinker, CellMention


@dataclass(frozen=True, slots=True)
class Previous:
    """The answer that the user was last shown. A client that keeps no state may know only its `text`."""

    text: str
    question: str | None = None
    query: str | None = None
    """Its plan, or else its SQL or SPARQL."""
    answers: tuple[str, ...] = ()
    choices: tuple[Choice, ...] = ()


class Links:
    """What the question's words may name. Each part is found when it is first needed, since the graph view
    of a large table is costly and many routes do without it."""

    def __init__(
        self,
        question: Question,
        picks: Sequence[str],
        session: Session,
        knowledge: Callable[[], Knowledge],
        recall: Callable[[], Context],
        cells: Callable[[], CellLinker],
    ) -> None:
        self._question, self._picks, self._session = question, picks, session
        self._knowledge, self._recall, self._cells = knowledge, recall, cells

    @cached_property
    def linked(self) -> Linked:
        """The terms and relations of the graph."""
        knowledge, question = self._knowledge(), self._question
        if not question.knows_graph:
            question = classify(knowledge, question.text, question.as_of)
        return link(knowledge, question, self._recall(), self._picks)

    @cached_property
    def hints(self) -> Hints:
        return hints_from(self._knowledge(), self.linked, self._picks, self._session)

    @cached_property
    def cells(self) -> list[CellMention]:
        return self._cells().link(self._question.text)


@dataclass(frozen=True, slots=True)
class Turn:
    question: Question
    links: Links
    parts: SubQuestions | None
    history: Sequence[str]
    """The earlier questions, oldest first."""
    picks: Sequence[str]
    """The ids that the user chose for ambiguous names and dates."""
    previous: Previous | None
    session: Session
    stop: Event | None

    @property
    def text(self) -> str:
        return self.question.text

    @property
    def as_of(self) -> Time:
        return self.question.as_of

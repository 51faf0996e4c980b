"""A conversation whose state is a LangGraph checkpoint, so that it can be resumed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from threading import Event as Signal
from typing import Any, Protocol, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.graph import START, StateGraph

from agent.answering.answer import Answer
from agent.answering.offers import is_offer
from agent.dialogue.messages import intent_of, position_in
from agent.dialogue.replies import explanation
from agent.dialogue.stores import Store
from agent.dialogue.turns import Dialogue
from agent.flow.events import Answered, Event, outcome
from agent.flow.isolation import isolated_context
from indices.errors import InputError
from indices.history.moments import KnownAt
from indices.time.value import Time

FORMAT = 1


class Saved(TypedDict, total=False):
    """Plain data only, so that a later release can read it."""

    format: int
    questions: list[str]
    picks: list[str]
    answer: dict[str, Any] | None
    offered: dict[str, Any] | None
    """The answer that offered readings for the last question, so that a number can correct the pick."""


class Streaming(Protocol):
    """The agent, as far as a conversation needs it."""

    @property
    def stream(self) -> Callable[..., Iterator[Event]]: ...


class Conversation:
    """Remembers earlier questions and picks, so that follow-ups can lean on them."""

    def __init__(self, agent: Streaming, store: Store, graph: str, thread: str | None) -> None:
        """`graph` keeps apart the threads of one name on different indexes."""
        self._agent = agent
        self._store = store
        self._key = f"{graph}#{thread}"
        self._config: RunnableConfig = {"configurable": {"thread_id": self._key}}
        builder = StateGraph(Saved).add_node("remember", _stamp).add_edge(START, "remember")
        self._memory = builder.compile(checkpointer=store.checkpointer)

    @property
    def questions(self) -> list[str]:
        """The latest questions, oldest first."""
        return self._load().get("questions", [])

    def ask(self, message: str, *, known_at: KnownAt | None = None) -> Answer:
        return outcome(self.stream(message, known_at=known_at)).answer

    def stream(
        self,
        message: str,
        *,
        as_of: str | date | Time | None = None,
        known_at: KnownAt | None = None,
        pick: Sequence[str] = (),
        route: Sequence[str] = (),
        stop: Signal | None = None,
    ) -> Iterator[Event]:
        """As `Agent.stream`. The turn is saved just before the last event."""
        saved = self._load()
        last = Answer.model_validate(answer) if (answer := saved.get("answer")) else None
        intent = intent_of(message)
        questions, picks = tuple(saved.get("questions", [])), tuple(saved.get("picks", []))
        if intent == "why" and last:
            yield Answered(explanation(message, last), Dialogue(questions, picks))
            return
        offered = Answer.model_validate(offering) if (offering := saved.get("offered")) else None
        if offered and position_in(message) in range(1, len(offered.choices) + 1):
            last, picks = offered, tuple(own for own in picks if not is_offer(own))
        picks = tuple(dict.fromkeys([*picks, *pick]))
        for event in self._agent.stream(
            message,
            history=questions,
            as_of=as_of,
            known_at=known_at,
            pick=picks,
            route=route,
            stop=stop,
            previous=last,
        ):
            if isinstance(event, Answered) and intent == "question":
                self._save(event, offered, message, saved)
            yield event

    def forget(self) -> None:
        """Deletes all that is stored of this conversation."""
        with self._store.reaching():
            self._store.checkpointer.delete_thread(self._key)

    def _save(self, turn: Answered, offered: Answer | None, message: str, began_with: Saved) -> None:
        """If another message was answered meanwhile, this turn comes after that one."""
        dialogue, answer = turn.dialogue, turn.answer
        if answer.choices:
            offered = answer if is_offer(answer.choices[0].id) else None
        elif not any(map(is_offer, dialogue.picks)):
            offered = None
        questions, picks = list(dialogue.questions), list(dialogue.picks)
        with self._store.saving():
            if (latest := self._load()) and latest != began_with:
                questions = [*latest.get("questions", []), *[message] * (questions[-1:] == [message])]
                picks = list(dict.fromkeys([*latest.get("picks", []), *picks]))
            state = Saved(
                questions=questions,
                picks=picks,
                answer=answer.to_dict(),
                offered=offered.to_dict() if offered else None,
            )
            isolated_context().run(lambda: self._memory.invoke(state, self._config, durability="exit"))

    def _load(self) -> Saved:
        with self._store.reaching():
            saved: Saved = self._memory.get_state(self._config).values  # type: ignore[assignment]
        if saved.get("format", FORMAT) > FORMAT:
            raise InputError("This conversation was saved by a newer tkgqa. Upgrade, or name another thread.")
        return saved


def _stamp(state: Saved) -> Saved:
    return Saved(format=FORMAT)

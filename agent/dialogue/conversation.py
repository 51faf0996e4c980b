"""A conversation whose state is a LangGraph checkpoint, so that it can be resumed."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph

from agent.answering.answer import Answer
from agent.dialogue.messages import intent_of
from agent.dialogue.replies import explanation
from agent.flow.events import outcome
from agent.flow.isolation import isolated_context
from indices.errors import InputError

if TYPE_CHECKING:
    from agent.agent import Agent

FORMAT = 1


class Saved(TypedDict, total=False):
    """Plain data only, so that a later release can read it."""

    format: int
    questions: list[str]
    picks: list[str]
    answer: dict[str, Any] | None


class Conversation:
    """Remembers earlier questions and picks, so that follow-ups can lean on them."""

    def __init__(self, agent: Agent, checkpointer: BaseCheckpointSaver[Any], thread: str) -> None:
        self._agent = agent
        self._config: RunnableConfig = {"configurable": {"thread_id": thread}}
        builder = StateGraph(Saved).add_node("remember", _stamp).add_edge(START, "remember")
        self._store = builder.compile(checkpointer=checkpointer)

    @property
    def questions(self) -> list[str]:
        """The latest questions, oldest first."""
        return self._load().get("questions", [])

    def ask(self, message: str) -> Answer:
        saved = self._load()
        last, intent = saved.get("answer"), intent_of(message)
        if intent == "why" and last:
            return explanation(message, Answer.model_validate(last))
        events = self._agent.stream(message, history=saved.get("questions", []), pick=saved.get("picks", []))
        turn = outcome(events)
        if intent == "question":
            state = Saved(
                questions=list(turn.dialogue.questions),
                picks=list(turn.dialogue.picks),
                answer=turn.answer.to_dict(),
            )
            isolated_context().run(lambda: self._store.invoke(state, self._config, durability="exit"))
        return turn.answer

    def _load(self) -> Saved:
        saved: Saved = self._store.get_state(self._config).values  # type: ignore[assignment]
        if saved.get("format", FORMAT) > FORMAT:
            raise InputError("This conversation was saved by a newer tkgqa. Upgrade, or name another thread.")
        return saved


def _stamp(state: Saved) -> Saved:
    return Saved(format=FORMAT)


@contextmanager
def sqlite_checkpoints(path: Path | None) -> Iterator[SqliteSaver]:
    """Checkpoints in a file or, with no path, in memory."""
    with ExitStack() as stack:
        try:
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch(mode=0o600)
            connection = sqlite3.connect(path or ":memory:", check_same_thread=False)
            stack.callback(connection.close)
            saver = SqliteSaver(connection, serde=JsonPlusSerializer(allowed_msgpack_modules=None))
            saver.setup()
        except (OSError, sqlite3.DatabaseError) as error:
            raise InputError(f"Cannot keep conversations in {path}: {error}") from None
        yield saver

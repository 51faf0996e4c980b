"""The input, state and context of the agent graph."""

from __future__ import annotations

from dataclasses import dataclass
from threading import Event
from typing import TYPE_CHECKING, Any, TypedDict

from agent.answering.answer import Answer
from agent.dialogue.messages import Intent
from agent.dialogue.turns import Dialogue
from agent.flow.events import Routed
from agent.understanding.decision import Decision
from indices.time.value import Time
from retriever.graph import Session
from retriever.result import Result

if TYPE_CHECKING:
    from agent.resources import Resources


class Request(TypedDict):
    message: str
    history: tuple[str, ...]
    picks: tuple[str, ...]


class State(Request, total=False):
    """Those typed `Any` are the planner's and the reader's own."""

    intent: Intent
    dialogue: Dialogue
    recalled: Any
    classified: Any
    linked: Any
    readings: Any
    routed: Routed
    decision: Decision
    result: Result
    draft: Any
    prediction: Answer
    tried: tuple[Answer, ...]
    """What each route has made of the question so far."""
    taken: tuple[str, ...]
    """The names of those routes."""
    answer: Answer


@dataclass(frozen=True, slots=True)
class Context:
    """What the nodes use and never change. The session lasts for one message."""

    resources: Resources
    session: Session
    as_of: Time
    routes: tuple[str, ...]
    stop: Event | None = None

"""The input, state and context of the agent graph."""

from __future__ import annotations

from dataclasses import dataclass
from threading import Event
from typing import TypedDict

from agent.answering.answer import Answer
from agent.dialogue.messages import Intent
from agent.dialogue.turns import Dialogue
from agent.flow.routes import Itinerary, Leg, Routes
from agent.routes.protocol import Attempt, Draft
from agent.understanding.question import Question
from agent.understanding.turn import Links, Previous, Turn
from indices.time.value import Time
from retriever.graph import Session


class Request(TypedDict):
    message: str
    history: tuple[str, ...]
    picks: tuple[str, ...]
    previous: Previous | None


class State(Request, total=False):
    intent: Intent
    dialogue: Dialogue
    question: Question
    links: Links
    turn: Turn
    leg: Leg | None
    """The one that is running. None once no route is left to try."""
    draft: Draft | None
    attempts: tuple[tuple[str, Attempt], ...]
    """What each leg has made of the question so far."""
    answer: Answer


@dataclass(frozen=True, slots=True)
class Context:
    """What the nodes use. The session lasts for one message."""

    routes: Routes
    itinerary: Itinerary
    session: Session
    as_of: Time
    stop: Event | None = None

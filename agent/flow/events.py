"""What a run reports as it goes. The last event is always `Answered`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from agent.answering.answer import Answer
from agent.dialogue.turns import Dialogue
from agent.llm.messages import Usage

Route = Literal["plan", "sparql", "read", "predict"]


@dataclass(frozen=True, slots=True)
class StepDone:
    """A node of the agent graph has finished."""

    step: str


@dataclass(frozen=True, slots=True)
class Routed:
    """A route is about to run. With the `model` planner, that may take a while."""

    route: Route
    planner: Literal["local", "model"]


@dataclass(frozen=True, slots=True)
class CheckingModel:
    """The model is new, and is about to be tried on questions with known answers. This is done once."""


@dataclass(frozen=True, slots=True)
class ToolUsed:
    """The model has called a tool. `summary` is one line on what it gave, and holds text from the data."""

    name: str
    summary: str


@dataclass(frozen=True, slots=True)
class Planned:
    plan: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Answered:
    """`dialogue` holds what to pass as `history` and `pick` with the next message."""

    answer: Answer
    dialogue: Dialogue
    usage: Usage = field(default_factory=Usage)


Event = StepDone | Routed | CheckingModel | ToolUsed | Planned | Answered


def outcome(events: Iterable[Event]) -> Answered:
    *_, last = events
    assert isinstance(last, Answered)
    return last

"""What a planner is asked for and what it gives back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypeVar

from indices.time.value import Time
from retriever.graph import Session
from retriever.plan.nodes import Plan


@dataclass(frozen=True, slots=True)
class Choice:
    """One of the things that an ambiguous name may mean. `id` is what the user picks."""

    id: str
    name: str
    hint: str


@dataclass(frozen=True, slots=True)
class Decision:
    """How a question was read. `plan` is set only when the outcome is `planned`."""

    outcome: Literal["planned", "not_understood", "ambiguous"]
    confidence: float
    plan: Plan | None = None
    choices: tuple[Choice, ...] = ()
    unplaced: tuple[str, ...] = ()
    """Words of the question that nothing in the graph explains."""
    nearest: tuple[str, ...] = ()
    """Names and relations of the graph that come closest to those words."""
    entities: tuple[int, ...] = ()
    """Terms that the question may mention, likeliest first."""
    relations: tuple[int, ...] = ()
    """Relations that the question may ask about, likeliest first."""
    refusal: str = ""
    """Why the data cannot answer the question as it was read."""


Context = TypeVar("Context")
Classified = TypeVar("Classified")
Linked = TypeVar("Linked")
Readings = TypeVar("Readings")


class Planner(Protocol[Context, Classified, Linked, Readings]):
    """The steps of understanding, one for each node of the agent graph. Each feeds the next."""

    def recall(self, history: Sequence[str], as_of: Time, session: Session, pick: Sequence[str]) -> Context:
        """What a follow-up may refer to."""

    def classify(self, question: str, as_of: Time) -> Classified:
        """The words, times and operator cues, and the kind of answer wanted."""

    def link(self, question: Classified, context: Context, pick: Sequence[str]) -> Linked:
        """The candidate entities and relations. `pick` holds ids chosen after an `ambiguous` outcome."""

    def decompose(self, linked: Linked, session: Session) -> Readings:
        """Ranked plans, each grown from clauses of the question."""

    def decide(self, readings: Readings, session: Session) -> Decision: ...

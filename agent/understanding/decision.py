"""How a planner read a question."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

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
    notes: tuple[str, ...] = ()
    """What must be said beside the answer, such as a name that was corrected."""
    is_sure: bool = False
    """Whether it lies in the band that is measured to be right so often that no model need look at it."""

"""What a search hands to the verifier: a plan, and which words of the question its parts stand for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from retriever.plan.nodes import Plan

Role = Literal["name", "relation", "time", "operator", "filler"]
BY_SCHEMA = "by schema"
"""The signal of a match that follows from how the source is laid out, and so is no guess."""


@dataclass(frozen=True, slots=True)
class Part:
    role: Role
    tokens: int
    """A mask."""
    ids: tuple[int, ...] = ()
    """The term or the relation that the tokens stand for. A class or a family of names has none."""
    signals: tuple[str, ...] = ()
    """What the linker reported of the match."""


@dataclass(frozen=True, slots=True)
class Candidate:
    plan: Plan
    parts: tuple[Part, ...]
    prior: float
    """The search's own estimate that the plan is right, which weighs it against its rivals."""
    is_empty: bool
    """Whether the graph has nothing of what the plan seeks."""
    is_follow_up: bool = False
    """Whether it goes on from the plan before, so that some of its parts have no words here."""

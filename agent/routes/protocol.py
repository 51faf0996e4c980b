"""What the agent graph needs of a route."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from agent.answering.answer import Answer

if TYPE_CHECKING:
    from agent.llm.messages import ToolCall
    from agent.tools.calling import ToolOutput
    from agent.understanding.decision import Decision
    from agent.understanding.turn import Turn


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A route's work so far. While it has `calls`, the graph runs those tools and hands it back."""

    calls: tuple[ToolCall, ...] = ()
    outputs: tuple[ToolOutput, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Attempt(Draft):
    """What a route made of the question in the end."""

    answer: Answer
    decision: Decision | None = None
    """The local planner's."""
    is_final: bool = False
    """Whether no route that would follow by default can be expected to do better."""


class Route(Protocol):
    """Threads may share one. `earlier` holds the attempts of the routes before it, by their names."""

    def propose(self, turn: Turn, draft: Draft | None, earlier: Sequence[tuple[str, Attempt]]) -> Draft:
        """Starts, or goes on from a draft whose tools have run or that `verify` sent back."""

    def verify(self, turn: Turn, draft: Draft, earlier: Sequence[tuple[str, Attempt]]) -> Draft:
        """An `Attempt`, or a draft to go on from."""


Earlier = Sequence[tuple[str, Attempt]]

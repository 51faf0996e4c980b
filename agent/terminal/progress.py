"""What a user is told while a model works."""

from __future__ import annotations

from agent.flow.events import Event, Routed

WAITING = "Asking the language model to read the question."


def progress_line(event: Event) -> str | None:
    """None for the events of local work, which is too quick to report."""
    match event:
        case Routed(planner="model"):
            return WAITING
    return None

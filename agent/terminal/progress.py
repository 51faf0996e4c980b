"""What a user is told while a model works."""

from __future__ import annotations

from collections.abc import Iterable

from agent.answering.answer import Answer
from agent.flow.events import CheckingModel, Event, Routed, ToolUsed, outcome
from agent.terminal.output import say

WAITING = "Asking the language model to read the question."

_ASKING = {
    "sparql": "Asking the language model for a SPARQL query.",
    "read": "Asking the language model to read the nearest facts.",
}
_CHECKING = "This model is new, so it is first tried on questions with known answers. That is done once."
_LONGEST_LINE = 300


def progress_line(event: Event) -> str | None:
    """None for the events of local work, which is too quick to report."""
    match event:
        case Routed(planner="model"):
            return _ASKING.get(event.route, WAITING)
        case CheckingModel():
            return _CHECKING
        case ToolUsed():
            line = " ".join(f"{event.name}: {event.summary}".split())
            return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…"
    return None


def watched(events: Iterable[Event]) -> Answer:
    """The answer. Until it comes, a model's steps are written to stderr."""

    def told(event: Event) -> Event:
        if line := progress_line(event):
            say(line, "dim", stderr=True)
        return event

    return outcome(map(told, events)).answer

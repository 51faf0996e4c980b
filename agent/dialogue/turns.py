"""Works out from a user's messages alone which question is open and which names were settled."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from agent.dialogue.messages import chosen, intent_of, may_choose, points_at_one, position_in
from agent.understanding.decision import Choice

_CORRECTABLE = 3
"""How many of the latest picks a number may correct. Each costs another reading of the question."""


@dataclass(frozen=True, slots=True)
class Dialogue:
    """The questions about the graph so far, oldest first, and the ids picked for ambiguous names."""

    questions: tuple[str, ...] = ()
    picks: tuple[str, ...] = ()


def follow(
    messages: Sequence[str], picks: Sequence[str], choices_of: Callable[[Dialogue], Sequence[Choice]]
) -> Dialogue:
    """The dialogue after `messages`. `choices_of` tells what a dialogue's last question leaves open."""
    dialogue = Dialogue((), tuple(picks))
    for message in messages:
        if intent_of(message) == "question":
            replied = _reply(dialogue, message, choices_of)
            dialogue = replied or replace(dialogue, questions=(*dialogue.questions, message))
    return dialogue


def _reply(
    dialogue: Dialogue, message: str, choices_of: Callable[[Dialogue], Sequence[Choice]]
) -> Dialogue | None:
    """The dialogue after a reply to "Which do you mean?", or None if the message is no such reply."""
    if not dialogue.questions or not may_choose(message):
        return None
    numbered, choices = position_in(message) is not None, choices_of(dialogue)
    if numbered and not choices:
        return _corrected(dialogue, message, choices_of)
    fitting = chosen(message, choices)
    if len(fitting) == 1:
        return replace(dialogue, picks=(*dialogue.picks, fitting[0].id))
    return dialogue if fitting or numbered or (choices and points_at_one(message)) else None


def _corrected(
    dialogue: Dialogue, message: str, choices_of: Callable[[Dialogue], Sequence[Choice]]
) -> Dialogue | None:
    """Another number replaces the pick that settled the last question. One that was not listed does not."""
    for pick in dialogue.picks[::-1][:_CORRECTABLE]:
        others = tuple(other for other in dialogue.picks if other != pick)
        if choices := choices_of(replace(dialogue, picks=others)):
            fitting = chosen(message, choices)
            return replace(dialogue, picks=(*others, fitting[0].id)) if len(fitting) == 1 else dialogue
    return None

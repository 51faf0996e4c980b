"""Works out from a user's messages alone which question is open and which names were settled."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from agent.dialogue.messages import chosen, intent_of, may_choose, position_in
from agent.planner.decision import Choice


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
    numbered = position_in(message) is not None
    before, choices = dialogue, choices_of(dialogue)
    if not choices and numbered and dialogue.picks:
        # Another number corrects the last pick.
        before = replace(dialogue, picks=dialogue.picks[:-1])
        choices = choices_of(before)
    fitting = chosen(message, choices)
    if len(fitting) == 1:
        return replace(before, picks=(*before.picks, fitting[0].id))
    return before if fitting or (choices and numbered) else None

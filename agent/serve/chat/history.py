"""A conversation, worked out from the messages that a chat client sends back.

Choices that a model offered cannot be worked out again, so the message that lists them also holds their ids:
in a link reference definition, which Markdown does not show.
"""

from __future__ import annotations

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from pydantic import BaseModel

from agent.answering.answer import Answer
from agent.answering.markdown import unescaped
from agent.dialogue.messages import chosen, intent_of, may_choose, position_in
from agent.serve.chat.request import Message
from agent.serve.service import MOST_PICKS, Pick
from agent.understanding.decision import Choice

_DEFINITION = "[tkgqa-choices]: #"
_BASE64 = re.compile(r"[\w=-]*", re.ASCII)
_RECENT, _LONGEST_LIST = 100, 200_000
"""Choices are looked for in so many of the latest messages, and only in those of this length or less."""
_LONGEST_REPLY = 2000
"""A longer message is no pick, and is not searched for one."""
_PREVIOUS_LENGTH = 20_000


class _Choice(BaseModel):
    id: Pick
    name: str
    hint: str


class _Listed(BaseModel):
    """These fields of an answer."""

    question: str
    choices: list[_Choice]


def hidden_choices(answer: Answer) -> str:
    """What follows the Markdown of an answer."""
    if not answer.choices:
        return ""
    listed = answer.model_dump_json(include={"question", "choices"})
    return f"\n\n{_DEFINITION}{urlsafe_b64encode(listed.encode()).decode()}"


def _listed_in(content: str) -> _Listed | None:
    """In JSON mode, the message is the answer itself."""
    _, is_hidden, rest = content.rpartition(f"\n{_DEFINITION}")
    with suppress(ValueError):
        if is_hidden and (encoded := _BASE64.match(rest)):
            return _Listed.model_validate_json(urlsafe_b64decode(encoded[0]))
        if content.startswith("{"):
            return _Listed.model_validate_json(content)
    return None


def _is_question(message: str) -> bool:
    return len(message) > _LONGEST_REPLY or intent_of(message) == "question"


@dataclass(slots=True)
class History:
    """`turns` are the user's messages, less those that became `picks`. The last is the one to answer."""

    turns: list[str] = field(default_factory=list)
    picks: list[str] = field(default_factory=list)
    previous: str | None = None
    """The assistant's message before the user's last, as plain text."""

    _choices: list[Choice] = field(default_factory=list)
    _asked: int = 0
    """The number of turns up to the question that the choices are for."""
    _is_open: bool = False

    @classmethod
    def of(cls, messages: Sequence[Message]) -> History:
        history, said, previous = cls(), "", ""
        for number, message in enumerate(messages):
            if message.role == "assistant" and message.content:
                said = message.content
                if number >= len(messages) - _RECENT and len(said) <= _LONGEST_LIST:
                    history._offer(_listed_in(said))
            elif message.role == "user":
                previous = said
                history._hear(message.content)
        history.previous = unescaped(previous.partition(f"\n{_DEFINITION}")[0][:_PREVIOUS_LENGTH]) or None
        return history

    def _offer(self, listed: _Listed | None) -> None:
        if (
            listed
            and listed.choices
            and self.turns[-1:] == [listed.question]
            and _is_question(listed.question)
        ):
            self._choices = [Choice(own.id, own.name, own.hint) for own in listed.choices]
            self._asked, self._is_open = len(self.turns), True

    def _hear(self, message: str) -> None:
        fitting = self._fitting(message)
        if fitting is None:
            self.turns.append(message)
            if self._choices and _is_question(message):
                self._choices = []
            return
        del self.turns[self._asked :]
        if len(fitting) == 1:
            listed = {choice.id for choice in self._choices}
            self.picks = [*(pick for pick in self.picks if pick not in listed), fitting[0].id][-MOST_PICKS:]
            self._is_open = False

    def _fitting(self, message: str) -> list[Choice] | None:
        """None if the message is no reply to the list. Once a choice is made, only a number corrects it."""
        if not self._choices or len(message) > _LONGEST_REPLY or not _is_question(message):
            return None
        if position_in(message) is not None:
            return chosen(message, self._choices)
        return (chosen(message, self._choices) or None) if self._is_open and may_choose(message) else None

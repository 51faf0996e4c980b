"""The answer that the user last saw, as far as a follow-up needs it."""

from __future__ import annotations

from agent.answering.answer import Answer
from agent.answering.offers import query_of
from agent.understanding.turn import Previous

MOST_ANSWERS = 50


def shown(answer: Answer | str | None) -> Previous | None:
    if not isinstance(answer, Answer):
        return Previous(answer) if answer else None
    query = query_of(answer)
    answers = tuple(answer.answers[:MOST_ANSWERS])
    return Previous(
        answer.text, answer.question, query.text if query else None, answers, tuple(answer.choices)
    )

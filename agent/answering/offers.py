"""Readings that are offered as choices. A choice's id holds its query, so any process can run the pick."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import Literal, NamedTuple, cast, get_args

from agent.answering.answer import Answer
from agent.understanding.decision import Choice
from indices.glossary import key_of

Language = Literal["plan", "sexpr", "sparql", "sql"]

MOST_OFFERS = 3
_PREFIX = "reading:"


class Query(NamedTuple):
    language: Language
    text: str


def _stem(question: str) -> str:
    """A conversation keeps its picks, so each is tied to the question that it was offered for."""
    return f"{_PREFIX}{hashlib.sha256(key_of(question).encode()).hexdigest()[:8]}:"


def offer(question: str, query: Query, reading: str, hint: str) -> Choice:
    """`hint` says what the reading assumed or left out."""
    return Choice(f"{_stem(question)}{query.language}:{query.text}", reading, hint)


def is_offer(pick: str) -> bool:
    return pick.startswith(_PREFIX)


def picked_query(question: str, picks: Sequence[str]) -> Query | None:
    for pick in reversed(picks):
        language, _, text = pick.removeprefix(_stem(question)).partition(":")
        if pick.startswith(_stem(question)) and language in get_args(Language):
            return Query(cast(Language, language), text)
    return None


def query_of(answer: Answer) -> Query | None:
    texts: dict[Language, str | None] = {"plan": answer.plan, "sql": answer.sql, "sparql": answer.sparql}
    return next((Query(language, text) for language, text in texts.items() if text), None)


def offer_of(answer: Answer, hint: str) -> list[Choice]:
    """An answer's own reading, if it has one."""
    query = query_of(answer)
    return [offer(answer.question, query, answer.reading or query.text, hint)] if query else []


def with_offers(declined: Answer, choices: Sequence[Choice]) -> Answer:
    if not (choices := list({choice.id: choice for choice in choices}.values())[:MOST_OFFERS]):
        return declined
    lines = [
        f"{number}. {choice.name}" + (f" ({choice.hint})" if choice.hint else "")
        for number, choice in enumerate(choices, 1)
    ]
    asking = "Did you mean this?" if len(choices) == 1 else "Did you mean one of these?"
    text = "\n".join([f"{declined.text} {asking}", *lines])
    return declined.model_copy(update={"text": text, "choices": choices})

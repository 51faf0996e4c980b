"""Applying what a user chose after being asked "Which do you mean?"."""

from __future__ import annotations

from collections.abc import Sequence

from agent.understanding.knowledge import Knowledge
from agent.understanding.question import Question, classify
from indices.errors import InputError
from retriever.linking.mentions import Mention

DATE_ORDERS = {"day-first": True, "month-first": False}
"""The ids of the two readings of a date such as 03/04/2020."""


def with_picked_dates(knowledge: Knowledge, question: Question, pick: Sequence[str]) -> Question:
    orders = [DATE_ORDERS[ref] for ref in pick if ref in DATE_ORDERS]
    return classify(knowledge, question.text, question.as_of, orders[-1]) if orders else question


def without_rivals(knowledge: Knowledge, mentions: list[Mention], pick: Sequence[str]) -> list[Mention]:
    """Drops the rivals of the terms that the user picked."""
    picked: set[int] = set()
    for ref in pick:
        if not (terms := knowledge.graph.terms.find(ref)) and ref not in DATE_ORDERS:
            raise InputError(f"The pick {ref!r} is not in the graph. Give the id of one of the choices.")
        picked.update(terms)

    def is_picked(mention: Mention) -> bool:
        return not mention.family and mention.terms[0] in picked

    # Part of a longer name that is spelled out is no mention of the pick.
    doubtful = {"shape alike", "inside exact"}
    settled = {m.mask for m in mentions if is_picked(m) and doubtful.isdisjoint(m.signals)}
    return [m for m in mentions if is_picked(m) or not any(m.mask & mask == m.mask for mask in settled)]

"""A question as the `sparql` route gets it, with what the local linker found in it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from agent.llm.prompt import MAX_HISTORY
from agent.understanding.decision import Decision
from agent.understanding.kinds import kind_words
from agent.understanding.knowledge import Knowledge
from agent.understanding.linked import Linked
from agent.understanding.mentions import settle
from agent.understanding.question import Question
from agent.understanding.unmatched import nearest, unplaced
from retriever.graph import Session

_SURE = 1.0


@dataclass(frozen=True, slots=True)
class Asked:
    question: Question
    history: Sequence[str]
    picks: Sequence[str]
    hints: Decision
    named: Sequence[int]
    """The likeliest term for each name in the question."""
    worded: Collection[int]
    """The relations that a word of the question stands for, and is not merely near."""
    meanings: Sequence[set[int]]
    """For each verb that surely stands for a relation, those that it may mean."""
    passed_over: Collection[int]
    """The namesakes of those that the user picked."""
    session: Session


def asked_from(
    knowledge: Knowledge, linked: Linked, history: Sequence[str], picks: Sequence[str], session: Session
) -> Asked:
    kind, _, _ = kind_words(knowledge, linked)
    mentions = settle(linked, session, kind)
    named = [min(terms, key=terms.__getitem__) for _, terms in mentions.names if terms]
    others = (term for argument in linked.arguments for term in argument.ids)
    terms = knowledge.graph.terms
    picked = {term for pick in picks for term in terms.find(pick)}
    passed_over = {rival for term in picked for rival in terms.find(terms.name(term))} - picked
    triggers = [*mentions.triggers, *(trigger for trigger, _ in linked.triggers)]
    strange = unplaced(knowledge, linked.question, mentions, kind)
    hints = Decision(
        "not_understood",
        0.0,
        unplaced=strange,
        nearest=tuple(nearest(knowledge, strange)),
        entities=tuple(dict.fromkeys(term for term in (*named, *others) if term not in passed_over)),
        relations=tuple(dict.fromkeys(trigger.relation for trigger in triggers)),
    )
    firm = [trigger for trigger in triggers if "loose" not in trigger.signals]
    worded = {trigger.relation for trigger in firm}
    meanings = [
        {rival.relation for rival, factor in linked.triggers if rival.head == own.head and factor.score > 0}
        | {own.relation}
        for own, factor in linked.triggers
        if own.form == "verb" and factor.score > _SURE and own in mentions.triggers
    ]
    return Asked(
        linked.question, history[-MAX_HISTORY:], picks, hints, named, worded, meanings, passed_over, session
    )

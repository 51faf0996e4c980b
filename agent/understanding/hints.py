"""What the linker found in a question, in the form that a model or a check needs."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from agent.understanding.kinds import kind_words
from agent.understanding.knowledge import Knowledge
from agent.understanding.linked import Linked
from agent.understanding.mentions import Name, settle
from agent.understanding.unmatched import unplaced
from retriever.graph import Session

_SURE = 1.0


@dataclass(frozen=True, slots=True)
class Hints:
    names: Sequence[Name]
    named: Sequence[int]
    """The likeliest term for each of the names."""
    entities: Sequence[int]
    """All the terms that the question may mention, likeliest first."""
    relations: Sequence[int]
    """All the relations that it may ask about, likeliest first."""
    worded: Collection[int]
    """The relations that a word stands for, and is not merely near."""
    meanings: Sequence[set[int]]
    """For each verb that surely stands for a relation, those that it may mean."""
    unplaced: tuple[str, ...]
    """What is written like a name, and is none in this graph."""
    passed_over: Collection[int]
    """The namesakes of those that the user picked."""


def hints_from(knowledge: Knowledge, linked: Linked, picks: Sequence[str], session: Session) -> Hints:
    kind, _, _ = kind_words(knowledge, linked)
    mentions, terms = settle(linked, session, kind), knowledge.graph.terms
    named = [min(found, key=found.__getitem__) for _, found in mentions.names if found]
    others = (term for argument in linked.arguments for term in argument.ids)
    picked = {term for pick in picks for term in terms.find(pick)}
    passed_over = {rival for term in picked for rival in terms.find(terms.name(term))} - picked
    triggers = [*mentions.triggers, *(trigger for trigger, _ in linked.triggers)]
    meanings = [
        {rival.relation for rival, factor in linked.triggers if rival.head == own.head and factor.score > 0}
        | {own.relation}
        for own, factor in linked.triggers
        if own.form == "verb" and factor.score > _SURE and own in mentions.triggers
    ]
    return Hints(
        names=mentions.names,
        named=named,
        entities=tuple(dict.fromkeys(term for term in (*named, *others) if term not in passed_over)),
        relations=tuple(dict.fromkeys(trigger.relation for trigger in triggers)),
        worded={trigger.relation for trigger in triggers if "loose" not in trigger.signals},
        meanings=meanings,
        unplaced=unplaced(knowledge, linked.question, mentions, kind),
        passed_over=passed_over,
    )

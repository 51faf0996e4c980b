"""The reasons not to search at all: a name that the graph lacks, or one that it has twice."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from agent.planner.decision import Choice
from agent.planner.guards import written_as_names
from agent.planner.knowledge import Knowledge
from agent.planner.outcomes import date_readings, term_choice
from agent.planner.question import Question
from agent.reader.mentions import Mentions, Name
from indices.text import fold
from retriever.graph import Session
from retriever.linking.tokens import union

_NAMESAKE_DOUBT = 0.5


def unplaced(knowledge: Knowledge, question: Question, mentions: Mentions, kind: int) -> tuple[str, ...]:
    used = union(name.mask for name in mentions.names) | union(time.mask for time in question.times)
    used |= union(trigger.mask for trigger in mentions.triggers)
    left = written_as_names(knowledge, question) & ~used & ~kind
    runs = groupby(enumerate(question.tokens), lambda entry: left >> entry[0] & 1)
    return tuple(" ".join(token.text for _, token in run) for unknown, run in runs if unknown)


def choices(
    knowledge: Knowledge, question: Question, names: Sequence[Name], session: Session
) -> tuple[Choice, ...]:
    for at, time in enumerate(question.times):
        if time.alternative:
            return tuple(date_readings(knowledge, question, at))
    terms = knowledge.graph.terms
    for name in names:
        likely = [term for term, doubt in name.candidates.items() if doubt < _NAMESAKE_DOUBT]
        namesakes = [term for term in likely if fold(terms.name(term)) == fold(terms.name(likely[0]))]
        if len(namesakes) > 1:
            return tuple(term_choice(knowledge, session, term) for term in namesakes)
    return ()

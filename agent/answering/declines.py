"""The answer to a question for which no plan was run."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from agent.answering.answer import Answer
from agent.answering.offers import with_offers
from agent.answering.wording import listed, sentence
from agent.understanding.decision import Choice, Decision
from agent.understanding.picks import DATE_ORDERS
from indices.tables.stored import StoredTable
from retriever.graph import Graph

_SUGGESTED = 8


def not_understood(question: str, decision: Decision, graph: Graph, route: str = "plan") -> Answer:
    if decision.unplaced:
        words = listed([f'"{word}"' for word in decision.unplaced], _SUGGESTED, "or")
        cause = f"I did not understand the question: nothing in this graph matches {words}."
        cause = f"I found nothing in the data for {words}." if decision.choices else cause
    else:
        cause = "I could not read the question with enough confidence."
    if decision.nearest:
        offer = f"The closest that the graph has: {listed(decision.nearest, _SUGGESTED)}"
    else:
        names = [
            graph.relations.name(own) for own in graph.profile.by_size if graph.profile.relations[own].facts
        ]
        offer = f"The graph's relations are: {listed(names, _SUGGESTED)}"
    declined = Answer(
        question=question,
        status="not_understood",
        text=cause if decision.choices else f"{cause} {sentence(offer)}",
        confidence=round(decision.confidence, 4),
        route=route,
        unplaced=list(decision.unplaced),
        nearest=list(decision.nearest),
    )
    return with_offers(declined, decision.choices)


def ambiguous(
    question: str, decision: Decision, picks: Sequence[str], graph: Graph, limit: int, route: str = "plan"
) -> Answer:
    notes = [
        f"nothing in this graph has the id {pick}"
        for pick in picks
        if pick not in DATE_ORDERS and not graph.terms.find(pick)
    ]
    lines = [
        f"{number}. {choice.name} ({choice.hint or choice.id})"
        for number, choice in enumerate(decision.choices[:limit], 1)
    ]
    if len(decision.choices) > limit:
        lines.append(f"and {len(decision.choices) - limit:,} more")
    if notes:
        lines.append(sentence(f"Note: {'; '.join(notes)}"))
    return Answer(
        question=question,
        status="ambiguous",
        text="\n".join(["Which do you mean?", *lines]),
        confidence=round(decision.confidence, 4),
        route=route,
        notes=notes,
        choices=list(decision.choices),
    )


def several_readings(question: str, choices: Sequence[Choice], route: str = "plan") -> Answer:
    """Each of them fits the question, and their results differ."""
    lines = [f"{number}. {choice.name}" for number, choice in enumerate(choices, 1)]
    text = "\n".join(["Which do you mean?", *lines])
    return Answer(
        question=question, status="ambiguous", text=text, confidence=0.5, route=route, choices=list(choices)
    )


def lacking(words: Sequence[str]) -> str:
    if not words:
        return "The data cannot answer this question."
    quoted = listed([f'"{own}"' for own in words], _SUGGESTED, "or")
    return f"The data has nothing for {quoted}."


def with_ambiguous_column(declined: Answer, tables: Iterable[StoredTable]) -> Answer:
    """A column that is still text may be why a time or a number found no place."""
    cause = next((own.ambiguity for table in tables for own in table.encodings if own.ambiguity), None)
    return declined.model_copy(update={"text": f"{declined.text} {cause}"}) if cause else declined


def refused(question: str, cause: str, route: str | None = None) -> Answer:
    return Answer(question=question, status="not_understood", text=cause, confidence=0.0, route=route)

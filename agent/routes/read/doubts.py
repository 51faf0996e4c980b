"""Reasons not to search: a name that the graph lacks or has twice, or words that no check covers."""

from __future__ import annotations

from collections.abc import Sequence

from agent.routes.read.queries import Part
from agent.understanding.choices import date_readings, term_choice
from agent.understanding.cues import DENIALS, Cue
from agent.understanding.decision import Choice
from agent.understanding.knowledge import Knowledge
from agent.understanding.mentions import Name
from agent.understanding.question import Question
from indices.text import fold
from retriever.graph import Session
from retriever.lexicon.words import lemma, word_set
from retriever.linking.tokens import first_of, last_of, union

_NAMESAKE_DOUBT = 0.5
_BY_AGE = frozenset(map(lemma, word_set("oldest youngest")))
_MEASURES = word_set("most fewest least largest biggest highest smallest lowest total sum average")
_OPERATORS = DENIALS | _BY_AGE | frozenset(map(lemma, _MEASURES))


def unchecked(question: Question, part: Part) -> list[str]:
    """A fact cannot show that it is the second, the longest, or the only one left out."""
    ordering = union(cue.mask for cue in question.cues_of("first", "last") if cue.wording not in _BY_AGE)
    masks = [
        cue.mask
        for cue in question.cues
        if cue.mask & part.free & ~ordering == cue.mask and _changes_the_answer(cue)
    ]
    periods = [time.mask for time in part.times if time.relation in ("in", "bare", "number")]
    masks += periods[1:]
    if part.timings and part.timings <= {"undated", "valued"}:
        masks += [time.mask for time in part.times]
    tokens = question.tokens
    return [question.text[tokens[first_of(m)].start : tokens[last_of(m)].end] for m in dict.fromkeys(masks)]


def _changes_the_answer(cue: Cue) -> bool:
    if cue.kind == "number":
        return cue.value != 1
    return cue.kind in ("nth", "longest", "shortest") or cue.wording in _OPERATORS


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

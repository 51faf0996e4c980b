"""Reasons not to search: a name that the graph lacks or has twice, or words that no check covers."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from agent.planner.cues import Cue, cue_lemmas
from agent.planner.decision import Choice
from agent.planner.guards import DENIALS, written_as_names
from agent.planner.knowledge import Knowledge
from agent.planner.outcomes import date_readings, term_choice
from agent.planner.question import Question
from agent.reader.mentions import Mentions, Name
from agent.reader.queries import Part
from indices.text import fold
from retriever.graph import Session
from retriever.lexicon.concepts import known_lemmas
from retriever.lexicon.words import AUXILIARIES, lemma, word_set
from retriever.linking.tokens import Token, first_of, last_of, mask_of, union

_NAMESAKE_DOUBT = 0.5
_SOMEONE = word_set("he she him")
_SUMMING_UP = word_set("summarise summarize recap rundown characterise analyse")
_BY_AGE = frozenset(map(lemma, word_set("oldest youngest")))
_MEASURES = word_set("most fewest least largest biggest highest smallest lowest total sum average")
_OPERATORS = DENIALS | _BY_AGE | frozenset(map(lemma, _MEASURES))


def unplaced(knowledge: Knowledge, question: Question, mentions: Mentions, kind: int) -> tuple[str, ...]:
    used = union(name.mask for name in mentions.names) | union(time.mask for time in question.times)
    worded = union(trigger.mask for trigger in mentions.triggers)
    # Only a name before it can be what a pronoun stands for.
    first_name = min((first_of(name.mask) for name in mentions.names), default=len(question.tokens))
    strange = mask_of(
        at
        for at, token in enumerate(question.tokens)
        if (token.word in _SOMEONE and (at < first_name or question.tokens[at - 1].word in AUXILIARIES))
        or (token.case == "flat" and token.word.isalpha() and not _is_known(knowledge, token))
    )
    left = (written_as_names(knowledge, question) & ~worded | strange) & ~used & ~kind
    runs = groupby(enumerate(question.tokens), lambda entry: left >> entry[0] & 1)
    return tuple(" ".join(token.text for _, token in run) for unknown, run in runs if unknown)


def _is_known(knowledge: Knowledge, token: Token) -> bool:
    return (
        knowledge.is_word(token) or token.lemma in known_lemmas() | cue_lemmas() or token.word in _SUMMING_UP
    )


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

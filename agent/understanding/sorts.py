"""What the class nouns of a question demand of a reading: "which authors" is never answered with books."""

from __future__ import annotations

from collections.abc import Sequence

from agent.understanding.clause import Argument, Clause, Sort
from agent.understanding.knowledge import Knowledge
from agent.understanding.question import Question
from retriever.lexicon.concepts import kinds_by_noun, phrases_by_root
from retriever.lexicon.quantities import quantity_of
from retriever.lexicon.words import BE, is_participle, word_set
from retriever.linking.classes import NEARLY_ALL
from retriever.linking.tokens import first_of, last_of

_WHOLES = word_set("item thing one")
_OPENING = BE | word_set("tell list give show name find me all the our")


def asked_sort(
    knowledge: Knowledge, question: Question, phrases: Sequence[Argument], fresh: bool
) -> Sort | None:
    """The class whose noun heads the words after "which", "how many", "list" or "what is the cheapest".

    A fragment that is not `fresh` goes on from the question before, and so asks what that did.
    """
    tokens, form = question.tokens, question.form
    if form not in ("what", "how many", "who") and not (form == "none" and fresh):
        return None
    at = question.asks_at + 1
    starts = [at] if form in ("what", "how many") else []
    while at < len(tokens) and tokens[at].word in _OPENING:
        at += 1
    starts += [at] * (form == "none")
    for cue in (*question.superlatives, *question.cues_of("first", "last")):
        if cue.head == at:
            after = last_of(cue.mask) + 1 + (cue.wording in ("most", "least"))
            starts += [
                after,
                *(after + 1 for token in tokens[after : after + 1] if is_participle(token.word)),
            ]
    for phrase in phrases:
        owns = any(token.word == "'s" for token in tokens[last_of(phrase.mask) + 1 :][:1])
        if (
            first_of(phrase.mask) in starts
            and not owns
            and ends_its_phrase(knowledge, question, phrases, phrase)
        ):
            return phrase.sort
    return None


def ends_its_phrase(
    knowledge: Knowledge, question: Question, nouns: Sequence[Argument], phrase: Argument
) -> bool:
    """Whether a class noun is not just the first half of "book prices" or "horror films"."""
    at = last_of(phrase.sort.noun if phrase.sort else phrase.mask)
    noun, following = question.tokens[at], question.tokens[at + 1 : at + 2]
    if not following or (noun.word.endswith("s") and not noun.word.endswith("ss")):
        return True
    after = following[0]
    if not after.content:
        return after.word != "-"
    if (
        after.lemma in _WHOLES
        or is_participle(after.word)
        or any(cue.head == at + 1 for cue in question.cues)
    ):
        return True
    is_noun = after.lemma in kinds_by_noun() or after.lemma in knowledge.wordings.roles_by_noun
    is_noun = is_noun or any(other.mask >> at + 1 & 1 for other in nouns if other.mask & 1 << at == 0)
    return after.root in phrases_by_root() and not (is_noun or quantity_of(after.word))


def answers_with(knowledge: Knowledge, clause: Clause, asked: Sort) -> bool:
    """Whether the things at a clause's open end are of the class that is asked for."""
    if clause.sort and clause.sort.noun == asked.noun:
        return True
    share = knowledge.classes.share(asked.of.term, clause.role)
    if clause.trigger and clause.trigger.mask & asked.noun:
        return bool(share) or (clause.trigger.form == "noun" and clause.trigger.side == clause.focus)
    return share >= NEARLY_ALL

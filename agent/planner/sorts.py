"""What the class nouns of a question demand of a reading: "which authors" is never answered with books."""

from __future__ import annotations

from collections.abc import Sequence

from agent.planner.clause import Argument, Clause, Sort
from agent.planner.knowledge import Knowledge
from agent.planner.question import Question
from retriever.lexicon.concepts import kinds_by_noun
from retriever.lexicon.quantities import quantity_of
from retriever.lexicon.words import HAVE, PREPOSITIONS, word_set
from retriever.linking.classes import NEARLY_ALL
from retriever.linking.tokens import first_of, last_of, union

_ORDERS = word_set("tell list give show name find")


def asked_sort(knowledge: Knowledge, question: Question, phrases: Sequence[Argument]) -> Sort | None:
    """The class whose noun heads the words after "which", "how many" or "what is the cheapest"."""
    if question.form not in ("what", "how many", "who", "none"):
        return None
    starts = [question.asks_at + 1] if question.form in ("what", "how many") else []
    for cue in question.superlatives:
        before = question.tokens[question.asks_at + 1 : cue.head]
        if not any(
            (token.content and token.word not in _ORDERS) or token.word in HAVE | PREPOSITIONS
            for token in before
        ):
            starts.append(last_of(cue.mask) + 1 + (cue.wording in ("most", "least")))
    nouns = union(phrase.sort.noun for phrase in phrases if phrase.sort)
    for phrase in phrases:
        if phrase.sort and first_of(phrase.mask) in starts:
            noun = phrase.sort.noun
            if _ends_the_phrase(knowledge, question, last_of(noun), nouns):
                return phrase.sort
    return None


def _ends_the_phrase(knowledge: Knowledge, question: Question, at: int, nouns: int) -> bool:
    """Whether a noun is not just the first half of "book prices"."""
    noun, following = question.tokens[at], question.tokens[at + 1 : at + 2]
    if not following or noun.word.endswith("s"):
        return True
    after = following[0]
    if not after.content:
        return after.word not in ("'s", "-")
    is_noun = after.lemma in kinds_by_noun() or after.lemma in knowledge.wordings.roles_by_noun
    verb = after.word.endswith("ed") or (after.word.endswith("s") and not is_noun)
    return verb and not (nouns >> at + 1 & 1 or quantity_of(after.word))


def answers_with(knowledge: Knowledge, clause: Clause, asked: Sort) -> bool:
    """Whether the things at a clause's open end are of the class that is asked for."""
    if clause.sort and clause.sort.noun == asked.noun:
        return True
    share = knowledge.classes.share(asked.of.term, clause.role)
    if clause.trigger and clause.trigger.mask & asked.noun:
        return bool(share) or (clause.trigger.form == "noun" and clause.trigger.side == clause.focus)
    return share >= NEARLY_ALL

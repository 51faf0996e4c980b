"""The left-over words that say no more than the plan does without them, and so need no judging."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set

from agent.understanding.knowledge import Knowledge
from agent.understanding.question import Question
from agent.understanding.tense import all_time_words
from agent.verification.learned.alignment import Candidate, Part
from indices.text import fold
from retriever.lexicon.concepts import kinds_by_noun
from retriever.lexicon.words import word_set
from retriever.linking.tokens import Token, first_of, last_of, mask_of

_ANYONE = word_set("anyone anybody everyone everybody someone somebody anything everything something")
_IMPLIED_BY = {
    "both": {"TermSet and", "Logic and", "many patterns"},
    "either": {"TermSet or", "Logic or"},
    "already": {"Timed before"},
    "many": {"Count", "Group count"},
    **{word: {"Count"} for word in ("different", "distinct", "separate")},
}
_FEW = 0.05
_NEAR = 2


def filler(
    knowledge: Knowledge,
    question: Question,
    candidate: Candidate,
    operators: Set[str],
    answers: Sequence[int],
) -> int:
    """A mask. `operators` are those of the plan, and `answers` the roles in which its answers stand."""
    words = set(_ANYONE) | {word for word, needed in _IMPLIED_BY.items() if operators & needed}
    if not answers or any(knowledge.roles.parents(role).get("person", 0) > _FEW for role in answers):
        words |= {"people", "person"}
    found = [at for at, token in enumerate(question.tokens) if token.word in words]
    for name in (part for part in candidate.parts if part.role == "name" and part.ids):
        found += _rest_of_name(question.tokens, name, knowledge.graph.terms.name(name.ids[0]))
        found += _apposition(question.tokens, name)
    return mask_of(found) | (0 if "Now" in operators else all_time_words(question))


def _rest_of_name(tokens: Sequence[Token], part: Part, name: str) -> Iterator[int]:
    """The capitalised words of a name that stand beside those by which it was found."""
    near = range(max(first_of(part.tokens) - _NEAR, 0), min(last_of(part.tokens) + _NEAR + 1, len(tokens)))
    return (at for at in near if tokens[at].capital and tokens[at].folded in fold(name).split())


def _apposition(tokens: Sequence[Token], name: Part) -> list[int]:
    """The noun of "the ship Endeavour", which narrows nothing. That of "the state Senate" does."""
    at, nouns = first_of(name.tokens) - 1, kinds_by_noun()
    is_proper = "shape exact" in name.signals and tokens[last_of(name.tokens)].lemma not in nouns
    is_noun = (
        at > 0 and tokens[at - 1].word == "the" and tokens[at].case == "lower" and tokens[at].lemma in nouns
    )
    return [at] * (is_proper and is_noun)

"""How each word is used, and whether a phrase stands where a verb's doer or a noun's bearer does."""

from __future__ import annotations

from itertools import pairwise
from typing import Literal, NamedTuple

from agent.understanding.question import Question
from agent.understanding.syntax import Syntax
from retriever.lexicon.words import (
    AUXILIARIES,
    BE,
    DETERMINERS,
    DO,
    MODALS,
    POSSESSIVES,
    PREPOSITIONS,
    QUESTION_WORDS,
    is_participle,
    lemma,
    word_set,
)
from retriever.linking.relations import Trigger
from retriever.linking.tokens import first_of, positions

Use = Literal["noun", "verb", "past", "passive", "ing", "plain"]

_ADVERBS = word_set("first last also ever not never still once just both either co - then already")
_BEFORE_A_NOUN = (DETERMINERS | POSSESSIVES | PREPOSITIONS | {"'s", "many", "whose"}) - {"that", "to"}
_BEFORE_A_VERB = DO | MODALS | word_set("to who he she they it")
_RECEIVING = frozenset(map(lemma, word_set("receive get suffer face undergo")))


class Expectation(NamedTuple):
    rule: str
    does: bool | None
    """Whether the phrase should stand at the trigger's own side of the relation."""


def uses(question: Question) -> list[Use]:
    words = [token.word for token in question.tokens]
    return [_use(question, words, at) for at in range(len(words))]


def _use(question: Question, words: list[str], at: int) -> Use:
    word, following = words[at], words[at + 1 : at + 2]
    before = next((w for w in reversed(words[:at]) if w not in _ADVERBS and not w.endswith("ly")), "")
    if word.endswith("ing"):
        return "noun" if before in DETERMINERS | POSSESSIVES else "ing"
    if is_participle(word):
        return "passive" if _is_passive(question, words, at, before) else "past"
    if before in _BEFORE_A_NOUN or following == ["of"]:
        return "noun"
    if before in _BEFORE_A_VERB or (not DO.isdisjoint(words[:at]) and not word.endswith("s")):
        return "verb"
    return "noun" if before in ("", "which", "what", "most") else "plain"


def _is_passive(question: Question, words: list[str], at: int, before: str) -> bool:
    if (
        "by" in words[at + 1 : at + 5]
        or (words[0] == "by" and words[1] in QUESTION_WORDS)
        or before == "most"
    ):
        return True
    helper = next((i for i in reversed(range(at)) if words[i] in AUXILIARIES or words[i] == "got"), None)
    if helper is None or not (words[helper] in BE or words[helper] == "got"):
        return False
    # "Who was the first that signed" and "who was the last person Ada met" have "be", but no passive.
    between = question.tokens[helper + 1 : at]
    relative = any(token.word in ("who", "whom", "that", "which") for token in between)
    described = len(between) > 2 and between[0].word == "the" and not between[1].capital
    return not relative and not (described and question.form in ("who", "what") and before != "the")


def expectation(question: Question, syntax: Syntax, use: Use, mask: int, trigger: Trigger) -> Expectation:
    head = 1 << trigger.head
    left, lead = syntax.side(mask, head) == "left", syntax.lead(mask, trigger.head)
    between = [question.tokens[at] for at in positions(syntax.between(mask, head))]
    words = {token.word for token in between}
    governed = question.tokens[max(first_of(mask) - 1, 0)].word
    if trigger.form == "noun":
        if left and (syntax.owns(mask) or not between):
            return Expectation("holder", False)
        if left:
            return Expectation("predicate", None if lead in PREPOSITIONS else True)
        return Expectation("holder of", False) if words & PREPOSITIONS else Expectation("apposition", None)
    if lead == "by" and trigger.form != "state":
        return Expectation("by", True)
    if use == "noun" and trigger.form != "state":
        if lead == "from" or (left and syntax.owns(mask)):
            return Expectation("source", True)
        if not left or governed in PREPOSITIONS or not between:
            return Expectation("goal", False)
        receives = any(token.lemma in _RECEIVING for token in between)
        return Expectation("receiver", False) if receives else Expectation("maker", True)
    if use == "passive" and trigger.form != "state":
        return Expectation("undergoer", False) if left else Expectation("after passive", None)
    if not left:
        return Expectation("object", False)
    fronted = any(a.word in AUXILIARIES and b.capital for a, b in pairwise(between))
    return Expectation("fronted", False) if fronted or words & DO else Expectation("subject", True)

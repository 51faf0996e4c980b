"""Whether a question asks about now."""

from __future__ import annotations

import re

from agent.understanding.linked import Linked
from agent.understanding.question import Question
from retriever.linking.relations import Trigger
from retriever.linking.tokens import mask_of
from retriever.plan.verbs import BASE

_ALL_TIME = re.compile(
    r"\b(?:ever|historically|(?:in|throughout)\s+history|(?:all|over)[-\s]+time|over\s+the\s+years)\b", re.I
)


def may_be_about_now(linked: Linked, trigger: Trigger | None) -> bool:
    """A clause's own words outrank the question's tense: "is there anyone who ever worked there"."""
    question = linked.question
    if question.tense == "past" or (trigger and linked.uses[trigger.head] == "past"):
        return False
    return not all_time_words(question)


def all_time_words(question: Question) -> int:
    """The mask of words such as "ever" and "in history"."""
    spans = [found.span() for found in _ALL_TIME.finditer(question.text)]
    plain = ((at, token) for at, token in enumerate(question.tokens) if not token.capital)
    return mask_of(at for at, token in plain if token.content and any(a <= token.start < b for a, b in spans))


def is_present(linked: Linked, trigger: Trigger | None) -> bool:
    """Whether the clause with this trigger is in the present tense."""
    question = linked.question
    if not may_be_about_now(linked, trigger) or question.cues_of("former"):
        return False
    if question.tense == "present":
        return True
    # Without an auxiliary, the verb tells: "who works there".
    if trigger is None or trigger.form != "verb" or linked.uses[trigger.head] not in ("verb", "plain"):
        return False
    word = question.tokens[trigger.head].word
    return BASE.get(word, word) == word

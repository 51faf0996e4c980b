"""Whether a question asks about now."""

from __future__ import annotations

import re

from agent.understanding.linked import Linked
from retriever.linking.relations import Trigger
from retriever.plan.verbs import BASE

_ALL_TIME = re.compile(
    r"\b(?:ever|historically|(?:in|throughout) history|(?:all|over) (?:- )?time|over the years)\b"
)


def may_be_about_now(linked: Linked, trigger: Trigger | None) -> bool:
    """A clause's own words outrank the question's tense: "is there anyone who ever worked there"."""
    question = linked.question
    if question.tense == "past" or (trigger and linked.uses[trigger.head] == "past"):
        return False
    return not _ALL_TIME.search(" ".join(token.word for token in question.tokens if not token.capital))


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

"""Messages that are about the conversation, and not questions about the graph."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal

from agent.answering.offers import is_offer
from agent.understanding.decision import Choice
from indices.text import fold

Intent = Literal["question", "why", "examples", "changes"]

_POLITE = "(?:(?:and|but|so|ok|okay|please|hmm|can you|could you) )*(?:{})(?: please)?"
_THAT = "(?: (?:that|this|it))?"
_PROOF = "(?:evidence|sources?|proof|facts|citations?|reasoning)"
_WHY = re.compile(
    _POLITE.format(
        f"why(?: not| so|(?: is| s| do you (?:say|think))?{_THAT}| do you (?:say|think) so)|how (?:come|so)"
        f"|how (?:do|did) you (?:know|get){_THAT}|(?:explain|prove|justify){_THAT}|(?:explain|tell me) why"
        f"|(?:(?:show|give|cite)(?: me)? |what (?:is|s|are) )?(?:the |your )?{_PROOF}(?: for (?:that|this))?"
        "|based on what|what is (?:that|this) based on|where (?:does|did) (?:that|this) come from"
        "|says who|are you sure"
    )
)
_EXAMPLES = re.compile(
    _POLITE.format(
        "help(?: me)?|what can you (?:do|answer)|what do you know"
        "|what(?: else|(?: (?:kinds?|sorts?|types?) of)? (?:questions?|things))? (?:can|could|should) i ask"
        "(?: you)?(?: about| here)?"
        "|(?:(?:show|give)(?: me)? )?(?:some |an? )?(?:examples?|(?:example|sample) questions?)"
    )
)
_KINDS = {
    "added": "added|inserted|new",
    "corrected": "corrected|edited|modified",
    "removed": "removed|deleted|dropped",
}
_CHANGED = f"(?:changed|updated|different|{'|'.join(_KINDS.values())})"
_LAST_UPDATE = (
    "(?:the |my |our |this )?(?:last|latest|most recent|newest)(?: data| index)?"
    " (?:update|sync|import|load|upload|refresh|change)(?: of the (?:data|index))?"
)
_CHANGES = re.compile(
    _POLITE.format(
        "(?:(?:show|tell) me |list )?(?:what|which)(?: (?:rows?|facts?|records?|data))?"
        f"(?: (?:s|is|was|were|has|have|got))?(?: been)? {_CHANGED}(?: in the (?:data|index))?"
        f" (?:in|with|by|during|after|at) {_LAST_UPDATE}"
        f"|what did {_LAST_UPDATE} (?:change|do)"
        f"|(?:(?:show|list|give)(?: me)? |what (?:are|were) )?(?:the )?changes (?:in|of|from) {_LAST_UPDATE}"
    )
)

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_POSITION = re.compile(
    r"(?:i meant? |pick )?(?:the |number |no |option |choice )?"
    rf"(?:([0-9]{{1,3}})(?:st|nd|rd|th)?|({'|'.join(_ORDINALS)}))(?: one)?(?: please)?"
)
_ASKING = re.compile(r"(?:and|who|whom|whose|what|which|when|where|how|did|does|is|was|list)\b")
_FILLER = frozenset({"i", "mean", "meant", "the", "one", "who", "that", "from", "in", "at", "of", "please"})
_LONGEST_REPLY = 12
_YES = re.compile(r"(?:y|yes|yeah|yep|sure|correct|that one)(?: please| thanks)?")


def intent_of(message: str) -> Intent:
    words = fold(message)
    if _WHY.fullmatch(words):
        return "why"
    if _CHANGES.fullmatch(words):
        return "changes"
    return "examples" if _EXAMPLES.fullmatch(words) else "question"


def kinds_asked(message: str) -> list[str]:
    """The kinds of change that a question about the last update asks for."""
    return [kind for kind, words in _KINDS.items() if re.search(rf"\b(?:{words})\b", fold(message))] or [
        *_KINDS
    ]


def position_in(message: str) -> int | None:
    """The number in `2`, `#2` or `the second one`."""
    match = _POSITION.fullmatch(fold(message))
    if match is None:
        return None
    return int(match[1]) if match[1] else _ORDINALS.index(match[2]) + 1


def may_choose(message: str) -> bool:
    """Whether the message could be a reply to "Which do you mean?"."""
    words = fold(message)
    return len(words.split()) <= _LONGEST_REPLY and not _ASKING.match(words)


def points_at_one(message: str) -> bool:
    """Whether it means one of a list, as "the older one" does, even if it does not tell which."""
    return fold(message).removesuffix(" please").endswith(" one")


def chosen(message: str, choices: Sequence[Choice]) -> list[Choice]:
    """The choices that a reply fits: by number, by id, by name, or by words of the name and hint."""
    position = position_in(message)
    if position is not None and 1 <= position <= len(choices):
        return [choices[position - 1]]
    folded = fold(message)
    words = set(folded.split()) - _FILLER
    if choices and all(is_offer(choice.id) for choice in choices):
        # A reading and its hint hold the question's own words, so asking again in those must not pick it.
        is_agreed = len(choices) == 1 and _YES.fullmatch(folded)
        return [c for c in choices if is_agreed or message.strip() == c.id or folded == fold(c.name)]
    return (
        [choice for choice in choices if message.strip() == choice.id != choice.name]
        or [choice for choice in choices if message.strip() == choice.name]
        or [choice for choice in choices if folded == fold(choice.name)]
        or [c for c in choices if words and words <= set(fold(f"{c.name} {c.hint} {c.id}").split())]
    )

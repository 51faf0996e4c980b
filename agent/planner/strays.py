"""Words that may not be left where a graph says what class each thing is of.

There "which lakes" is not answered with whatever lies in a country, nor "red chairs" with all chairs.
"""

from __future__ import annotations

from agent.planner.clause import Clause
from agent.planner.workspace import Workspace
from retriever.lexicon.words import LIGHT_VERBS, lemma, word_set
from retriever.linking.classes import NEARLY_ALL
from retriever.linking.tokens import first_of, last_of, mask_of, span, union

_IDLE = frozenset(
    map(
        lemma,
        LIGHT_VERBS
        | word_set(
            "item thing one entry record people person anyone someone everyone anything something list show"
            " tell find name know need want like look exist available currently current different distinct"
            " known here altogether actually exactly both either located based much many hi hello thanks"
        ),
    )
)
_SUITED = ("suits phrase", "suits own", "suits like concept>0.5", "suits in names>3", "suits called so>0.5")
_OF_ITS_KIND = "suits kind>0.15"


def strays(space: Workspace, clause: Clause, mask: int) -> int:
    """The mask of such words outside `mask`."""
    typed = all(space.knowledge.classes.covers(2 * relation) for relation in clause.relations)
    phrased = any(name.sort for name in clause.names)
    if not (typed or phrased):
        return _unmet_nouns(space, clause, mask)
    question, uses = space.question, space.linked.uses
    passed = union(part.mask for part in (*question.cues, *question.times)) | _nouns(space)
    found = []
    for at, left in space.linked.leftovers.factors(mask | passed, clause.relations).items():
        token = question.tokens[at]
        signals = [signal.removeprefix("capital ") for signal in left.signals]
        if (
            not token.content
            or token.lemma in _IDLE
            or any(s.startswith((*_SUITED, _OF_ITS_KIND)) for s in signals)
        ):
            continue
        verb = uses[at] in ("past", "passive", "ing") or (uses[at] == "verb" and not token.word.endswith("s"))
        thing = uses[at] == "noun" or _names_things(space, at)
        if (len(clause.relations) == 1 and clause.is_listing) or (not verb if phrased else thing):
            found.append(at)
    return mask_of(found) | _unmet_nouns(space, clause, mask)


def _nouns(space: Workspace) -> int:
    return union(phrase.sort.noun for phrase in space.phrases if phrase.sort)


def _names_things(space: Workspace, at: int) -> bool:
    """Whether a word stands where "the cheapest" or "do we have" calls for a noun."""
    question = space.question
    graded = any(0 < at - cue.head <= 1 + (cue.wording in ("most", "least")) for cue in question.superlatives)
    return graded or (at > 0 and question.tokens[at - 1].word in ("have", "there"))


def _unmet_nouns(space: Workspace, clause: Clause, mask: int) -> int:
    """The class nouns that are left, though no relation of the clause is about their members alone."""
    roles = [2 * relation + end for relation in clause.relations for end in (0, 1)]
    names = (name.mask for name in clause.names if name.ids and name.mask)
    beside = union(span(max(first_of(name) - 1, 0), last_of(name) + 1) for name in names)
    return union(
        sort.noun
        for sort in (phrase.sort for phrase in space.phrases)
        if sort
        and not sort.noun & (mask | beside)
        and all(space.knowledge.classes.share(sort.of.term, role) < NEARLY_ALL for role in roles)
    )

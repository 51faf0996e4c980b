"""Words that may not be left where a graph says what class each thing is of.

There "which lakes" is not answered with whatever lies in a country, nor "red chairs" with all chairs.
"""

from __future__ import annotations

from agent.routes.planner.workspace import Workspace
from agent.understanding.appositions import touch
from agent.understanding.clause import Clause, Sort
from agent.understanding.weights import Factor
from retriever.lexicon.words import DETERMINERS, LIGHT_VERBS, lemma, word_set
from retriever.linking.classes import NEARLY_ALL
from retriever.linking.tokens import mask_of, span, union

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
_WORDS_IT = ("suits phrase", "suits own", "suits like concept>0.5")
_DESCRIBES = ("suits in names>3", "suits called so>0.5", "suits kind>0.15")
_BINDING = ("no", lemma("average"))
_OF_ANOTHER = "suits another's word"
_MOST_LEFT = 2


def strays(space: Workspace, clause: Clause, mask: int) -> int:
    """The mask of such words outside `mask`."""
    question, sorts = space.question, space.linked.sorts.values()
    used = union(sort.noun for sort in sorts if sort.noun & mask and _is_an_argument(clause, sort))
    suspects = _suspects(space, clause, mask, used)
    passed = mask | union(cue.mask for cue in question.cues) | union(time.mask for time in question.times)
    left = space.linked.leftovers.factors(passed | union(sort.noun for sort in sorts), clause.relations)
    words = {
        at: left[at] for at in left if question.tokens[at].content and question.tokens[at].lemma not in _IDLE
    }
    verbs = _verbs(space)
    found = mask_of(at for at in words if suspects >> at & 1 and not _suits(words[at], verbs >> at & 1))
    if used:
        others = (at for at in words if _OF_ANOTHER in words[at].signals and not _suits(words[at], True))
        found |= mask_of(words if len(words) > _MOST_LEFT else others)
        found |= union(cue.mask for cue in question.cues_of("not", "average") if cue.wording in _BINDING)
    return found & ~mask | _unmet_nouns(space, clause, mask)


def _suspects(space: Workspace, clause: Clause, mask: int, used: int) -> int:
    """The words that a reading must account for, given the class nouns that it uses.

    They are the word before such a noun and, if no word names a relation, nearly all the others.
    """
    knowledge, question, verbs = space.knowledge, space.question, _verbs(space)
    if _is_worded(space, clause, mask):
        return used >> 1 & ~verbs
    if not used:
        typed = all(
            knowledge.classes.covers(2 * r) and knowledge.timings[r] == "undated" for r in clause.relations
        )
        return _wanted(space) if typed else 0
    named = any(name.ids and name.ids[0] not in space.linked.sorts for name in clause.names)
    # The word for all that a category sorts is no class itself: "horror films", "which films are westerns".
    plurals = mask_of(at for at, token in enumerate(question.tokens) if token.word.endswith("s"))
    wholes = used << 1 & ~verbs | (_wanted(space) & plurals if clause.is_listing else 0)
    return span(0, len(question.tokens) - 1) & ~wholes & ~(verbs if named else 0)


def _is_an_argument(clause: Clause, sort: Sort) -> bool:
    """False where a class noun only words the relation, or goes with a name."""
    return any(name.mask & sort.noun for name in clause.names if name.sort or name.ids == (sort.of.term,))


def _is_worded(space: Workspace, clause: Clause, mask: int) -> bool:
    """Whether more than a preposition or a class noun says which relation is meant."""
    tokens = space.question.tokens
    named = union(name.mask for name in clause.names)
    return clause.carried or any(
        trigger.relation in clause.relations and trigger.mask & mask & ~named and tokens[trigger.head].content
        for trigger, _ in space.linked.triggers
    )


def _verbs(space: Workspace) -> int:
    return mask_of(
        at for at, use in enumerate(space.linked.uses) if use in ("verb", "past", "passive", "ing")
    )


def _wanted(space: Workspace) -> int:
    """The places where "which", "the cheapest" or "do we have" calls for a noun."""
    question = space.question
    places = [cue.head + 1 + (cue.wording in ("most", "least")) for cue in question.superlatives]
    places += [question.asks_at + 1] * (question.form in ("what", "how many"))
    for at, token in enumerate(question.tokens[:3] if question.form == "yes/no" else ()):
        if token.word in ("have", "there"):
            places += [at + 1 + any(t.word in DETERMINERS for t in question.tokens[at + 1 : at + 2])]
    return mask_of(places)


def _suits(left: Factor, strictly: int) -> bool:
    """Whether a word that is left says the relation again or, less strictly, what stands at its ends."""
    signs = _WORDS_IT if strictly else _WORDS_IT + _DESCRIBES
    return any(signal.removeprefix("capital ").startswith(signs) for signal in left.signals)


def _unmet_nouns(space: Workspace, clause: Clause, mask: int) -> int:
    """The class nouns that are left, though no relation of the clause is about their members alone."""
    roles = [2 * relation + end for relation in clause.relations for end in (0, 1)]
    classes, names = space.knowledge.classes, [name for name in clause.names if name.ids and name.mask]

    def is_met(sort: Sort) -> bool:
        beside = (name for name in names if touch(name.mask, sort.noun) or touch(sort.noun, name.mask))
        return any(classes.share(sort.of.term, role) >= NEARLY_ALL for role in roles) or any(
            2 * sort.of.relation not in name.roles or classes.includes(sort.of.term, name.ids[0])
            for name in beside
        )

    left = [sort for sort in space.linked.sorts.values() if not sort.noun & mask]
    return union(sort.noun for sort in left) & ~union(sort.noun for sort in left if is_met(sort))

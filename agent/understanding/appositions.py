"""Names with words that only say which thing is meant: "the novel Emma", "Ana from Sales"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

from agent.understanding.clause import Argument
from agent.understanding.knowledge import Knowledge
from agent.understanding.question import Question
from indices.time.value import Time
from retriever.lexicon.words import DETERMINERS, word_set
from retriever.linking.mentions import is_whole
from retriever.linking.tokens import first_of, last_of, positions
from retriever.plan import nodes as n

LINKS = word_set("in from of for at")


def touch(left: int, right: int) -> bool:
    return last_of(left) + 1 == first_of(right)


def apposed(knowledge: Knowledge, names: Sequence[Argument], nouns: Sequence[Argument]) -> Iterator[Argument]:
    """Each name that has the noun of its class beside it."""
    for noun, name in product(nouns, names):
        beside = touch(noun.mask, name.mask) or touch(name.mask, noun.mask)
        if beside and noun.sort and knowledge.classes.includes(noun.sort.of.term, name.ids[0]):
            yield _with(name, noun)


def placed(knowledge: Knowledge, question: Question, names: Sequence[Argument]) -> Iterator[Argument]:
    """Each part of a name that is followed by something to which an undated fact ties its bearer."""
    for name, place in product(names, names):
        partial = "missing word" in name.factors[0].signals and is_whole(place.factors[0].signals)
        written = all(question.tokens[at].case != "lower" for at in positions(name.mask))
        between = question.tokens[last_of(name.mask) + 1 : first_of(place.mask)]
        words = [token.word for token in between if token.word not in DETERMINERS | {"our"}]
        if partial and written and len(words) == 1 and words[0] in LINKS and _tied(knowledge, name, place):
            yield _with(name, place)


def _tied(knowledge: Knowledge, name: Argument, place: Argument) -> bool:
    shared = {role // 2 for role in place.roles if role ^ 1 in name.roles}
    refs = tuple(knowledge.refs[r] for r in sorted(shared) if knowledge.timings[r] == "undated")
    facts = n.Match(name.terms, refs, place.terms, either=True)
    return bool(refs) and knowledge.graph.session(Time.today()).size(facts) > 0


def _with(name: Argument, other: Argument) -> Argument:
    factors = (*name.factors, *other.factors)
    return name._replace(mask=name.mask | other.mask, factors=factors, steps=name.steps + other.steps)

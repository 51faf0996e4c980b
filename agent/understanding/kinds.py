"""The words that say what kind of thing a question asks for."""

from __future__ import annotations

from typing import NamedTuple

from agent.understanding.knowledge import Knowledge
from agent.understanding.linked import Linked
from indices.storage.arrays import Array
from retriever.graph import Session
from retriever.lexicon.concepts import kinds_by_noun
from retriever.lexicon.words import irregular_forms
from retriever.linking.tokens import mask_of
from retriever.plan import nodes as n


class Kind(NamedTuple):
    mask: int
    """The tokens that say what kind of thing is wanted."""
    nouns: tuple[str, ...]
    members: Array | None
    """Those of the class that they name, if the graph has such a class."""


def kind_asked(knowledge: Knowledge, linked: Linked, session: Session) -> Kind:
    mask, nouns, term = kind_words(knowledge, linked)
    members = None if term is None else session.term_ids(n.OfType(knowledge.graph.terms.ref(term)))
    return Kind(mask, nouns, members)


def kind_words(knowledge: Knowledge, linked: Linked) -> tuple[int, tuple[str, ...], int | None]:
    """As a `Kind`, with the class in place of its members."""
    question, graph = linked.question, knowledge.graph
    asks = question.form in ("what", "none", "how many")
    places = [at for at in question.targets if asks and not question.grammar >> at & 1]
    classing = {2 * at + 1 for at, p in enumerate(graph.profile.relations) if p.typing or p.subclass}
    plain = [
        at for at in places if not linked.named >> at & 1 and question.tokens[at].lemma in kinds_by_noun()
    ]
    nouns = tuple(question.tokens[at].lemma for at in plain)
    for run in [places[first:last] for last in range(len(places), 0, -1) for first in range(last)]:
        for entry in _entries(knowledge, [question.tokens[at].word for at in run]) if classing else ():
            if not classing.isdisjoint(graph.roles(term := int(graph.names.term[entry]))):
                return mask_of(run), nouns, term
    return mask_of(plain), nouns, None


def _entries(knowledge: Knowledge, words: list[str]) -> tuple[int, ...]:
    *before, last = words
    forms = (
        last,
        last.removesuffix("s"),
        last.removesuffix("es"),
        f"{last[:-3]}y",
        irregular_forms().get(last),
    )
    found = (knowledge.graph.names.exact(" ".join([*before, form])) for form in forms if form)
    return next(filter(None, found), ())

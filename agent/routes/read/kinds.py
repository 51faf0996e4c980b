"""Whether a term is the kind of thing that a question asks for, as far as the graph can tell."""

from __future__ import annotations

import numpy as np

from agent.routes.read.steps import Steps
from agent.understanding.knowledge import Knowledge
from indices.storage.arrays import Array
from indices.terms import TermKind
from indices.text import fold
from retriever.graph import Graph, Session
from retriever.lexicon.concepts import kinds, kinds_by_noun
from retriever.lexicon.words import lemma
from retriever.plan import nodes as n

_LEAST_SHARE = 0.02
_AGENTS = frozenset({"person", "organisation", "place"})


class Wanted:
    """A class of the graph decides. Without one, only a role that never holds such things is ruled out."""

    def __init__(self, knowledge: Knowledge, steps: Steps, session: Session) -> None:
        self._knowledge = knowledge
        self._members = steps.main.members
        self._parents = frozenset(parent for noun in steps.nouns for parent in _parents_of(noun))
        if steps.form == "who" or self._parents & (_AGENTS - {"person"}):
            # Countries and firms act and are acted on, and one is often called the other.
            self._parents |= _AGENTS if steps.form == "who" else _AGENTS - {"person"}
        own = steps.names if steps.anchor and steps.anchor.elliptic else steps.main.names
        self._barred = [term for name in own for term, doubt in name.items() if not doubt]
        if self._parents and self._members is None:
            self._barred += _of_other_classes(knowledge.graph, self._parents, session)

    def fits(self, terms: Array, role: int) -> Array:
        """Which of the terms that stand in a role may be answers. The question's own names may not."""
        fitting = ~np.isin(terms, self._barred) & (self._knowledge.graph.terms.kinds[terms] != TermKind.EVENT)
        if self._members is not None:
            return np.asarray(fitting & np.isin(terms, self._members))
        shares = self._knowledge.roles.parents(role)
        possible = not self._parents or sum(shares.get(p, 0) for p in self._parents) >= _LEAST_SHARE
        return np.asarray(fitting & possible)


def _parents_of(noun: str) -> frozenset[str]:
    return frozenset(kinds()[kind].parent for kind in kinds_by_noun().get(noun, ()))


def _of_other_classes(graph: Graph, parents: frozenset[str], session: Session) -> list[int]:
    """What the graph puts only in classes of another sort, as a Person is where a city is wanted."""
    typing = tuple(graph.relations.ref(at) for at, p in enumerate(graph.profile.relations) if p.typing)
    if not typing:
        return []
    members: dict[bool, set[int]] = {True: set(), False: set()}
    for term in session.term_ids(n.Ends("object", n.Match(None, typing, None))).tolist():
        if sorts := _parents_of(lemma(fold(graph.terms.name(term)))):
            members[bool(sorts & parents)].update(session.term_ids(n.OfType(graph.terms.ref(term))).tolist())
    return sorted(members[False] - members[True])

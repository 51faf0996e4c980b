"""The vocabulary of an index. A resource's id is its key."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from agent.routes.sparql.vocabulary import Listed, Resource, Vocabulary
from indices.rdf import iris
from indices.text import TYPING_WORDS, relation_words
from retriever.graph import Graph
from retriever.linking.lookup import class_terms
from retriever.sexpr.forms import Role
from retriever.sparql.outline import term_text


class Catalogs:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._relations = _Relations(graph)

    def vocabulary(self, hinted: Sequence[int] = ()) -> Vocabulary:
        """Among namesakes, those that are `hinted` come first, in that order."""
        return Vocabulary(_Entities(self._graph, hinted), self._relations, self.classes)

    @cached_property
    def classes(self) -> Listed:
        graph = self._graph
        return Listed((resource_of(graph, term) for term in class_terms(graph)), graph.encoder)

    def spell(self, role: Role, namespace: str, resource: Resource) -> str:
        """As a term of SPARQL. The model's `namespace` tells Wikibase's forms of a property apart."""
        graph = self._graph
        if role != "relation":
            return term_text(graph, graph.terms.find(resource.id)[0])
        relation = graph.relations.find(resource.id)
        assert relation is not None
        own = iris.wikibase_property(predicate := graph.rdf.predicate(relation))
        chosen = own and iris.wikibase_property(namespace + own[2])
        return f"<{own[0]}prop/{chosen[1]}{own[2]}>" if own and chosen else f"<{predicate}>"


def resource_of(graph: Graph, term: int) -> Resource:
    return Resource(graph.terms.key(term), graph.terms.name(term))


class _Entities:
    def __init__(self, graph: Graph, hinted: Sequence[int]) -> None:
        self._graph = graph
        self._hinted = {term: rank for rank, term in enumerate(hinted)}

    def named(self, folded: str) -> list[Resource]:
        graph, hinted = self._graph, self._hinted
        terms = {int(graph.names.term[entry]) for entry in graph.names.exact(folded)}
        # Numbers and times have no entry among the names.
        terms = terms or set(graph.terms.find(folded) if folded.isdigit() else ())
        return [resource_of(graph, t) for t in sorted(terms, key=lambda t: (hinted.get(t, len(hinted)), t))]

    def near(self, text: str, count: int) -> list[tuple[Resource, float]]:
        graph, vector = self._graph, self._graph.encoder.vector(text)
        entries, found = graph.names.nearest(vector, count)
        cosines = dict(zip(graph.names.term[entries[::-1]].tolist(), found[::-1].tolist(), strict=True))
        for term in self._hinted:
            cosines.setdefault(term, float(graph.encoder.vector(graph.terms.name(term)) @ vector))
        return [
            (resource_of(graph, t), cosines[t]) for t in sorted(cosines, key=lambda t: -cosines[t])[:count]
        ]


class _Relations(Listed):
    def __init__(self, graph: Graph) -> None:
        relations = graph.relations
        self._graph = graph
        self._all = [
            Resource(relations.key(at), relation_words(relations.name(at))) for at in range(len(relations))
        ]
        super().__init__((self._all[at] for at in graph.profile.by_size), graph.encoder)

    def named(self, folded: str) -> list[Resource]:
        """Also by a key or an alias. Every word for "is a" names the relations that give a class."""
        graph = self._graph
        if found := super().named(folded):
            return found
        if (relation := graph.relations.find(folded)) is not None:
            return [self._all[relation]]
        typing = (at for at in graph.profile.by_size if graph.profile.relations[at].typing)
        return [self._all[at] for at in typing] if folded in TYPING_WORDS else []

"""What the compiler of plans over rows has to know of an endpoint's data."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from indices.errors import InputError
from indices.rdf.triples import Literal
from retriever.execution.resolving import term_ids
from retriever.graph import Session
from retriever.plan import nodes as n
from retriever.remote.fetching import Fetcher
from retriever.sparql.compiling import probes
from retriever.sparql.relational.catalog import Catalog
from retriever.sparql.relational.values import Vocabulary


class RemoteCatalog(Catalog):
    """The index has no facts, so the endpoint is asked for the properties of a class."""

    has_all_texts = False

    def __init__(self, fetcher: Fetcher, session: Session) -> None:
        super().__init__(fetcher.graph, session)
        self._fetcher = fetcher

    def qualifiers(self) -> list[str]:
        return []

    def members(self, class_name: str) -> tuple[n.OfType, str]:
        graph, term = self._graph, term_ids(self._graph, class_name).item(0)
        profiles = enumerate(graph.profile.relations)
        roles = {2 * relation + 1 for relation, own in profiles if own.typing or own.subclass}
        if roles.isdisjoint(graph.roles(term)):
            raise InputError(f"The graph has no class named {class_name!r}.")
        return n.OfType(graph.terms.key(term)), graph.terms.name(term)

    def properties(self, members: n.Terms) -> list[int]:
        query = probes.single_valued_query(members, self._graph, self._fetcher.as_of)
        found = (node for node, *_ in self._fetcher.solve(query).rows if not isinstance(node, Literal))
        relations = (self._graph.rdf.relation(str(node)) for node in found)
        return sorted(relation for relation in relations if relation is not None)

    def has_namesakes(self, members: n.Terms, relation: int) -> bool:
        return False

    def at_end(self, relations: Sequence[int], end: n.End) -> Vocabulary:
        def having(wanted: Sequence[int]) -> Iterator[int]:
            roles = {2 * relation + (end == "object") for relation in wanted}
            return (term for term in range(len(graph.terms)) if not roles.isdisjoint(graph.roles(term)))

        graph = self._graph
        return self._vocabulary(lambda: having(relations), lambda: having(range(len(graph.relations))))

"""The graph's terms as a query writes them. Nothing else lets a name into a query."""

from __future__ import annotations

import re

from indices.rdf import iris
from indices.rdf.triples import Literal, Node
from retriever.graph import Graph, NotExpressibleError
from retriever.sparql.compiling.expressions import Expr, term
from retriever.sparql.tokens import string

_PREFIX = re.compile(r"[A-Za-z][\w-]*", re.ASCII)
_USED = re.compile(rf"(?<![\w<:/-])({_PREFIX.pattern}|):", re.ASCII)
_LOCAL = re.compile(r"(?:\w|%[0-9A-Fa-f]{2})(?:[\w-]|%[0-9A-Fa-f]{2})*", re.ASCII)
_LANGUAGE = re.compile(r"[A-Za-z]+(?:-[A-Za-z0-9]+)*(?:--(?:ltr|rtl))?")


class Spelling:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        usable = {
            name: iri
            for name, iri in graph.rdf.prefixes.items()
            if (not name or _PREFIX.fullmatch(name)) and iris.is_iri(iri)
        }
        self._prefixes = usable | iris.STANDARD
        self._by_namespace = {iri: name for name, iri in self._prefixes.items()}
        self.names: dict[Expr, str] = {}
        """Of the terms and relations that were written."""

    def iri(self, iri: str) -> Expr:
        if not iris.is_iri(iri):
            raise NotExpressibleError(f"{iri!r:.200} is not an IRI that SPARQL can name.")
        namespace, local = iris.split(iri)
        prefix = self._by_namespace.get(namespace)
        return term(f"{prefix}:{local}" if prefix is not None and _LOCAL.fullmatch(local) else f"<{iri}>")

    def node(self, node: Node) -> Expr:
        if isinstance(node, str):
            return self.iri(node)
        if not isinstance(node, Literal) or (node.language and not _LANGUAGE.fullmatch(node.language)):
            raise NotExpressibleError(f"SPARQL 1.1 cannot name {node!r:.200}.")
        mark = f"@{node.language}" if node.language else node.datatype and f"^^{self.iri(node.datatype)}"
        return term(string(node.value) + mark)

    def term(self, id: int) -> Expr:
        written = self.node(self._graph.rdf.node(id))
        self.names[written] = self._graph.terms.name(id)
        return written

    def relation(self, id: int) -> Expr:
        written = self.iri(self._graph.rdf.predicate(id))
        self.names[written] = self._graph.relations.name(id)
        return written

    def path(self, predicates: tuple[str, ...] | list[str]) -> str:
        """Any one of the predicates."""
        written = "|".join(self.iri(predicate).text for predicate in predicates)
        return written if len(predicates) == 1 else f"({written})"

    def declared(self, query: str) -> str:
        used = sorted(self._prefixes.keys() & _USED.findall(query.replace("/", " ")))
        return "".join(f"PREFIX {name}: <{self._prefixes[name]}>\n" for name in used) + query

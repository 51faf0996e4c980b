"""What the compiler has to know of the data: which columns a source has, and which texts are in them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from retriever.graph import Graph, Session
from retriever.plan import nodes as n
from retriever.sparql.compiling.expressions import text
from retriever.sparql.relational.values import Vocabulary

if TYPE_CHECKING:
    from indices.index import Index

FACT_COLUMNS = ("subject", "relation", "object", "start", "end", "subject_id", "object_id", "number", "time")
Ids = Callable[[], Iterable[int]]


class Catalog(ABC):
    index: Index | None = None
    """Only where its tables and facts are at hand."""
    has_all_texts = True

    def __init__(self, graph: Graph, session: Session) -> None:
        self._graph, self._session = graph, session

    @abstractmethod
    def qualifiers(self) -> list[str]:
        """The headings that the table of facts has beyond those of every graph."""

    @abstractmethod
    def members(self, class_name: str) -> tuple[n.OfType, str]:
        """The plan for the members of the class, and the name of their table."""

    @abstractmethod
    def properties(self, members: n.Terms) -> list[int]:
        """The relations that some member has, and none with several values."""

    @abstractmethod
    def has_namesakes(self, members: n.Terms, relation: int) -> bool:
        """Whether the property's column has one of ids beside it."""

    @abstractmethod
    def at_end(self, relations: Sequence[int], end: n.End) -> Vocabulary: ...

    def named(self, members: n.Terms) -> Vocabulary:
        return self._vocabulary(lambda: self._session.term_ids(members).tolist())

    def of_property(self, members: n.Terms, relation: int) -> Vocabulary:
        return self.named(self._values(members, relation))

    def by_id(self, vocabulary: Vocabulary) -> Vocabulary:
        """The same things, spelled by their ids."""
        key, terms = self._graph.terms.key, self._graph.terms
        ids = cache(lambda: {term: key(term) for term in vocabulary.spellings()})
        return Vocabulary(ids, vocabulary.write, lambda words: terms.thing(words) is not None)

    def _values(self, members: n.Terms, relation: int) -> n.Terms:
        return n.Ends("object", n.Match(members, (self._graph.relations.key(relation),), None))

    def _vocabulary(self, ids: Ids, stored: Ids | None = None) -> Vocabulary:
        """`stored` are the terms in all the rows of the source, if the plan takes only some of those."""
        name = self._graph.terms.name
        spellings = cache(lambda: {term: name(term) for term in ids()})
        return Vocabulary(
            spellings,
            lambda term: text(name(term)),
            lambda words: words in map(name, (stored or spellings)()),
        )

"""What the data calls things, seen alike for a graph and for tables."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from agent.resources import Resources
from agent.understanding.turn import Turn
from agent.verification.claims import Claims, Constant
from indices.text import fold, relation_words
from retriever.lexicon.words import root
from retriever.linking.cells import CellMention
from retriever.linking.tokens import positions

_MOST_SCHEMA_NAMES = 300
_FACTS_OF_A_CATEGORY = 10


class Vocabulary:
    """The graph view of tables is costly to make, so it is used only if the query used it."""

    def __init__(self, resources: Resources, turn: Turn, claims: Claims) -> None:
        self._resources, self._turn, self._claims = resources, turn, claims
        self._graph = resources.graph
        has_terms = any(constant.term is not None for constant in claims.constants)
        self.uses_graph = resources.has_own_facts or has_terms or bool(claims.relations)

    def has_word(self, word: str) -> bool:
        """Whether a name or a cell holds this folded word."""
        if self.uses_graph and len(self._graph.names.with_word(word)) > 0:
            return True
        return self._resources.has_tables and self._resources.cells.has_word(word)

    def has_name(self, text: str) -> bool:
        return bool(self.cells(text) or (self.uses_graph and self._graph.terms.find(text)))

    def cells(self, text: str) -> list[CellMention]:
        """Those that equal the text, whatever its case or accents."""
        found = self._resources.cells.link(text) if self._resources.has_tables else []
        return [cell for cell in found if fold(cell.value) == fold(text)]

    def spellings(self, constant: Constant) -> list[str]:
        """With its aliases, and the names that the user has taught for it."""
        if (term := constant.term) is None:
            return [constant.text]
        taught = (words for words, terms in self._resources.knowledge.aliases.items() if term in terms)
        return [constant.text, self._graph.terms.ref(term), *self._graph.terms.aliases(term), *taught]

    def is_linked(self, constant: Constant) -> bool:
        """Whether the linker took some words of the question for it."""
        if constant.term is not None:
            return constant.term in self._turn.links.hints.entities
        cells = self._turn.links.cells if self._resources.has_tables else []
        return any(fold(cell.value) == fold(constant.text) for cell in cells)

    def is_category(self, constant: Constant) -> bool:
        """Whether it is a value that many things share, such as an office or a status."""
        if constant.term is None:
            return " " not in constant.text and any(cell.rows > 1 for cell in self.cells(constant.text))
        as_object = (count for role, count in self._graph.roles(constant.term).items() if role % 2)
        return max(as_object, default=0) >= _FACTS_OF_A_CATEGORY

    def spelled_out(self) -> Iterator[tuple[int, ...]]:
        """The tokens of each whole name or cell that the question holds."""
        tokens, links = self._turn.question.tokens, self._turn.links
        if self._resources.has_tables:
            sizes = {table.name: table.rows for table in self._resources.index.tables}
            # A value that every row has selects nothing.
            for cell in (own for own in links.cells if own.score == 1 and own.rows < sizes[own.table]):
                yield tuple(at for at, token in enumerate(tokens) if cell.start <= token.start < cell.end)
        if self._resources.has_own_facts:
            for name in links.hints.names:
                places = positions(name.mask)
                written = fold(self._turn.question.written(places))
                if any(fold(self._graph.terms.name(term)) == written for term in name.candidates):
                    yield places

    @cached_property
    def used_names(self) -> list[str]:
        """Of the relations, tables, columns and classes in the query."""
        relations = self._graph.relations if self._claims.relations else None
        own = [
            name
            for at in self._claims.relations
            if relations is not None
            for name in (relations.name(at), *relations.aliases(at))
        ]
        return [relation_words(name) for name in (*own, *self._claims.schema_names)]

    @cached_property
    def schema_names(self) -> list[str]:
        """Those in the query, and then the others of the index."""
        index = self._resources.index
        names = [index.path.name]
        for schema in (table.meaning for table in index.tables):
            names += [schema.name, schema.noun, *(column.name for column in schema.columns)]
        if self._resources.has_own_facts:
            names += map(self._graph.relations.name, self._graph.profile.by_size)
        return list(dict.fromkeys([*self.used_names, *map(relation_words, names)]))[:_MOST_SCHEMA_NAMES]

    @cached_property
    def schema_roots(self) -> set[str]:
        return {root(word) for name in self.schema_names for word in fold(name).split()}

    def closeness(self, word: str, phrases: list[str]) -> float:
        encoder = self._graph.encoder
        if not phrases or not encoder.knows(word):
            return 0.0
        return max(float(encoder.vector(word) @ encoder.vector(phrase)) for phrase in phrases)

    def is_english(self, word: str) -> bool:
        return self._graph.encoder.knows(word)

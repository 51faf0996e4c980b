"""Finds what a question names in an index's tables."""

from __future__ import annotations

from agent.routes.planner.tables.catalog import Catalog
from agent.routes.planner.tables.linking import Linked, link
from agent.routes.planner.tables.mentions import MOST_CELLS, Vocabulary, find_mentions
from indices.encoder import Encoder
from indices.index import Index
from indices.time.value import Time
from retriever.linking.cells import CellLinker
from retriever.linking.tokens import tokenize
from retriever.timex.finder import find_times

MOST_TOKENS = 80
"""The encoder sees no more of a question than about this."""


class Reader:
    """Threads may share it."""

    def __init__(self, index: Index, cells: CellLinker | None = None, encoder: Encoder | None = None) -> None:
        self.catalog = Catalog(index.tables)
        self._cells, self._encoder = cells or CellLinker(index.tables), encoder or index.encoder
        self._timezone, self._vocabulary = index.timezone, Vocabulary(self.catalog)

    def link(self, text: str, as_of: Time, day_first: bool | None = None) -> Linked | None:
        """None if the text has no words, or too many."""
        tokens = tokenize(text)
        if not any(token.folded for token in tokens) or len(tokens) > MOST_TOKENS:
            return None
        times = find_times(text, as_of, day_first, self._timezone)
        cells = self._cells.link(text, MOST_CELLS)
        mentions = find_mentions(self._vocabulary, text, tokens, cells, times, self._encoder.knows)
        return link(self.catalog, self._encoder, text, tokens, mentions)

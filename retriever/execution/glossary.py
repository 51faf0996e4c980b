"""What an index adds to a plan's English reading: display names, and the times of anchors."""

from __future__ import annotations

from typing import TYPE_CHECKING

from indices.index import Index
from indices.terms import TermKind
from indices.text import fold
from retriever.execution.resolving import relation_id, term_ids
from retriever.execution.spans import SpansOf
from retriever.linking.flags import flag_of
from retriever.plan import nodes as n
from retriever.plan.glossary import Glossary, Occurrence

if TYPE_CHECKING:
    from retriever.graph import Graph

_DATES_LISTED = 3


class IndexGlossary(Glossary):
    def __init__(self, index: Index | Graph, spans_of: SpansOf) -> None:
        self._index, self._spans_of = index, spans_of

    def term(self, term: n.Term) -> str:
        return self._index.terms.name(term_ids(self._index, term.ref).item(0))

    def relation(self, ref: str) -> str:
        return self._index.relations.name(relation_id(self._index, ref))

    def noun(self, table: str) -> str | None:
        tables = self._index.tables if isinstance(self._index, Index) else None
        if tables is None or (found := tables.find(table)) is None or found.meaning.noun == "row":
            return None
        is_shared = sum(other.meaning.noun == found.meaning.noun for other in tables) > 1
        return None if is_shared else found.meaning.noun

    def is_time(self, column: str) -> bool:
        types = {
            own.type
            for table in (self._index.tables if isinstance(self._index, Index) else ())
            for own in table.meaning.columns
            if fold(column) in (fold(own.name), fold(f"{table.name}.{own.name}"))
        }
        return types == {"time"}

    def objects(self, relation: str) -> TermKind:
        return self._index.relations.value_kind(relation_id(self._index, relation))

    def is_flag(self, relation: str) -> bool:
        return flag_of(self._index, relation_id(self._index, relation)) is not None

    def is_momentary(self, relation: str) -> bool:
        return not self._index.profile.relations[relation_id(self._index, relation)].interval

    def dates(self, times: n.Times, which: Occurrence) -> str | None:
        spans = self._spans_of(times)
        if not len(spans):
            return None
        if which == "all":
            used = spans.distinct()
        else:
            used = (spans.earliest if which == "earliest" else spans.latest)[:1]
        if len(used) > _DATES_LISTED:
            return f"{len(used)} dates"
        texts = map(spans.text, used.tolist())
        return ", ".join(
            text.replace("/..", " onwards").replace("../", "until ").replace("/", " to ") for text in texts
        )

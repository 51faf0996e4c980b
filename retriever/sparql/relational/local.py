"""The query of a plan that the exact back end has run, and so has checked against its data."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from indices.errors import InputError
from indices.terms import TermKind
from retriever.graph import Graph, NotExpressibleError, Session
from retriever.plan import nodes as n
from retriever.relational.ranking import CUTS_A_TIE
from retriever.sparql.relational.catalog import FACT_COLUMNS, Catalog
from retriever.sparql.relational.queries import RowQuery
from retriever.sparql.relational.values import Vocabulary, unsaid

if TYPE_CHECKING:
    from indices.index import Index
    from retriever.relational.running import Run


def query_for(plan: n.Plan, run: Run, graph: Graph, session: Session) -> str:
    """Raises no InputError but NotExpressibleError, since the plan's answer stands without a query."""
    index = run.compiler.index
    if not index.has_graph:
        raise NotExpressibleError("The graph view of the tables has not been made yet.")
    try:
        query = RowQuery(plan, graph, run.compiler.now, LocalCatalog(graph, session, index))
        notes = run.notes()
    except InputError as error:
        raise NotExpressibleError(str(error)) from error
    if any(note.startswith(CUTS_A_TIE) for note in notes):
        raise unsaid("which rows a limit keeps where it cuts a tie")
    if [value.type for value in query.values] != [value.type for value in run.rows.shown]:
        raise unsaid("the columns of this result")
    return query.text


class LocalCatalog(Catalog):
    """Its columns are those of the tables that the exact back end has made for the plan."""

    index: Index

    def __init__(self, graph: Graph, session: Session, index: Index) -> None:
        super().__init__(graph, session)
        self.index = index
        self._columns: dict[n.Terms, list[str]] = {}

    def qualifiers(self) -> list[str]:
        from indices.tables.facts import facts_table

        return [column.name for column in facts_table(self.index).meaning.columns[len(FACT_COLUMNS) :]]

    def members(self, class_name: str) -> tuple[n.OfType, str]:
        from indices.tables.members import class_tables, members_table

        table = members_table(self.index, class_name)
        term = next(term for term, name in class_tables(self.index).items() if name == table.name)
        members = n.OfType(self.index.terms.key(term))
        self._columns[members] = [column.name for column in table.meaning.columns]
        return members, table.name

    def properties(self, members: n.Terms) -> list[int]:
        from indices.tables.members import single_valued

        return single_valued(self.index, self._session.term_ids(members))

    def has_namesakes(self, members: n.Terms, relation: int) -> bool:
        relations, heading = self.index.relations, f"{self.index.relations.ref(relation)}_id"
        if heading not in self._columns[members] or relations.value_kind(relation) > TermKind.EVENT:
            return False
        names = self.of_property(members, relation).spellings().values()
        return len(set(names)) < len(names)

    def at_end(self, relations: Sequence[int], end: n.End) -> Vocabulary:
        facts = self.index.facts
        return self._vocabulary(
            lambda: np.unique(facts.take(end, facts.match(None, relations, None))).tolist(),
            lambda: np.unique(getattr(facts, end)).tolist(),
        )

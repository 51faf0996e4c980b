"""A plan over rows, run on an endpoint as SPARQL."""

from __future__ import annotations

from decimal import Decimal

from indices.rdf.triples import Literal, Node
from indices.rdf.values import NUMBER_TYPES, number_name
from retriever.execution import doubts, notes
from retriever.graph import NotExpressibleError, Session
from retriever.plan import nodes as n
from retriever.relational.values import CannotComputeError
from retriever.remote.catalog import RemoteCatalog
from retriever.remote.fetching import Fetcher
from retriever.result import Result, ResultTable
from retriever.sparql.relational.queries import RowQuery
from retriever.sparql.relational.values import Value
from retriever.sql.values import Cell, cell, written

_UNCITED = "the rows of an endpoint are not cited"


class RemoteRows:
    def __init__(self, fetcher: Fetcher, session: Session, plan: n.Plan) -> None:
        self._fetcher = fetcher
        try:
            self.query = RowQuery(plan, fetcher.graph, fetcher.as_of, RemoteCatalog(fetcher, session))
        except NotExpressibleError as error:
            raise NotExpressibleError(
                f"An endpoint runs plans as SPARQL. {error} Index a dump of the graph to ask this."
            ) from None

    def nodes(self) -> list[tuple[Node | None, ...]]:
        for refusal in self._messages(refusing=True):
            raise CannotComputeError(refusal)
        found = self._fetcher.solve(self.query.text)
        return (
            list(found.rows) if found.truth is None else [(Literal("yes" if found.truth else "no", "", ""),)]
        )

    def result(self) -> Result:
        """Without its reading."""
        values, nodes = self.query.values, self.nodes()
        rows = [list(map(self._cell, row, values)) for row in nodes]
        named = [(own[0], row[0]) for own, row in zip(nodes, rows, strict=True) if row[0] is not None]
        has_values = any(own is not None for row in rows for own in row)
        is_thing = values[0].is_node
        return Result(
            answers=[written(first) for _, first in named],
            answer_ids=[
                self._fetcher.spelled(node)[1] if is_thing else written(first) for node, first in named
            ],
            dates=[None] * len(named),
            table=ResultTable(self.query.headings, rows) if has_values and len(values) > 1 else None,
            evidence=[],
            evidence_total=0,
            notes=[*self._notes(), *[_UNCITED] * has_values],
            reading="",
            units=["%" if value.units == {"%"} and value.name == "percent" else None for value in values],
        )

    def _notes(self) -> list[str]:
        graph, size = self._fetcher.graph, self._fetcher.size
        left_out = (own for facts in self.query.scanned for own in doubts.left_out(graph, facts, size))
        return list(dict.fromkeys([*notes.unknown_times(left_out), *self._messages(refusing=False)]))

    def _messages(self, refusing: bool) -> list[str]:
        return [message for query, message in self.query.checks(refusing) if self._fetcher.solve(query).truth]

    def _cell(self, node: Node | None, value: Value) -> Cell:
        if node is None:
            return None
        if value.is_node or not isinstance(node, Literal):
            return self._fetcher.spelled(node)[value.is_id]
        if (
            value.type != "number"
            or node.datatype not in NUMBER_TYPES
            or not (digits := number_name(node.value))
        ):
            return node.value
        return cell(float(digits) if node.datatype.endswith(("double", "float")) else Decimal(digits))

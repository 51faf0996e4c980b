"""Runs a plan natively, and its SPARQL on the exported triples, and compares the answers."""

import io
from collections import Counter

import pyoxigraph as ox
import pytest

from indices.rdf.triples import Literal
from indices.rdf.writing import write_rdf
from retriever.local import LocalGraph
from retriever.plan import nodes as n
from retriever.plan.printer import to_text
from retriever.sparql.compiling.queries import to_sparql


def node_of(term):
    if not isinstance(term, ox.Literal):
        return term and (term.value if isinstance(term, ox.NamedNode) else str(term))
    is_string = term.language or term.datatype.value.endswith("#string")
    return Literal(term.value, "" if is_string else term.datatype.value, term.language or "")


class Twins:
    """With `source`, the queries run on that Turtle in place of an export."""

    def __init__(self, index, as_of, source=None):
        self.graph, self.as_of, self.store = LocalGraph(index), as_of, ox.Store()
        self.session = self.graph.session(as_of)
        write_rdf(index, exported := io.BytesIO(), ox.RdfFormat.N_TRIPLES)
        self.store.load(source or exported.getvalue(), ox.RdfFormat.TURTLE)

    def query(self, plan):
        return to_sparql(plan, self.graph, self.as_of)

    def rows(self, plan):
        found = self.store.query(self.query(plan))
        return [["yes" if found else "no"]] if isinstance(found, ox.QueryBoolean) else list(map(list, found))

    def name(self, term):
        return self.graph.terms.name(self.graph.rdf.term(node_of(term)))

    def check(self, plan):
        """Gives the answers."""
        result = self.session.run(plan, 0)
        try:
            self._compare(plan, result, self.rows(plan))
        except (AssertionError, AttributeError, SyntaxError) as error:
            raise AssertionError(f"{to_text(plan)}\n{error}\n{self.query(plan)}") from error
        return result.answers

    def _compare(self, plan, result, rows):
        by_term = isinstance(plan, n.Terms) or (
            result.table and result.table.columns[0] in ("subject", "object")
        )
        first = [self.name(row[0]) if by_term else getattr(row[0], "value", row[0]) for row in rows]
        if isinstance(plan, n.Facts):
            mine, theirs = (
                Counter(str(sorted(x.split(" | "))) for x in own) for own in (first, result.answers)
            )
            assert mine == theirs, (mine - theirs, theirs - mine)
        elif isinstance(plan, n.Number):
            expected = pytest.approx(list(map(float, result.answers)), abs=1e-12)
            assert list(map(float, first)) == expected, (first, result.answers)
        else:
            assert sorted(first) == sorted(result.answers), (first, result.answers)
        if isinstance(plan, n.Table):
            values = [float(row[1].value) for row in rows]
            expected = pytest.approx([value for _, value in result.table.rows], abs=1e-12)
            assert values == expected, (values, result.table.rows)
            assert dict(zip(first, values, strict=True)) == pytest.approx(dict(map(tuple, result.table.rows)))

"""Runs a plan over rows exactly, and its SPARQL on the exported triples, and compares the results."""

from collections import Counter

import pyoxigraph as ox

from retriever.plan.printer import to_text
from tests.retriever.sparql.agreement import node_of


def rows_of(result):
    return result.table.rows if result.table else [[answer] for answer in result.answers]


def plain(cell):
    """A division may differ in its last digit."""
    try:
        return f"{float(cell) + 0:.12g}"
    except (TypeError, ValueError):
        return cell


def comparable(rows):
    rows = [tuple(map(plain, row)) for row in rows]
    return rows if any(cell is not None for row in rows for cell in row) else []


def solved(twins, query, headings):
    def cell(term, heading):
        if term is None or isinstance(term, ox.Literal):
            return term and term.value
        terms = twins.graph.terms
        spell = terms.key if heading.split(".")[-1].split()[0].endswith("id") else terms.name
        return spell(twins.graph.rdf.term(node_of(term)))

    found = twins.store.query(query)
    if isinstance(found, ox.QueryBoolean):
        return [["yes" if found else "no"]]
    return [list(map(cell, row, headings or ["name"] * len(row))) for row in found]


def check_rows(twins, plan):
    """Gives the rows, and raises NotExpressibleError if there is no query."""
    result, query = twins.session.run(plan, 0), twins.session.sparql(plan)
    try:
        mine = comparable(solved(twins, query, result.table and result.table.columns))
        theirs = comparable(rows_of(result))
        assert Counter(mine) == Counter(theirs), (
            Counter(mine) - Counter(theirs),
            Counter(theirs) - Counter(mine),
        )
    except (AssertionError, SyntaxError) as error:
        raise AssertionError(f"{to_text(plan)}\n{error}\n{query}") from error
    return mine

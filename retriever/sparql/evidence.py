"""The facts behind the answer to a query: its triple patterns, filled in with the rows that it matched."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from indices.index import Index
from indices.rdf.triples import Node
from indices.rdf.writing import FACT
from retriever.sparql import tokens as t
from retriever.sparql.engine import Solutions
from retriever.sparql.outline import Outline
from retriever.sparql.patterns import Pattern

_NARROWING = {"limit", "offset", "having"}


def cited_rows(outline: Outline, index: Index, solve: Callable[[str], Solutions]) -> tuple[list[int], bool]:
    """Rows of the index, and whether there are more. A negated pattern or a longer path cites nothing."""
    solutions = solve(_matches(outline))
    bindings = [dict(zip(solutions.variables, row, strict=True)) for row in solutions.rows]
    if not solutions.rows:
        return [], False
    patterns = [p for p in outline.patterns if not p.negated and len(p.path) == 1]
    nodes = (node for row in solutions.rows for node in row if isinstance(node, str))
    ids = [int(id) for node in nodes if (id := node.removeprefix(FACT)) != node and id.isdigit()]
    facts = index.facts
    stated = np.flatnonzero(np.isin(facts.id, ids)).tolist() if ids else []
    # A statement tells which of a triple's several times was meant.
    dated = {(facts.subject.item(row), facts.relation.item(row), facts.object.item(row)) for row in stated}
    triples = dict.fromkeys(triple for row in bindings for triple in _triples(outline, patterns, row, index))
    plain = (
        row
        for subject, relation, object_ in triples
        if (subject, relation, object_) not in dated
        for row in facts.match(np.array([subject]), [relation], np.array([object_])).tolist()
    )
    return [*stated, *plain], solutions.cut


def _matches(outline: Outline) -> str:
    """A query for every variable of the pattern, in the rows that the answers came from."""
    tokens = outline.tokens
    depths = np.cumsum([(token.text in "{(") - (token.text in "})") for token in tokens]).tolist()
    first = next(at for at, token in enumerate(tokens) if token.text == "{" and depths[at] == 1)
    last = depths.index(0, first)
    group = t.joined(tokens[first : last + 1])
    if tokens[0].keyword == "select" and _NARROWING & {token.keyword for token in tokens[last:]}:
        group = f"{{ {{ {t.joined(tokens)} }} {group} }}"
    return f"SELECT DISTINCT * {group}"


def _triples(
    outline: Outline, patterns: list[Pattern], row: Mapping[str, Node | None], index: Index
) -> Iterator[tuple[int, int, int]]:
    def bound(at: int | None) -> Node | None:
        return row.get(outline.tokens[at].text[1:]) if at is not None and outline.is_variable(at) else None

    def term(at: int | None) -> int | None:
        return outline.term(at) if (node := bound(at)) is None else index.rdf.term(node)

    for pattern in patterns:
        predicate = bound(pattern.path[0]) or outline.iri(pattern.path[0])
        relation = index.rdf.relation(predicate) if isinstance(predicate, str) else None
        subject, object_ = term(pattern.subject), term(pattern.object)
        if subject is not None and relation is not None and object_ is not None:
            yield subject, relation, object_

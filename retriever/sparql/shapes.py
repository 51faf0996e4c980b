"""A SPARQL query's isomorphism class, as `retriever.plan.shapes` gives a plan's."""

from __future__ import annotations

from retriever.plan.shapes import NAMED, Tree, class_of
from retriever.sparql.patterns import triple_patterns
from retriever.sparql.tokens import declarations, tokenize

_MOST_PATTERNS = 20


def shape_of_query(query: str) -> str | None:
    """The answer is the first variable. None for a query of another shape, or with a union or a negation."""
    tokens = declarations(tokenize(query))[1]
    patterns = triple_patterns(tokens)
    answer = next((token.text for token in tokens if token.kind == "variable"), None)
    is_plain = all(len(one.path) == 1 and not one.negated for one in patterns)
    if not is_plain or len(patterns) > _MOST_PATTERNS or any(token.keyword == "union" for token in tokens):
        return None
    edges = [
        (tokens[one.subject].text, tokens[one.object].text)
        for one in patterns
        if one.subject is not None and one.object is not None and not _is_typing(tokens[one.path[0]].text)
    ]

    def tree(node: str) -> Tree:
        branches = []
        while edge := next((edge for edge in edges if node in edge), None):
            edges.remove(edge)
            other = edge[edge[0] == node]
            if not other.startswith(("?", "$")):
                branches.append(NAMED)
            elif further := tree(other):
                branches.append(further)
        return tuple(sorted(branches))

    return class_of(tree(answer)) if answer else None


def _is_typing(predicate: str) -> bool:
    return predicate in ("a", "rdf:type") or predicate.endswith("-ns#type>")

"""The claims of a SPARQL query. Whether it may run is for the engine to say."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from agent.llm.quoting import NAME_LENGTH, quoted_name
from agent.verification.claims import COMPARISONS, EXTREMES, Claims, Constant, Operation
from agent.verification.errors import RefusedError, StatedAnswerError
from indices.errors import InputError
from indices.rdf import iris
from retriever.graph import Graph
from retriever.sparql.outline import Outline
from retriever.sparql.tokens import Token, string_value

_MOST_LOOKUPS = 20
_OPERATIONS: dict[str, tuple[Operation, ...]] = {
    **dict.fromkeys(("min", "max", "limit"), EXTREMES),
    **dict.fromkeys(("<", ">", "<=", ">="), (*COMPARISONS, *EXTREMES, "now")),
    **dict.fromkeys(("not", "minus", "!", "!="), ("negation", "now")),
    **dict.fromkeys(("year", "month", "day"), ("calendar",)),
    **dict.fromkeys(("now", f"<{iris.TK}ongoing>"), ("now",)),
    "order": ("sorted",),
}


def sparql_claims(outline: Outline, graph: Graph, holds: Callable[[str], bool]) -> Claims:
    """`holds` runs an ASK."""
    _check_reads(outline)
    _check_vocabulary(outline, graph, holds)
    _check_asks(outline)
    claims, classes = Claims(), _classes(outline, graph)
    for at, token in enumerate(outline.tokens):
        claims.operations.update(_OPERATIONS.get(token.keyword, ()))
        if token.kind == "number":
            claims.figures.append(token.text)
        elif token.kind == "string":
            claims.texts.add(text := string_value(token))
            claims.add_text(Constant(text, outline.term(at), is_pattern=outline.term(at) is None))
        elif (relation := outline.relation(at)) is not None:
            claims.relations.add(relation)
        elif token.kind == "iri" and (term := outline.term(at)) is not None:
            if at in classes:
                claims.schema_names.append(graph.terms.name(term))
            else:
                claims.add_text(Constant(graph.terms.name(term), term))
    return claims


def _classes(outline: Outline, graph: Graph) -> set[int | None]:
    """The positions of the tokens that name a class."""

    def is_typing(at: int) -> bool:
        relation = outline.relation(at)
        own = None if relation is None else graph.profile.relations[relation]
        return outline.iri(at) == f"{iris.RDF}type" or (own is not None and (own.typing or own.subclass))

    return {pattern.object for pattern in outline.patterns if any(map(is_typing, pattern.path))}


def _check_reads(outline: Outline) -> None:
    words = [token.keyword for token in outline.tokens if token.kind == "word"]
    if "service" in words or not words or words[0] not in ("select", "ask"):
        word = "SERVICE" if "service" in words else words[0].upper()[:20] if words else "That"
        raise InputError(f"{word} is refused: a query may only read this graph, with SELECT or ASK.")
    if not outline.patterns:
        raise StatedAnswerError("The query looks up no facts. Do not answer the question yourself.")


def _check_vocabulary(outline: Outline, graph: Graph, holds: Callable[[str], bool]) -> None:
    """A made-up IRI would give an empty result, which would pass for an answer."""
    standard = set(iris.STANDARD.values())
    strange = dict.fromkeys(
        token.text
        for at, token in enumerate(outline.tokens)
        if token.kind == "iri"
        and outline.tokens[at - 1].text != "^^"
        and iris.split(token.text[1:-1])[0] not in standard
        and outline.term(at) is None
        and outline.relation(at) is None
    )
    for number, iri in enumerate(strange):
        places = f"{{ {iri} ?p ?o }} UNION {{ ?s {iri} ?o }} UNION {{ ?s ?p {iri} }}"
        if number >= _MOST_LOOKUPS or not iris.is_iri(iri[1:-1]) or not holds(f"ASK {{ {places} }}"):
            raise RefusedError(f"This graph has no {iri[: 3 * NAME_LENGTH]}. Copy IRIs exactly as listed.")
    for at in (pattern.object for pattern in outline.patterns):
        text = string_value(outline.tokens[at]) if at and outline.tokens[at].kind == "string" else ""
        # A date or a number that the graph lacks is no mistake.
        if text[:1].isalpha() and outline.term(at) is None and not graph.terms.find(text):
            raise RefusedError(f"This graph has no name {quoted_name(text)}. Use the IRIs that are listed.")


def _check_asks(outline: Outline) -> None:
    """Refuses a first column that VALUES or BIND spells out."""
    tokens = outline.tokens
    opening = next(at for at, token in enumerate(tokens) if token.text == "{")
    bindings = list(_bindings(tokens))
    first = next(_projected(tokens[:opening]), None)
    places = (at for p in outline.patterns for at in (p.subject, *p.path, p.object))
    found = {tokens[at].text[1:] for at in places if at is not None and outline.is_variable(at)} | {"*"}
    for _ in bindings:
        found |= {name for name, inputs in bindings if inputs & found}
    if first and first not in found - {name for name, inputs in bindings if not inputs}:
        raise StatedAnswerError("The query states an answer. Look it up in the facts.")


def _projected(header: Sequence[Token]) -> Iterator[str]:
    depth = 0
    for before, token in pairwise(header):
        depth += (token.text == "(") - (token.text == ")")
        if token.kind == "variable" and (not depth or before.keyword == "as"):
            yield token.text[1:]


def _bindings(tokens: Sequence[Token]) -> Iterator[tuple[str, set[str]]]:
    """The variable of each `(... AS ?name)`, with those of its expression. `*` is for rows and patterns."""
    opened: list[int] = []
    for at, token in enumerate(tokens[:-1]):
        if token.text == "(":
            opened.append(at)
        elif token.text == ")" and opened:
            opened.pop()
        elif token.keyword == "as" and opened:
            inside = tokens[opened[-1] : at]
            inputs = {own.text[1:] for own in inside if own.kind == "variable"}
            counts = any(own.keyword in ("count", "exists") for own in inside)
            yield tokens[at + 1].text[1:], inputs | ({"*"} if counts else set())

"""Checks that a model's SPARQL reads the graph, speaks its vocabulary, and leaves the answer to it.

Each raises BadReplyError, whose message is for the model. Whether a query may run is the engine's to say.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from agent.llm.quoting import NAME_LENGTH, as_data, quoted_name
from agent.llm.reply import BadReplyError
from agent.routes.sparql.outline import Outline
from indices.rdf import iris
from indices.rdf.triples import Literal
from indices.text import fold
from retriever.graph import Graph
from retriever.plan import nodes as n
from retriever.plan.walk import walk
from retriever.sparql.engine import Solutions
from retriever.sparql.tokens import Token, string_value
from retriever.timex.finder import TimeMention

_MOST_LOOKUPS = 20
_NARROWING = ("filter", "minus", "order", f"<{iris.TK}ongoing>")
_TRUTHS = ("yes", "no", "true", "false")


def check_reads(outline: Outline) -> None:
    words = [token.keyword for token in outline.tokens if token.kind == "word"]
    if "service" in words or not words or words[0] not in ("select", "ask"):
        word = "SERVICE" if "service" in words else words[0].upper()[:20] if words else "That"
        raise BadReplyError(f"{word} is refused: a query may only read this graph, with SELECT or ASK.")


def check_vocabulary(outline: Outline, graph: Graph, holds: Callable[[str], bool]) -> None:
    """`holds` runs an ASK. A made-up IRI would give an empty result, which would pass for an answer."""
    if not outline.patterns:
        raise BadReplyError("The query looks up no facts. Do not answer the question yourself.")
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
            raise BadReplyError(f"This graph has no {iri[: 3 * NAME_LENGTH]}. Copy IRIs exactly as listed.")
    for pattern in outline.patterns:
        if pattern.object is not None and _is_unknown_name(outline, pattern.object, graph):
            text = quoted_name(string_value(outline.tokens[pattern.object]))
            raise BadReplyError(f"This graph has no name {text}. Use the IRIs that are listed.")


def _is_unknown_name(outline: Outline, at: int, graph: Graph) -> bool:
    """A date or a number that the graph lacks is no mistake."""
    text = string_value(outline.tokens[at]) if outline.tokens[at].kind == "string" else ""
    return text[:1].isalpha() and outline.term(at) is None and not graph.terms.find(text)


def check_times(outline: Outline, graph: Graph, asked: Sequence[TimeMention], question: str) -> None:
    """SPARQL can test a time in many ways, so this only looks for each date's year, give or take one."""
    values = " ".join(token.text for token in outline.tokens if token.kind in ("string", "number"))
    used = {int(digits[:4]) for digits in re.findall(r"\d+", values)}
    for mention in asked:
        dates = " ".join(str(node.time) for node in walk(mention.times) if isinstance(node, n.Date))
        years = {int(digits) for digits in re.findall(r"\d{4}", dates.replace("X", "0"))}
        kept = used & {year + step for year in years for step in (-1, 0, 1)} if years else used
        if not (_could_be_current(outline, graph) if isinstance(mention.times, n.Now) else kept):
            words = as_data(question[mention.start : mention.end][:NAME_LENGTH])
            raise BadReplyError(f"The query does not keep to the question's time, {words}.")


def _could_be_current(outline: Outline, graph: Graph) -> bool:
    """A plain triple of a dated relation is there whenever it held."""
    relations = (outline.relation(at) for at in range(len(outline.tokens)))
    is_dated = any(own is not None and graph.profile.relations[own].undated < 1 for own in relations)
    return not is_dated or any(token.keyword in _NARROWING for token in outline.tokens)


def check_source(outline: Outline, solutions: Solutions, graph: Graph, question: str) -> None:
    """Refuses answers that the query spells out itself, with VALUES or BIND."""
    tokens, rows = outline.tokens, solutions.rows
    column = min((at for row in rows for at, node in enumerate(row) if node is not None), default=None)
    if column is None:
        return
    places = (
        at for p in outline.patterns for at in (p.subject, *p.path, p.object) if outline.is_variable(at)
    )
    found = {tokens[at].text[1:] for at in places if at is not None} | {"*"}
    bindings = list(_bindings(tokens))
    for _ in bindings:
        found |= {name for name, inputs in bindings if inputs & found}
    stated = {name for name, inputs in bindings if not inputs}
    own = {string_value(token) for token in tokens if token.kind == "string"}
    spoken = f" {fold(question)} {' '.join(_TRUTHS)} "
    texts = {node.value for row in rows if isinstance(node := row[column], Literal)}
    made_up = any(not graph.terms.find(text) and f" {fold(text)} " not in spoken for text in texts & own)
    if made_up or solutions.variables[column] not in found - stated:
        raise BadReplyError("The query states an answer. Look it up in the facts.")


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

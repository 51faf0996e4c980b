"""SPARQL's JSON results, also as older servers write them."""

from __future__ import annotations

import json
import secrets
from typing import Any, NamedTuple

from indices.rdf.iris import STRING
from indices.rdf.triples import Literal, Node, Triple
from retriever.sparql.engine import Solutions

_FIRST_BLANK = "b0"
_VIRTUOSO_TRUTH = "__ASK_RETVAL"


class Page(NamedTuple):
    solutions: Solutions
    renumbered: bool
    """Whether the server numbered the blank nodes for this reply alone, as Jena does."""


def read_page(body: bytes) -> Page:
    """Raises ValueError. A blank node never gets a label that the index, or another node, has."""
    try:
        result = json.loads(body)
        if isinstance(result.get("boolean"), bool):
            return Page(Solutions(truth=result["boolean"]), False)
        variables, rows = tuple(result["head"]["vars"]), result["results"]["bindings"]
        if variables == (_VIRTUOSO_TRUTH,):
            return Page(Solutions(truth=any(row[_VIRTUOSO_TRUTH]["value"] == "1" for row in rows)), False)
        terms = (term for row in rows for term in row.values())
        renumbered = any(term["type"] == "bnode" and term["value"] == _FIRST_BLANK for term in terms)
        blank = f"_:r{secrets.token_hex(4) * renumbered}-"
        table = tuple(
            tuple(_node(row[name], blank) if name in row else None for name in variables) for row in rows
        )
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("not a SPARQL result") from error
    return Page(Solutions(variables, table), renumbered)


def _node(term: dict[str, Any], blank: str) -> Node:
    kind, value = term["type"], term["value"]
    if kind == "triple":
        subject, predicate, object_ = (_node(value[part], blank) for part in Triple._fields)
        return Triple(str(subject), str(predicate), object_)
    text: str = value.replace("\0", "\ufffd").encode(errors="replace").decode()
    if kind in ("uri", "bnode"):
        return text if kind == "uri" else blank + text
    language, datatype = term.get("xml:lang", "").lower(), term.get("datatype", "")
    return Literal(text, "" if language or datatype == STRING else datatype, language)

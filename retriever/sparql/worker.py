"""The process that parses and runs SPARQL, so that a query can be killed."""

from __future__ import annotations

import re
import secrets
import string
import sys
from collections import defaultdict
from itertools import islice
from typing import Any

import pyoxigraph as ox

from retriever.workers.loop import Message, serve

_XSD = "http://www.w3.org/2001/XMLSchema#"
_BITS = {"long": 64, "int": 32, "short": 16, "byte": 8}


def _spellings(*keywords: str) -> re.Pattern[str]:
    letter = r"(?:{0}|\\u(?:0000)?00(?:{1:x}|{2:x}))"
    words = ("".join(letter.format(c, ord(c), ord(c.upper())) for c in word) for word in keywords)
    return re.compile("|".join(words), re.IGNORECASE)


_SERVICE = _spellings("service")
_FETCHING = _spellings("service", "from")
"""An endpoint may also fetch the graph that FROM names."""


def _check(query: str, prefixes: dict[str, str], refused: re.Pattern[str]) -> None:
    """Raises SyntaxError unless the text is a query without those keywords.

    Each spelling of one becomes a random word. A name or a string survives this; a keyword does not.
    """
    masks = defaultdict[str, str](lambda: "".join(secrets.choice(string.ascii_lowercase) for _ in range(7)))

    def masked(text: str) -> str:
        return refused.sub(lambda found: masks[found[0]], text)

    renamed = {masked(name): iri for name, iri in prefixes.items()}
    ox.Store().query(masked(query), prefixes=renamed, custom_functions=_casts())


def _casts() -> dict[ox.NamedNode, Any]:
    return {ox.NamedNode(_XSD + name): _cast(bits) for name, bits in _BITS.items()}


def _cast(bits: int) -> Any:
    """The cast to a narrower integer, which most engines have beside the standard's."""

    def cast(term: Any) -> ox.Literal | None:
        if not isinstance(term, ox.Literal):
            return None
        text, kind = term.value.strip(), term.datatype.value.removeprefix(_XSD)
        if kind == "boolean":
            return ox.Literal(int(text == "true"))
        found = re.fullmatch(r"([-+]?[0-9]{1,30})(\.[0-9]*)?", text)
        if not found or (found[2] and kind not in ("decimal", "double", "float")):
            return None
        return ox.Literal(int(found[1])) if -(2 ** (bits - 1)) <= int(found[1]) < 2 ** (bits - 1) else None

    return cast


def _plain(term: Any) -> Any:
    if isinstance(term, ox.NamedNode):
        return term.value
    if isinstance(term, ox.Literal):
        datatype = "" if term.language else term.datatype.value
        return [term.value, "" if datatype == f"{_XSD}string" else datatype, term.language or ""]
    if isinstance(term, ox.Triple):
        return {"triple": [_plain(part) for part in term]}
    return None if term is None else str(term)


def _solve(store: ox.Store, query: str, prefixes: dict[str, str], rows: int) -> dict[str, Any]:
    if _SERVICE.search(query):
        _check(query, prefixes, _SERVICE)
    found = store.query(query, prefixes=prefixes, custom_functions=_casts())
    if isinstance(found, ox.QueryBoolean):
        return {"truth": bool(found)}
    is_table = isinstance(found, ox.QuerySolutions)
    names = [one.value for one in getattr(found, "variables", ())]
    table = [[_plain(term) for term in row] for row in islice(found, rows)]
    return {"variables": names if is_table else ["subject", "predicate", "object"], "rows": table}


def _reply(store: ox.Store | None, request: Message) -> Message:
    query, prefixes = request["query"], request["prefixes"]
    try:
        if store is None:
            _check(query, prefixes, _FETCHING)
            return {}
        return _solve(store, query, prefixes, request["rows"])
    except SyntaxError as error:
        return {"syntax": str(error)}
    except (RuntimeError, ValueError, OSError) as error:
        return {"fault": str(error)}


def main(memory_mb: str, folder: str = "") -> None:
    """With no folder, queries are only checked for an endpoint."""
    store = ox.Store.read_only(folder) if folder else None
    serve(lambda request: _reply(store, request), int(memory_mb) << 20)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Hands a query to a worker, and says why one is refused."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from retriever.sparql.engine import Deadline, Limits, QueryError
from retriever.sparql.tokens import Token, declarations, declared, expanded, tokenize, without_escapes
from retriever.workers.pool import Pool

_UPDATES = {"insert", "delete", "load", "clear", "drop", "create", "add", "move", "copy", "with"}
_POSITION = re.compile(r"error at (\d+):(\d+): (.*)", re.DOTALL)
_GLUED_SERVICE = re.compile(r"(?<![?$:/\w])service(silent)?\W?$", re.IGNORECASE)
_USUAL_NAME = re.compile(r"[^:]*:([A-Za-z]\w*)?", re.ASCII)
_SHOWN = 40


def sparql_pool(store: Path | None, limits: Limits) -> Pool:
    """With no `store`, its workers only check queries."""
    return Pool(Path(__file__).with_name("worker.py"), limits.memory_mb, store)


def guarded(
    pool: Pool, query: str, prefixes: Mapping[str, str], limits: Limits, deadline: Deadline, rows: int = 0
) -> dict[str, Any]:
    """The worker's reply. Raises QueryError."""
    limits.check_text(query)
    request = {"query": query, "prefixes": dict(prefixes), "rows": rows}
    reply = pool.ask(request, deadline)
    if "syntax" in reply and (spelled := spelled_out(query, prefixes)) != query:
        reply = pool.ask(request | {"query": (query := spelled)}, deadline)
    if "syntax" in reply:
        raise QueryError(_refusal(query, prefixes, reply["syntax"], is_remote=pool.store is None))
    if "fault" in reply:
        raise QueryError(f"The query cannot be run: {reply['fault'][:300].rstrip('.')}.")
    return reply


def spelled_out(query: str, known: Mapping[str, str]) -> str:
    """With unusual prefixed names as IRIs: Oxigraph refuses several dots in one, and Virtuoso a `%`."""
    own, tokens = declarations(tokenize(query))
    later, pieces, at = declared(tokens), [], 0
    prefixes = {name: iri for name, iri in {**known, **own}.items() if name not in later}
    for token in tokens:
        if token.kind == "name" and not _USUAL_NAME.fullmatch(token.text):
            pieces += [query[at : token.start], expanded(token, prefixes).text]
            at = token.start + len(token.text)
    return "".join(pieces) + query[at:]


def _refusal(query: str, known: Mapping[str, str], fault: str, is_remote: bool) -> str:
    tokens = tokenize(without_escapes(query))
    words = [token.keyword for token in tokens if token.kind == "word"]
    if (form := next((word for word in words if word not in ("prefix", "base")), "")) in _UPDATES:
        name = "An update" if form == "with" else form.upper()
        return f"{name} is refused: a query may only read the graph. Use SELECT or ASK."
    found = _POSITION.match(fault)
    line, column = (int(found[1]), int(found[2])) if found else (1, 1)
    before = "".join(query.split("\n")[line - 1 : line])[: column - 1][-_SHOWN:].strip()
    if "service" in words or _GLUED_SERVICE.search(before):
        return "SERVICE is refused: a query may only read this graph, and nothing is fetched."
    if "from" in words and is_remote:
        return "FROM is refused: an endpoint might fetch what it names. Use GRAPH."
    if unknown := _undeclared(tokens, known):
        return f"The query is not valid SPARQL: the prefix {unknown[:_SHOWN]}: is not declared."
    if found is None:
        return f"The query is not valid SPARQL: {fault[:300]}"
    cause = " ".join(found[3].partition(", [")[0].split())
    place = f"line {line}, column {column}" + (f", after `{before}`" if before else "")
    return f"The query is not valid SPARQL at {place}: {cause[:200]}"


def _undeclared(tokens: list[Token], known: Mapping[str, str]) -> str | None:
    usable = {*known, *declared(tokens)}
    used = (token.text.partition(":")[0] for token in tokens if token.kind == "name")
    return next((prefix for prefix in used if prefix not in usable), None)

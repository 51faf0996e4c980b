"""Takes a SPARQL query out of the prose around it."""

from __future__ import annotations

import re
from collections.abc import Mapping

from retriever.sparql.tokens import Token, declarations, tokenize

_QUERY = re.compile(
    r"""\b(?: (?:PREFIX\s+[\w.-]*:|BASE)\s*< | SELECT\s+(?:(?:DISTINCT|REDUCED)\s*)?[?$*(]
    | (?:ASK|CONSTRUCT|INSERT|DELETE)\s*(?:(?:WHERE|DATA)\s*)?\{ | (?:DESCRIBE|LOAD|WITH)\s+(?:SILENT\s+)?[<?]
    | (?:DROP|CLEAR|CREATE)\s+(?:SILENT\s+)?(?:ALL|DEFAULT|NAMED|GRAPH)\b )""",
    re.IGNORECASE | re.VERBOSE,
)
_GOES_ON = re.compile(
    r"\s*(?:(?:ORDER|GROUP)\s+BY|HAVING\s*\(|(?:LIMIT|OFFSET)\s+\d|VALUES\s*[?($]|;\s*\S)", re.I
)
_MODIFIERS = {"order", "group", "by", "having", "limit", "offset", "asc", "desc", "values"}


def query_in(text: str, prefixes: Mapping[str, str]) -> str | None:
    """It declares the graph's `prefixes` that it uses, and so runs anywhere."""
    if (found := _QUERY.search(text)) is None:
        return None
    query = text[found.start() :]
    query = query[: _end(query)].strip()
    own, tokens = declarations(tokenize(query))
    used = dict.fromkeys(token.text.partition(":")[0] for token in tokens if token.kind == "name")
    missing = [prefix for prefix in used if prefix in prefixes and prefix not in own]
    return "".join(f"PREFIX {prefix}: <{prefixes[prefix]}>\n" for prefix in missing) + query


def _end(query: str) -> int:
    """Where the pattern, or the modifiers after it, give way to something else."""
    tokens, depth = tokenize(query), 0
    closed = False
    for token, after in zip(tokens, [*tokens[1:], Token("", "")], strict=False):
        is_call = token.kind in ("word", "name") and after.start == token.start + len(token.text)
        continues = token.keyword in _MODIFIERS or (is_call and after.text == "(") or token.text in "({"
        if closed and not depth and not continues and token.kind not in ("variable", "number"):
            return len(query) if token.text == ";" and after.text else token.start
        depth += (token.text in ("{", "(")) - (token.text in ("}", ")"))
        if token.text == "}" and not depth:
            if not _GOES_ON.match(query, token.start + 1):
                return token.start + 1
            closed = True
    return len(query)

"""Takes the query out of a model's text, which may wrap it in prose, a code fence or JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping

from agent.answering.offers import Language, Query
from agent.routes.model.guide import UNKNOWN
from agent.routes.model.sparql_text import query_in
from indices.errors import InputError
from retriever.plan.nodes import Plan
from retriever.plan.parser import parse
from retriever.plan.printer import to_text
from retriever.plan.syntax import PlanError

MAX_LENGTH = 20_000

_FIELDS = ("query", "plan", "sql", "sparql", "form")
_FENCE = re.compile(r"```(?!SELECT|ASK|PREFIX)[\w-]*(.*?)```", re.DOTALL)
_OPENING = re.compile(r"\(\s*[a-zA-Z+*/<>=!-]")
_PIECE = re.compile(r'"(?:[^"\\]|\\.)*+"|\[[^\]\n]*\]|[()]', re.DOTALL)
_SQL = re.compile(r"^[\s(]*(?:--.*\s*)*(?:SELECT|WITH|FROM)\b", re.IGNORECASE)
_SPARQL_MARK = re.compile(
    r"\b(?:PREFIX|BASE)\b.*<|[?$]\w+.*\{|\b(?:ASK|WHERE|DATA)\s*\{", re.IGNORECASE | re.DOTALL
)
_FORM = re.compile(r"\(\s*(?:JOIN|AND|COUNT|ARGMAX|ARGMIN|TC|lt|le|gt|ge)\s")


class JunkError(InputError):
    """The text holds no query. The message is for the model."""


def read_query(
    reply: str, languages: Collection[Language], max_depth: int, prefixes: Callable[[], Mapping[str, str]]
) -> Query | None:
    """None if the model says that the data cannot answer. Raises InputError unless there is one query."""
    text = _unwrapped(reply)
    if set(_brackets(text)) == {UNKNOWN} or text.lower().strip(" \n.`()") == UNKNOWN.strip("()"):
        return None
    if "sexpr" in languages:
        if not (forms := [form for form in _brackets(text) if _FORM.match(form)]):
            raise JunkError("The reply holds no S-expression.")
        return Query("sexpr", forms[-1])
    is_plan = text.startswith("(select (") or (text.startswith("(") and not _SQL.match(text))
    if "plan" not in languages or (not is_plan and _SPARQL_MARK.search(text)):
        if (query := query_in(text, prefixes())) is not None:
            return Query("sparql", query)
        if "plan" not in languages:
            raise JunkError("The reply holds no SPARQL query.")
    if not is_plan and _SQL.match(text):
        return Query("sql", text.removesuffix(";"))
    return Query("plan", to_text(_plan_in(text, max_depth)))


def _plan_in(text: str, max_depth: int) -> Plan:
    # A bracket with no name in it is a remark in prose, or a template from the guide.
    forms = [form for form in dict.fromkeys(_brackets(text)) if '"' in form or "_" in form]
    plans: list[Plan] = []
    for form in sorted(forms, key=len, reverse=True):
        try:
            plans.append(parse(form, max_depth))
        except PlanError:
            if not plans:
                raise
    if len(set(plans)) != 1:
        raise JunkError("The reply holds several plans." if plans else "The reply holds no plan.")
    return plans[0]


def _unwrapped(reply: str) -> str:
    if len(reply) > MAX_LENGTH:
        raise JunkError("The reply is too long.")
    return _out_of_json("\n".join(_FENCE.findall(reply)) or reply).strip()


def _out_of_json(text: str) -> str:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return text
    if isinstance(value, dict):
        value = value["arguments"] if isinstance(value.get("arguments"), dict) else value
        value = next((item for key, item in value.items() if key.lower() in _FIELDS), None)
    return value if isinstance(value, str) else text


def _brackets(text: str) -> Iterator[str]:
    """Each outermost bracket. One that is never closed runs to the end of the text."""
    end = 0
    while opening := _OPENING.search(text, end):
        depth, end = 0, len(text)
        for piece in _PIECE.finditer(text, opening.start()):
            depth += {"(": 1, ")": -1}.get(piece[0], 0)
            if depth == 0:
                end = piece.end()
                break
        yield text[opening.start() : end]

"""Takes the plan out of a model's reply, which may wrap it in prose, a code fence or JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from agent.llm.language import UNKNOWN
from indices.errors import InputError
from retriever.plan.nodes import Plan
from retriever.plan.operators import is_relational
from retriever.plan.parser import parse
from retriever.plan.syntax import PlanError

MAX_LENGTH = 20_000

_FIELDS = ("plan", "query", "sparql", "form")
_FENCE = re.compile(r"```(?!SELECT|ASK|PREFIX)[\w-]*(.*?)```", re.DOTALL)
_OPENING = re.compile(r"\(\s*[a-zA-Z]")
_PIECE = re.compile(r'"(?:[^"\\]|\\.)*+"|[()]', re.DOTALL)


class BadReplyError(InputError):
    """A model's mistake. The message is written for the model, and is fed back to it."""


def read_plan(reply: str, max_depth: int) -> Plan | None:
    """None if the model says that the graph cannot answer. Raises InputError unless there is one plan."""
    text = unwrapped(reply)
    if gives_up(text):
        return None
    forms = list(dict.fromkeys(brackets(text)))
    # A bracket with no name in it is a remark in prose, or a template from the guide.
    plans: list[Plan] = []
    errors: list[PlanError] = []
    for form in sorted((form for form in forms if '"' in form or "_" in form), key=len, reverse=True):
        try:
            plans.append(parse(form, max_depth))
        except PlanError as error:
            if not plans:
                errors.append(error)
    if errors:
        raise errors[0]
    if len(set(plans)) != 1:
        raise BadReplyError("The reply holds several plans." if plans else "The reply holds no plan.")
    if is_relational(plans[0]):
        raise BadReplyError("Use only the operators of the guide.")
    return plans[0]


def unwrapped(reply: str) -> str:
    """Without the thoughts before it, and out of its code fences or JSON."""
    text = reply.rpartition("</think>")[2].strip()
    if len(text) > MAX_LENGTH:
        raise BadReplyError("The reply is too long.")
    return _out_of_json("\n".join(_FENCE.findall(text)) or text)


def gives_up(text: str) -> bool:
    return set(brackets(text)) == {UNKNOWN} or text.lower().strip(" \n.`()") == UNKNOWN.strip("()")


def _out_of_json(text: str) -> str:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return text
    if isinstance(value, dict):
        value = next((item for key, item in value.items() if key.lower() in _FIELDS), None)
    return value if isinstance(value, str) else text


def brackets(text: str) -> Iterator[str]:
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

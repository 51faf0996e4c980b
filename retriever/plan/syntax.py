"""Reads a plan's text into brackets and atoms that know their position."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from typing import Literal

from indices.errors import InputError

_TOKEN = re.compile(r'\[[^\[\]]*+\]|[()]|"(?:[^"\\]++|\\.)*+"|"|[^\s()"]+', re.DOTALL)
_NUMBER = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_SHOWN = 40


class PlanError(InputError):
    """A malformed plan. The message shows the place, and `position` is its offset in the text."""

    def __init__(self, problem: str, text: str, position: int) -> None:
        line_start = text.rfind("\n", 0, position) + 1
        line = text.count("\n", 0, position) + 1
        begin = max(line_start, position - _SHOWN)
        excerpt = text[begin : position + _SHOWN].split("\n")[0]
        excerpt = "".join(letter if letter.isprintable() else " " for letter in excerpt)
        super().__init__(
            f"Bad plan at line {line}, column {position - line_start + 1}: {problem}\n"
            f"  {excerpt}\n  {' ' * (position - begin)}^"
        )
        self.position = position


@dataclass(slots=True)
class Form:
    """An atom with its `value`, or a bracket with its `items` and the position at which it closes."""

    kind: Literal["bracket", "string", "number", "word"]
    position: int
    value: str = ""
    items: list[Form] = field(default_factory=list)
    close: int = 0

    def __str__(self) -> str:
        if self.kind == "bracket":
            head = self.items[0] if self.items else None
            return "()" if head is None else f"({head} ...)"
        shown = quote(self.value[:_SHOWN] + "..." * (len(self.value) > _SHOWN))
        return shown if self.kind == "string" else shown[1:-1]


def quote(text: str) -> str:
    """A JSON string in which only what cannot be printed is escaped."""
    quoted = json.dumps(text, ensure_ascii=False)
    if quoted.isprintable():
        return quoted
    return "".join(letter if letter.isprintable() else json.dumps(letter)[1:-1] for letter in quoted)


def read(text: str, max_depth: int, tokens: re.Pattern[str] = _TOKEN) -> Form:
    """The one form that the text holds. Reading stops at the first bracket that is too deep."""
    top = Form("bracket", 0)
    stack = [top]
    for found in tokens.finditer(text):
        token, position = found.group(), found.start()
        if len(stack) == 1 and (top.items or token == ")"):
            expected = "the end of the plan" if top.items else "a plan"
            raise PlanError(f"expected {expected}, found {Form('word', 0, token)}", text, position)
        if token == ")":
            stack.pop().close = position
            continue
        form = Form("bracket", position) if token == "(" else _atom(token, text, position)
        stack[-1].items.append(form)
        if token == "(":
            if len(stack) > max_depth:
                raise PlanError(f"the plan is nested deeper than the limit of {max_depth}", text, position)
            stack.append(form)
    if len(stack) > 1:
        raise PlanError(f"expected ) to close {stack[-1]}", text, len(text.rstrip()))
    if not top.items:
        raise PlanError("expected a plan, found nothing", text, 0)
    return top.items[0]


def _atom(token: str, text: str, position: int) -> Form:
    if not token.startswith('"'):
        return Form("number" if _NUMBER.fullmatch(token) else "word", position, token)
    if token == '"':
        raise PlanError('expected " to close this string', text, position)
    try:
        value: str = json.loads(token, strict=False)
        value.encode()
    except json.JSONDecodeError as error:
        raise PlanError(r"expected a JSON escape, such as \" or \\", text, position + error.pos) from None
    except UnicodeEncodeError:
        raise PlanError("this string is not valid Unicode", text, position) from None
    return Form("string", position, value)

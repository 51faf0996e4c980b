"""Reads and prints S-expressions. An id is written bare, a name in square brackets and a value in quotes."""

from __future__ import annotations

import re
from typing import Any

from retriever.plan import syntax
from retriever.plan.syntax import PlanError, quote
from retriever.sexpr import forms as f

_TOKEN = re.compile(r'\[[^\[\]]*+\]|[()]|"(?:[^"\\]++|\\.)*+"|"|[^\s()"]+', re.DOTALL)
_BARE = re.compile(r'[^\s()"\[\]]+')
_NUMBER = re.compile(r"[-+]?[\d.]+(?:[eE][-+]?\d+)?")
_COMPARISONS = ("lt", "le", "gt", "ge")
_ARGUMENTS = {"join": 2, "and": 2, "count": 1, "argmax": 2, "argmin": 2, "tc": 3} | dict.fromkeys(
    _COMPARISONS, 2
)
_OPERATORS = "JOIN, AND, COUNT, ARGMAX, ARGMIN, TC, lt, le, gt or ge"


def read_form(text: str, max_depth: int = 32) -> f.Form:
    """Raises PlanError, which shows the place."""
    return _Reader(text).form(syntax.read(text, max_depth, _TOKEN), top=True)


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text

    def form(self, node: syntax.Form, top: bool = False) -> f.Form:
        if node.kind != "bracket":
            is_value = node.kind != "word" or "^^" in node.value
            return f.Value(self._value(node)) if is_value else f.Entity(self._name(node))
        operator: Any = node.items[0].value.lower() if node.items and node.items[0].kind == "word" else ""
        if operator not in _ARGUMENTS or (operator == "count" and not top):
            raise self._error("a set" if operator == "count" else _OPERATORS, node)
        if len(arguments := node.items[1:]) != _ARGUMENTS[operator]:
            raise self._error(f"{_ARGUMENTS[operator]} arguments", node)
        match operator, arguments:
            case "join", [relation, of]:
                forward = _is(relation, "r", 1)
                return f.Join(self._name(relation.items[1] if forward else relation), forward, self.form(of))
            case "and", [left, right]:
                return f.And(self._set(left), self.form(right))
            case "count", [of]:
                return f.Count(self._set(of))
            case "argmax" | "argmin", [of, path]:
                return f.Best(operator == "argmax", self._set(of), self._path(path))
            case "tc", [of, relation, time]:
                return f.Constraint(self._set(of), self._name(relation), self._value(time))
        return f.Compare(operator, self._name(arguments[0]), self._value(arguments[1]))

    def _set(self, node: syntax.Form) -> f.Form:
        """A lone name where many things are expected is a class."""
        return f.Class(self._name(node)) if node.kind == "word" else self.form(node)

    def _path(self, node: syntax.Form) -> tuple[str, ...]:
        if _is(node, "join", 2):
            return self._path(node.items[1]) + self._path(node.items[2])
        return (self._name(node.items[1] if _is(node, "r", 1) else node),)

    def _name(self, node: syntax.Form) -> str:
        bracketed = node.kind == "word" and node.value[0] + node.value[-1] == "[]"
        if not (name := node.value[1:-1].strip() if bracketed else node.value):
            raise self._error("a name", node)
        return name

    def _value(self, node: syntax.Form) -> str:
        if node.kind == "bracket":
            raise self._error("a value", node)
        return node.value if node.kind == "string" else self._name(node).partition("^^")[0]

    def _error(self, expected: str, node: syntax.Form) -> PlanError:
        return PlanError(f"expected {expected}, found {node}", self._text, node.position)


def _is(node: syntax.Form, operator: str, arguments: int) -> bool:
    return len(node.items) == arguments + 1 and node.items[0].value.lower() == operator


def form_text(form: f.Form, *, names: bool = False) -> str:
    """With `names`, everything that the graph names stands in square brackets."""

    def name(ref: str) -> str:
        if ref == f.FACT_TIME or (not names and _BARE.fullmatch(ref) and not _NUMBER.fullmatch(ref)):
            return ref
        return quote(ref) if "[" in ref or "]" in ref else f"[{ref}]"

    def text(form: f.Form) -> str:
        match form:
            case f.Entity(ref) | f.Class(ref):
                return name(ref)
            case f.Value(value):
                return quote(value)
            case f.Join(relation, forward, of):
                return f"(JOIN {f'(R {name(relation)})' if forward else name(relation)} {text(of)})"
            case f.And(left, right):
                return f"(AND {text(left)} {text(right)})"
            case f.Count(of):
                return f"(COUNT {text(of)})"
            case f.Best(highest, of, (*steps, last)):
                path = name(last)
                for step in reversed(steps):
                    path = f"(JOIN {name(step)} {path})"
                return f"({'ARGMAX' if highest else 'ARGMIN'} {text(of)} {path})"
            case f.Compare(operator, relation, value):
                return f"({operator} {name(relation)} {value})"
        assert isinstance(form, f.Constraint)
        return f"(TC {text(form.of)} {name(form.relation)} {form.time})"

    return text(form)

"""The triple patterns of a query, as positions among its tokens."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from retriever.sparql.tokens import Token

_TERMS = ("iri", "name", "variable", "blank", "string", "number")
_CLAUSES = ("select", "order", "group", "having", "limit", "offset", "values", "graph", "service")
_IN_PATH = ("/", "|", "^", "(", "!")


class Pattern(NamedTuple):
    """`path` holds every token of the predicate. An end that is written as `[ ... ]` is None."""

    subject: int | None
    path: tuple[int, ...]
    object: int | None
    negated: bool


@dataclass
class _Group:
    negated: bool = False
    data: bool = False
    """The rows of VALUES."""
    slot: str = "subject"
    clause: str = ""
    brackets: int = 0
    subject: int | None = None
    path: list[int] = field(default_factory=list)


def triple_patterns(tokens: Sequence[Token]) -> list[Pattern]:
    """A malformed query gives those that can be made out."""
    found: list[Pattern] = []
    groups: list[_Group] = []
    for at, token in enumerate(tokens):
        word = token.keyword
        if word == "{":
            before = [earlier.keyword for earlier in tokens[max(at - 2, 0) : at]]
            outer = groups[-1] if groups else _Group()
            negated = outer.negated or before[-1:] == ["minus"] or before == ["not", "exists"]
            groups.append(_Group(negated, outer.clause == "values"))
            if not outer.brackets:
                outer.slot, outer.clause = "subject", ""
        elif not groups:
            continue
        elif word in ("}", "]"):
            groups.pop()
        elif not groups[-1].data and not _skips(groups[-1], word):
            group = groups[-1]
            if pattern := _step(group, tokens, at):
                found.append(pattern)
            if word == "[":
                groups.append(_Group(group.negated, slot="path"))
    return found


def _skips(group: _Group, word: str) -> bool:
    """Whether the token belongs to an expression or a clause, and not to a pattern."""
    if word in ("filter", "bind", *_CLAUSES) and not group.brackets:
        group.clause, group.slot = word, "subject"
    if not group.clause:
        return False
    group.brackets += (word == "(") - (word == ")")
    if word == ")" and not group.brackets and group.clause in ("filter", "bind"):
        group.clause = ""
    return True


def _step(group: _Group, tokens: Sequence[Token], at: int) -> Pattern | None:
    token = tokens[at]
    is_term = token.kind in _TERMS or token.keyword in ("a", "true", "false", "[")
    if token.text in (".", ";", ","):
        group.slot = {".": "subject", ";": "path", ",": "object"}[token.text]
        group.path = group.path if token.text == "," else []
    elif token.kind == "word" and not is_term:
        group.slot, group.path = "subject", []
    elif group.slot == "subject" and is_term:
        group.subject, group.slot, group.path = None if token.text == "[" else at, "path", []
    elif group.slot == "path" and (not group.path or not is_term or tokens[at - 1].text in _IN_PATH):
        group.path.append(at)
    elif group.slot in ("path", "object") and is_term:
        group.slot = "done"
        return Pattern(group.subject, tuple(group.path), None if token.text == "[" else at, group.negated)
    return None

"""The words of a SPARQL query. This is for reading a query; whether it may run is the worker's to say."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

_LOCAL = r"(?:[\w:%-]|\\.|\.(?=[\w:%-]))*+"
_TOKEN = re.compile(
    "|".join(
        f"(?P<{kind}>{pattern})"
        for kind, pattern in {
            "comment": r"#[^\r\n]*",
            "iri": r"<[^<>\"{}|^`\\\x00-\x20]*+>",
            "string": "|".join(
                [rf"{q * 3}(?:[^{q}\\]|\\.|{q}(?!{q}{q}))*+{q * 3}" for q in "\"'"]
                + [rf"{q}(?:[^{q}\\\r\n]|\\.)*+{q}" for q in "\"'"]
            ),
            "variable": r"[?$]\w+",
            "blank": r"_:\w+",
            "name": rf"(?:[^\W\d_][\w.-]{{0,63}})?:{_LOCAL}",
            "number": r"(?:\d*+\.\d++|\d++)(?:[eE][-+]?\d++)?",
            "language": r"@[A-Za-z]+(?:-\w+)*",
            "word": r"\w+",
            "mark": r"\^\^|&&|\|\||[<>!]=|\S",
        }.items()
    ),
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u([0-9A-Fa-f]{4})|U(000[0-9A-Fa-f]{5}|0010[0-9A-Fa-f]{4})|(.))", re.DOTALL)
_ESCAPED = {"t": "\t", "n": "\n", "r": "\r", "b": "\b", "f": "\f"}
_UNSAFE = re.compile('[\\\\"\x00-\x1f\x7f\x85\u2028\u2029]')
_SAFE = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}


class Token(NamedTuple):
    kind: str
    text: str
    start: int = 0

    @property
    def keyword(self) -> str:
        return self.text.lower() if self.kind == "word" else self.text


def tokenize(query: str) -> list[Token]:
    found = (Token(str(match.lastgroup), match[0], match.start()) for match in _TOKEN.finditer(query))
    return [token for token in found if token.kind != "comment"]


def declarations(tokens: Sequence[Token]) -> tuple[dict[str, str], list[Token]]:
    """The prefixes that a query declares, and the tokens after them."""
    prefixes, at = {}, 0
    while [token.kind for token in tokens[at : at + 3]] == ["word", "name", "iri"]:
        if tokens[at].keyword != "prefix":
            break
        prefixes[tokens[at + 1].text[:-1]] = tokens[at + 2].text[1:-1]
        at += 3
    return prefixes, list(tokens[at:])


def declared(tokens: Sequence[Token]) -> set[str]:
    return {name.text[:-1] for word, name in pairwise(tokens) if word.keyword == "prefix"}


def expanded(token: Token, prefixes: Mapping[str, str]) -> Token:
    """A prefixed name as a full IRI, if its prefix is known."""
    prefix, _, local = token.text.partition(":")
    if token.kind != "name" or prefix not in prefixes:
        return token
    return Token("iri", f"<{prefixes[prefix]}{_unescaped(local)}>", token.start)


def body(query: str, known: Mapping[str, str]) -> list[Token]:
    """The query without its prefixes, and with every IRI in full."""
    own, tokens = declarations(tokenize(query))
    prefixes = {**known, **own}
    return [expanded(token, prefixes) for token in tokens]


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda m: _ESCAPED.get(m[3], m[3]) if m[3] else chr(int(m[1] or m[2], 16)), text)


def without_escapes(query: str) -> str:
    """The query as an engine reads it that replaces `\\uXXXX` before it parses."""
    return _ESCAPE.sub(lambda m: m[0] if m[3] else chr(int(m[1] or m[2], 16)), query)


def string_value(token: Token) -> str:
    quotes = 3 if len(token.text) >= 6 and token.text[:3] == token.text[0] * 3 else 1
    return _unescaped(token.text[quotes:-quotes])


def string(text: str) -> str:
    """A literal that holds any text as text.

    Some engines replace `\\uXXXX` before they parse, so a `u` after a backslash is itself escaped.
    """
    escaped = _UNSAFE.sub(lambda found: _SAFE.get(found[0], f"\\u{ord(found[0]):04X}"), text)
    return '"' + re.sub(r"\\\\([uU])?", lambda m: f"\\\\\\u{ord(m[1]):04X}" if m[1] else m[0], escaped) + '"'


def joined(tokens: Sequence[Token]) -> str:
    """Tokens as a query on one line."""
    text = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        glued = before is None or token.kind == "language" or "^^" in (before.text, token.text)
        signed = before is not None and before.text in "+-" and token.kind == "number"
        text.append(token.text if glued or signed else f" {token.text}")
    return "".join(text)

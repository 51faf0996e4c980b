"""UniQ-Gen's reversible normalisation (3.2): a query as text that T5 can write, and back.

Beyond the paper's tokens and variables, each id gives way to its name, and each common run of syntax becomes
one of T5's sentinels. A usual query is then `<extra_id_0> Mill <extra_id_3> led by <extra_id_1>`.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import quote, unquote

from pydantic import BaseModel

from indices.errors import InputError
from indices.rdf import iris
from retriever.sexpr.forms import Role
from retriever.sparql import tokens as t
from retriever.sparql.patterns import triple_patterns

_SENTINELS = 100
_LEAST_USES = 5
# T5's vocabulary lacks these characters.
_MARKS = {
    "{": "cbo",
    "}": "cbc",
    "<": "lt",
    "<=": "le",
    "^^": "typed",
    "^": "inverse",
    "[": "sbo",
    "]": "sbc",
}
_WORDS = {word: mark for mark, word in _MARKS.items()}
_PLAIN = re.compile(r"[\w,.'():/+!?&-]+(?: [\w,.'():/+!?&-]+)*", re.ASCII)
_SLOT = re.compile(r"(?:([\w.-]*):)?(entity|relation|class|text|number)\[([^\[\]]*)\]|\S+")
_VARIABLE = re.compile(r"(var|result)\d+")
_TYPING = ("a", f"<{iris.RDF}type>")

Name = Callable[[Role, str], str]
"""From a role and an IRI to a name."""
Spell = Callable[[Role, str, str], str]
"""From a role, a namespace and a name to a term of SPARQL."""


class Slot(NamedTuple):
    """What varies between queries of one shape."""

    opening: str
    content: str


def canonical(query: str) -> list[t.Token]:
    """Equal for queries that differ only in prefixes, case, spacing, optional words and variables' names."""
    tokens = [token._replace(text=token.keyword) for token in t.body(query, iris.PREFIXES)]
    header = next((at for at, token in enumerate(tokens) if token.text == "{"), 0)
    results = {
        token.text[1:]
        for at, token in enumerate(tokens[:header])
        if token.kind == "variable" and (tokens[at - 1].text == "as" or not _inside(tokens[:at]))
    }
    names: dict[str, str] = {}
    kept = []
    for token, after in pairwise([*tokens, t.Token("mark", "")]):
        if token.kind == "variable":
            kind = "result" if token.text[1:] in results else "var"
            number = sum(name.startswith(kind) for name in names.values())
            kept.append(t.Token("variable", f"?{names.setdefault(token.text[1:], f'{kind}{number}')}"))
        elif token.kind == "string":
            kept.append(t.Token("string", t.string(t.string_value(token))))
        elif token.text != "where" and not (token.text == "." and after.text in ("}", "filter")):
            kept.append(t.Token(token.kind, token.text))
    return kept


def _inside(tokens: Sequence[t.Token]) -> bool:
    return sum((token.text == "(") - (token.text == ")") for token in tokens) > 0


def roles(tokens: Sequence[t.Token], is_typing: Callable[[str], bool]) -> dict[int, Role]:
    """The role of each IRI that belongs to the graph and not to a standard, by its position."""
    found: dict[int, Role] = {at: "entity" for at, token in enumerate(tokens) if token.kind == "iri"}
    for pattern in triple_patterns(tokens):
        path = [at for at in pattern.path if at in found or tokens[at].text == "a"]
        found |= {at: "relation" for at in path if at in found}
        first = tokens[path[0]].text if path else ""
        if pattern.object in found and first and (first in _TYPING or is_typing(first[1:-1])):
            found[pattern.object] = "class"
    standard = set(iris.STANDARD.values())
    return {at: role for at, role in found.items() if iris.split(tokens[at].text[1:-1])[0] not in standard}


def pieces(
    tokens: Sequence[t.Token], placed: Mapping[int, Role], prefixes: Mapping[str, str], name: Name
) -> Iterator[str | Slot]:
    """`prefixes` must hold the namespace of every IRI."""
    short = {namespace: prefix for prefix, namespace in prefixes.items()}
    for at, (kind, text, _) in enumerate(tokens):
        if kind == "iri":
            namespace, local = iris.split(text[1:-1])
            if at in placed:
                spelled = " ".join(re.sub(r"[\[\]<>]", " ", name(placed[at], text[1:-1])).split())
                yield Slot(f"{short[namespace]}:{placed[at]}[", spelled)
            else:
                yield f"{short[namespace]}:{local}"
        elif kind == "string":
            value = t.string_value(tokens[at])
            yield Slot("text[", value if _PLAIN.fullmatch(value) else quote(value, "").replace("~", "%7E"))
        elif kind == "number":
            yield Slot("number[", text)
        else:
            yield text[1:] if kind == "variable" else _MARKS.get(text, text)


def _runs(query: Iterable[str | Slot]) -> Iterator[tuple[str, str]]:
    """Each run of syntax, with the content of the slot that follows it."""
    run: list[str] = []
    for piece in query:
        run.append(piece.opening if isinstance(piece, Slot) else piece)
        if isinstance(piece, Slot):
            yield " ".join(run), piece.content
            run = ["]"]
    yield " ".join(run), ""


class Notation(BaseModel, frozen=True):
    phrases: list[str]

    @classmethod
    def learn(cls, queries: Iterable[Iterable[str | Slot]]) -> Notation:
        counts = Counter(run for query in queries for run, _ in _runs(query))
        common = [run for run in counts if counts[run] >= _LEAST_USES and " " in run]
        return cls(phrases=sorted(common, key=lambda run: (-counts[run] * len(run), run))[:_SENTINELS])

    @property
    def marks(self) -> dict[str, str]:
        return {phrase: f"<extra_id_{number}>" for number, phrase in enumerate(self.phrases)}

    def write(self, query: Iterable[str | Slot]) -> str:
        marks = self.marks
        return " ".join(
            part for run, content in _runs(query) for part in (marks.get(run, run), content) if part
        )

    def read(self, text: str, prefixes: Mapping[str, str], spell: Spell) -> str:
        """The query that a model's text stands for. Raises InputError for one that stands for none."""
        phrases = dict(enumerate(self.phrases))
        text = re.sub(r"<extra_id_(\d+)>", lambda mark: f" {phrases.get(int(mark[1]), '[')} ", text)
        words = []
        for found in _SLOT.finditer(text):
            word, prefix, kind, content = found[0], found[1], found[2], (found[3] or "").strip()
            if kind == "text":
                words.append(t.string(unquote(content)))
            elif kind == "number" and [token.kind for token in t.tokenize(content)] == ["number"]:
                words.append(content)
            elif kind in ("entity", "relation", "class") and prefix in prefixes and content:
                words.append(spell(kind, prefixes[prefix], content))  # type: ignore[arg-type]
            elif "[" in word or "]" in word:
                raise InputError("The model's query has a name that is not closed.")
            else:
                words.append(f"?{word}" if _VARIABLE.fullmatch(word) else _WORDS.get(word, word))
        tokens = t.body(" ".join(words), prefixes)
        return t.joined([k._replace(text=k.text.upper()) if _is_keyword(k) else k for k in tokens])


def _is_keyword(token: t.Token) -> bool:
    return token.kind == "word" and token.text not in ("a", "true", "false")

"""A query taken apart, so that any stretch of its rows can be asked for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from retriever.sparql.tokens import Token, declared, tokenize

_FORMS = ("select", "ask", "construct", "describe")


@dataclass(frozen=True, slots=True)
class Query:
    """`main` runs from the keyword `form` to before LIMIT and OFFSET, and `values` is what follows them."""

    prologue: str
    form: str
    main: str
    values: str
    is_ordered: bool
    limit: int | None
    offset: int

    def rows(self, first: int, count: int, order: Sequence[str] = (), nested: bool = False) -> str:
        """Pages fit together only if `order` names all the variables.

        With `nested`, the sorting is a subquery: Virtuoso refuses to sort and skip many rows in one query.
        """
        keys = " ".join(f"?{name}" for name in order)
        main = f"{self.main}\n{'' if self.is_ordered else 'ORDER BY '}{keys}" if order else self.main
        skipped = self.offset + first
        stretch = f"LIMIT {count}" + (f" OFFSET {skipped}" if skipped else "")
        if nested:
            return f"{self.prologue}SELECT {keys or '*'} WHERE {{ {{ {main}\n{self.values}\n}} }}\n{stretch}"
        return f"{self.prologue}{main}\n{stretch}\n{self.values}"


def with_prefixes(query: str, known: Mapping[str, str]) -> str:
    """The query with a declaration for each known prefix that it uses without one."""
    tokens = tokenize(query)
    used = {token.text.partition(":")[0] for token in tokens if token.kind == "name"}
    lacking = sorted((used & known.keys()) - declared(tokens))
    return "".join(f"PREFIX {name}: <{known[name]}>\n" for name in lacking) + query


def split(query: str) -> Query:
    """The query must be valid."""
    outer = _outermost(tokenize(query))
    words = {token.keyword: at for at, token in reversed(list(enumerate(outer))) if token.kind == "word"}
    starts = {word: outer[at].start for word, at in words.items()}
    form = min((word for word in words if word in _FORMS), key=starts.__getitem__, default="")
    numbers = {word: int(outer[words[word] + 1].text) for word in ("limit", "offset") if word in words}
    first, values = starts.get(form, 0), starts.get("values", len(query))
    last = min([values, *(starts[word] for word in numbers)])
    return Query(
        query[:first],
        form,
        query[first:last],
        query[values:],
        "order" in words,
        numbers.get("limit"),
        numbers.get("offset", 0),
    )


def _outermost(tokens: Sequence[Token]) -> list[Token]:
    found, depth = [], 0
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        if not depth:
            found.append(token)
    return found

"""The things that facts are about. Ids count up through the segments and are never renumbered."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from indices.names import Names
from indices.storage.arrays import Arrays, Strings, joined, pack_strings, positions_by_value
from indices.text import fold
from indices.time.parsing import parse_time
from indices.time.value import Time


class TermKind(IntEnum):
    """The numbers are stored in indexes and never change."""

    ENTITY = 0
    EVENT = 1
    NUMBER = 2
    TIME = 3
    TEXT = 4


_KINDS = tuple(TermKind)


@dataclass(frozen=True, slots=True)
class TermRecord:
    """A term to be stored. The name of a number or a time is its value in canonical form."""

    kind: TermKind
    key: str
    name: str
    aliases: tuple[str, ...] = ()
    datatype: str = ""
    language: str = ""
    linked: bool = True
    """Whether a question may mean the term by its name."""
    embedded: bool = True
    """Whether it is also found by the meaning of its name."""


def pack_terms(terms: Sequence[TermRecord]) -> Arrays:
    numbers = [float(term.name) if term.kind == TermKind.NUMBER else math.nan for term in terms]
    arrays: Arrays = {
        "terms.kind": np.array([term.kind for term in terms], np.uint8),
        "terms.number": np.array(numbers, np.float64),
    }
    for field in ("key", "name", "datatype", "language"):
        arrays |= pack_strings(f"terms.{field}", (getattr(term, field) for term in terms))
    return arrays


class Terms:
    def __init__(self, segments: Sequence[Arrays], names: Names, unused: Sequence[int] = ()) -> None:
        """Those that are `unused` keep their ids, and are not found by key or name."""
        self._unused = set(unused)
        self.kinds = joined(segments, "terms.kind")
        self.numbers = joined(segments, "terms.number")
        self._keys = Strings(segments, "terms.key")
        self._names = Strings(segments, "terms.name")
        self._datatypes = Strings(segments, "terms.datatype")
        self._languages = Strings(segments, "terms.language")
        self._entries = names

    def __len__(self) -> int:
        return len(self.kinds)

    def kind(self, term: int) -> TermKind:
        return _KINDS[int(self.kinds[term])]

    def name(self, term: int) -> str:
        return self._names.all[term]

    def key(self, term: int) -> str:
        """The term as its source spells it, which in RDF is an IRI or a literal's lexical form."""
        return self._keys.all[term]

    def aliases(self, term: int) -> tuple[str, ...]:
        spellings = map(self._entries.spelling, self._entries.of_term(term).tolist())
        return tuple(spelling for spelling in spellings if spelling != self.name(term))

    def datatype(self, term: int) -> str | None:
        """The datatype IRI that the source stated, if any."""
        return self._datatypes[term] or None

    def language(self, term: int) -> str | None:
        return self._languages[term] or None

    def record(self, term: int) -> TermRecord:
        entries = self._entries.of_term(term)
        return TermRecord(
            self.kind(term),
            self.key(term),
            self.name(term),
            self.aliases(term),
            self._datatypes[term],
            self._languages[term],
            linked=len(entries) > 0,
            embedded=bool(self._entries.has_vector(entries).any()),
        )

    def number(self, term: int) -> float:
        return float(self.numbers[term])

    def time(self, term: int) -> Time:
        """The value of a term of kind TIME."""
        return parse_time(self.name(term))

    @cached_property
    def _by_key(self) -> dict[str, tuple[int, ...]]:
        return positions_by_value(self._keys.all, self._unused)

    @cached_property
    def _by_name(self) -> dict[str, tuple[int, ...]]:
        return positions_by_value(self._names.all, self._unused)

    def find(self, ref: str) -> tuple[int, ...]:
        """The entity with this key; or else what has this spelling; or else one that folds alike.

        A key in double quotes means just the values that have it.
        """
        keyed = self._by_key.get(ref, ())
        if any(self.kinds[term] <= TermKind.EVENT for term in keyed):
            return keyed
        if not keyed and ref[:1] == ref[-1:] == '"' and ref not in self._by_name:
            quoted = self._by_key.get(ref[1:-1], ())
            if values := tuple(term for term in quoted if self.kinds[term] > TermKind.EVENT):
                return values
        names = self._entries
        alike = names.exact(fold(ref))
        exact = {int(names.term[entry]) for entry in alike if names.spelling(entry) == ref}
        exact.update(self._by_name.get(ref, ()), keyed)
        return tuple(sorted(exact or {int(names.term[entry]) for entry in alike}))

    def thing(self, key: str) -> int | None:
        """The entity or event with this key."""
        return next((term for term in self._by_key.get(key, ()) if self.kind(term) <= TermKind.EVENT), None)

    def ref(self, term: int) -> str:
        """What a plan calls the term: its name if that finds it alone, or else its key."""
        name, key = self.name(term), self.key(term)
        if self.find(name) == (term,):
            return name
        namesakes = sum(self.kinds[other] <= TermKind.EVENT for other in self.find(key))
        return f'"{key}"' if namesakes > 1 and self.kinds[term] > TermKind.EVENT else key

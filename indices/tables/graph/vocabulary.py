"""The terms and relations of a graph view, numbered as they turn up."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import replace

import numpy as np

from indices.reading.labels import Labels
from indices.relations import RelationRecord
from indices.storage.arrays import Array
from indices.terms import TermKind, TermRecord
from indices.text import identifier_name, loose, name_key

MOST_EMBEDDED = 1500
"""Embedding is most of a small build's time. The other names are found by their spelling."""


class Vocabulary:
    """With `exact`, names that differ in case or accents stay apart, as they did in format 1."""

    def __init__(self, labels: Labels, exact: bool = False) -> None:
        self.labels = labels
        self.terms: list[TermRecord] = []
        self.relations: list[RelationRecord] = []
        self._exact = exact
        self._things: dict[str, int] = {}
        self._others: dict[Hashable, int] = {}
        self._relations: dict[str, int] = {}
        self._ranks: dict[int, int] = {}

    def _add(
        self, kind: TermKind, key: str, name: str, aliases: Iterable[str] = (), linked: bool = True
    ) -> int:
        self.terms.append(TermRecord(kind, key, name, tuple(aliases), linked=linked, embedded=False))
        return len(self.terms) - 1

    def thing(self, key: str, name: str) -> int:
        """The entity or event with this key. If it is known already, `name` is one more name for it."""
        if (term := self._things.get(key)) is not None:
            return self._also_called(term, name) if name else term
        name, *aliases = self.labels.get(key) or [name or key]
        kind = TermKind.EVENT if key.startswith("_:") else TermKind.ENTITY
        term = self._things[key] = self._add(kind, key, name, aliases)
        return term

    def find(self, key: str) -> int | None:
        return self._things.get(key)

    def named(self, spelling: str, shown: str) -> int:
        """The thing with this id, or else with this name. `shown` is the spelling as it is displayed."""
        if (term := self._things.get(spelling)) is not None:
            return term
        if self._exact or spelling in self.labels:
            return self.thing(spelling, shown)
        if (term := self._others.get(identity := name_key(spelling))) is None:
            term = self._others[identity] = self.thing(spelling, shown)
        self._things[spelling] = term
        return self._also_called(term, shown)

    def _also_called(self, term: int, name: str) -> int:
        record = self.terms[term]
        if record.kind == TermKind.ENTITY and name != record.name and name not in record.aliases:
            self.terms[term] = replace(record, aliases=(*record.aliases, name))
        return term

    def rename(self, term: int, name: str) -> None:
        self.terms[term] = replace(self.terms[term], name=name)

    def value(self, kind: TermKind, text: str, linked: bool = True) -> int:
        """`text` is a number's or a time's canonical form."""
        if (term := self._others.get((kind, text))) is None:
            term = self._others[kind, text] = self._add(kind, text, text, linked=linked)
        return term

    def relation(self, key: str, kind: TermKind, heading: str = "") -> int:
        """The `heading` of a foreign key is another name for its relation."""
        if (number := self._relations.get(loose(key))) is None:
            shown, *aliases = self.labels.get(key) or [identifier_name(key)]
            aliases += [heading] * (heading != key and heading.startswith(key))
            number = self._relations[loose(key)] = len(self.relations)
            self.relations.append(RelationRecord(key, shown, tuple(aliases), kind))
        return number

    def worth_embedding(self, cells: Array) -> None:
        """Notes the terms in one column of names. Each column's commonest ones go first."""
        terms, counts = np.unique(cells, return_counts=True)
        for rank, term in enumerate(terms[np.argsort(-counts, kind="stable")][:MOST_EMBEDDED].tolist()):
            self._ranks[term] = min(rank, self._ranks.get(term, rank))

    def finished_terms(self) -> list[TermRecord]:
        for term in sorted(self._ranks, key=self._ranks.__getitem__)[:MOST_EMBEDDED]:
            self.terms[term] = replace(self.terms[term], embedded=True)
        return self.terms

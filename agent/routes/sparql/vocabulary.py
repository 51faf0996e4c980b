"""What a graph calls its entities, relations and classes. Models write names, and these find the ids."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from rapidfuzz import fuzz

from indices.encoder import Encoder, Vectors
from indices.storage.arrays import positions_by_value
from indices.text import fold
from retriever.lexicon.words import FUNCTION_WORDS
from retriever.sexpr.forms import Role

_LONGEST_NAME = 12
_SHORTLIST = 20


class Resource(NamedTuple):
    id: str
    name: str


class Catalog(Protocol):
    def named(self, folded: str) -> Sequence[Resource]:
        """Those with exactly this name, the most used first."""

    def near(self, text: str, count: int) -> Sequence[tuple[Resource, float]]:
        """The nearest by embedding, with their cosines."""


class Listed:
    """A catalog in memory. It is embedded when it is first searched by meaning."""

    def __init__(self, resources: Iterable[Resource], encoder: Encoder) -> None:
        self.resources = list(dict.fromkeys(resources))
        self._encoder = encoder
        self._by_name = positions_by_value(fold(resource.name) for resource in self.resources)

    def named(self, folded: str) -> list[Resource]:
        return [self.resources[at] for at in self._by_name.get(folded, ())]

    @cached_property
    def _vectors(self) -> Vectors:
        return self._encoder.encode([resource.name for resource in self.resources])

    def near(self, text: str, count: int) -> list[tuple[Resource, float]]:
        if not self.resources:
            return []
        cosines = self._vectors @ self._encoder.vector(text)
        best = np.argpartition(-cosines, count)[:count] if count < len(cosines) else np.arange(len(cosines))
        return [(self.resources[at], float(cosines[at])) for at in sorted(best, key=lambda at: -cosines[at])]


@dataclass(frozen=True)
class Vocabulary:
    entities: Catalog
    relations: Catalog
    classes: Catalog

    def of(self, role: Role) -> Catalog:
        return {"entity": self.entities, "relation": self.relations, "class": self.classes}[role]

    def alike(self, role: Role, name: str, count: int) -> list[tuple[Resource, float]]:
        """The likeliest meanings of a name, best first. The name itself scores 1."""
        catalog = self.of(role)
        scores = dict.fromkeys(catalog.named(fold(name)), 1.0)
        if role == "relation" or not scores:
            for resource, cosine in catalog.near(name, max(count, _SHORTLIST)):
                spelling = fuzz.ratio(fold(name), fold(resource.name)) / 100
                scores.setdefault(resource, min(max(cosine, (cosine + spelling) / 2), 0.99))
        return sorted(scores.items(), key=lambda pair: -pair[1])[:count]

    def mentioned(self, question: str) -> list[Resource]:
        """The entities whose names the question spells out, longest first. A name within another is none."""
        words = fold(question).split()
        spans = [
            (first, last)
            for first in range(len(words))
            for last in range(first + 1, min(first + _LONGEST_NAME, len(words)) + 1)
            if not FUNCTION_WORDS.issuperset(words[first:last])
            and self.entities.named(" ".join(words[first:last]))
        ]
        whole = [
            span for span in spans if not any(a <= span[0] and span[1] <= b for a, b in set(spans) - {span})
        ]
        names = sorted((" ".join(words[slice(*span)]) for span in whole), key=len, reverse=True)
        return list(dict.fromkeys(resource for name in names for resource in self.entities.named(name)))

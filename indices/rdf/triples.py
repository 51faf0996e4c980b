"""RDF terms as plain values. An IRI is a string, and so is a blank node, which begins with `_:`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple


class Literal(NamedTuple):
    """The datatype of a string is empty, with or without a language."""

    value: str
    datatype: str = ""
    language: str = ""


class Triple(NamedTuple):
    subject: str
    predicate: str
    object: Node


Node = str | Literal | Triple


class Place(NamedTuple):
    """A position among the sources, and a line there, or 0 for none."""

    source: int
    line: int


@dataclass
class Triples:
    """A graph, with the place where each triple first stands. Fill it before it is searched."""

    sources: list[str]
    places: dict[Triple, Place] = field(default_factory=dict)
    prefixes: dict[str, str] = field(default_factory=dict)
    blanks: dict[str, tuple[int, int]] = field(default_factory=dict)

    def __iter__(self) -> Iterator[Triple]:
        return iter(self.places)

    @cached_property
    def about(self) -> dict[str, list[Triple]]:
        found: dict[str, list[Triple]] = {}
        for triple in self.places:
            found.setdefault(triple.subject, []).append(triple)
        return found

    @cached_property
    def using(self) -> dict[str, list[Triple]]:
        found: dict[str, list[Triple]] = {}
        for triple in self.places:
            found.setdefault(triple.predicate, []).append(triple)
        return found

    def values(self, subject: Node, predicate: str) -> list[Node]:
        about = self.about.get(subject, ()) if isinstance(subject, str) else ()
        return [triple.object for triple in about if triple.predicate == predicate]

    def value(self, subject: Node | None, predicate: str) -> Node | None:
        return next(iter(self.values(subject, predicate)), None) if subject else None

    def where(self, triple: Triple) -> str:
        source, line = self.places[triple]
        return f"{self.sources[source]}:{line}" if line else self.sources[source]


def is_blank(node: Node) -> bool:
    return isinstance(node, str) and node.startswith("_:")

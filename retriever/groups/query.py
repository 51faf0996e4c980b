"""What a search of the fact groups is asked for, and what it finds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from indices.storage.arrays import Array
from retriever.plan import nodes as n

Order = Literal["first", "last"]
Candidates = Mapping[int, float]
"""The terms that one name may mean, each with how far it falls short of the likeliest."""


class Limit(NamedTuple):
    test: n.TimeTest
    times: n.Times


class Pattern(NamedTuple):
    """A relation with those of its ends that the question names."""

    relation: int
    subject: int | None
    object: int | None


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    names: tuple[Candidates, ...] = ()
    """A group must hold one of these, or be part of an event that does. The more it holds, the better."""
    limits: tuple[Limit, ...] = ()
    order: Order | None = None
    members: Array | None = None
    """The class of the answers. A group must hold one of these too."""
    beside: tuple[Candidates, ...] = ()
    """Names that count for a group that holds them, but do not let it in."""
    relations: frozenset[int] = frozenset()
    """Those that the linker takes some of its words for. They count a little."""
    favoured: Pattern | None = None
    broad: bool = False
    """Whether a survey is wanted: many relations, and groups with many facts."""
    together: bool = False
    """Whether a group must hold two of the names."""


@dataclass(frozen=True, slots=True)
class Hit:
    group: int
    cosine: float
    rows: Array
    """Its facts that pass the limits, in time order."""
    pattern: Pattern
    names: int
    """How many of the query's names it holds."""


@dataclass(frozen=True, slots=True)
class Found:
    hits: list[Hit]
    """Best first."""
    relations: dict[int, float]
    """How well each relation of the named things fits the text at any time, best first."""
    facts: int
    """How many facts pass the filters and hold as many of the names as any does."""

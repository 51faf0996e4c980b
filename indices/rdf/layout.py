"""How an RDF source writes each relation, so that a query can speak the source's own vocabulary."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel

from indices.facts.shapes import Shape
from indices.facts.timing import Timing

BLANK = "_:"
"""The datatype that marks a term as a blank node of an RDF source."""

Link = Literal["plain", "subject", "object", "reified", "annotated", "wikibase", "exported"]
"""The node that holds a fact's times: none, one of the fact's ends, or a statement of some kind."""
STATEMENTS: tuple[Link, ...] = ("reified", "annotated", "wikibase", "exported")


class Layout(BaseModel, frozen=True):
    link: Link | None = "plain"
    """None if the relation is written in several ways."""
    time: tuple[str, ...] = ()
    start: tuple[str, ...] = ()
    end: tuple[str, ...] = ()
    open_end: Timing = Timing.ONGOING
    asserted: bool = True
    """Whether the relation's plain triples are just those of its facts."""
    bare: bool = False
    """Whether some fact is a plain triple with no statement."""
    shadowed: bool = False
    """Whether statements use the predicate too, in triples that are not facts."""
    deprecated: bool = False
    ranked: bool = False
    """Whether Wikibase prefers some statements to others of their subject."""
    unknown: bool = False
    """Whether some values are Wikibase's unknown ones."""
    normalised: bool = False
    """Whether Wikibase's normalised amounts stand for the stated ones."""
    units: tuple[str, ...] = ()
    """The names of those of Wikibase's amounts. An empty one is for amounts that have none."""
    julian: bool = False
    precise: bool = False
    """Whether Wikibase's value nodes give the precision of times."""
    untyped: bool = False
    """Whether numbers are written as strings."""
    iso: bool = True
    """Whether the text of every time is that time in ISO 8601, with no zone to convert."""
    tidy: bool = True
    """Whether every fact's times make one period."""


class Source(BaseModel, frozen=True):
    """What a segment records of the RDF that it was read from. Layouts go by the relation's key."""

    layouts: dict[str, Layout] = {}
    prefixes: dict[str, str] = {}
    files: list[str] = []
    blanks: dict[str, tuple[int, int]] = {}
    """By the digest of a file's text, the range of its blank nodes' numbers. An update reuses them."""
    endpoint: str | None = None
    """Where the facts are, if the index holds only names."""
    shapes: dict[str, Shape] = {}
    """Those that cannot be measured on the index's own facts."""
    rows_seen: int = 0
    """The most rows that the endpoint has sent at once. A shorter result was not cut."""

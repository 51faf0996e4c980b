"""The words that a plan's reading takes from outside the plan."""

from __future__ import annotations

from typing import Literal

from indices.terms import TermKind
from retriever.plan import nodes as n

Occurrence = Literal["earliest", "latest", "all"]


class Glossary:
    """Without a graph, names read as the plan spells them and no dates are known."""

    def term(self, term: n.Term) -> str:
        return term.ref

    def relation(self, ref: str) -> str:
        return ref

    def noun(self, table: str) -> str | None:
        """What one of its rows is, if that tells it from the other tables."""
        return None

    def is_time(self, column: str) -> bool:
        """Whether the columns of that name hold times."""
        return False

    def objects(self, relation: str) -> TermKind:
        return TermKind.ENTITY

    def is_flag(self, relation: str) -> bool:
        """Whether its objects are yes and no."""
        return False

    def is_momentary(self, relation: str) -> bool:
        """Whether every dated fact of the relation is a point event."""
        return False

    def dates(self, times: n.Times, which: Occurrence) -> str | None:
        return None

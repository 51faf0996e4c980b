"""A question as the reader understands it: one sub-question, or two of which the first gives a time."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from agent.routes.read.classifiers import Classes
from agent.understanding.decision import Choice
from agent.understanding.splitting import Link
from indices.time.value import Precision
from retriever.groups.query import Candidates, Query

Edge = Literal["when", "start", "end"]


@dataclass(frozen=True, slots=True)
class Anchor:
    """The sub-question whose answer is a time."""

    words: str
    query: Query
    link: Link
    unit: Precision | None = None
    """What its time is widened to: "in the same month as"."""
    elliptic: bool = False
    """Whether it only names another party to the facts of the main question: "after Ada (did)"."""
    edge: Edge = "when"


@dataclass(frozen=True, slots=True)
class Steps:
    question: str
    classes: Classes
    main: Query
    anchor: Anchor | None = None
    unit: Precision | None = None
    """The precision at which a time is wanted."""
    nouns: tuple[str, ...] = ()
    """The lexicon's words for the kind of thing that is wanted."""
    possible_relations: frozenset[int] = frozenset()
    """Those that the linker considered."""
    form: str = "none"
    """Its question word."""
    asks_length: bool = False
    asks_how_often: bool = False
    unplaced: tuple[str, ...] = ()
    """What is written like a name, and is none in this graph."""
    unchecked: tuple[str, ...] = ()
    """Words that change the answer in a way that no check covers."""
    choices: tuple[Choice, ...] = ()
    earlier: str | None = None
    """The question that it follows on from."""

    @property
    def names(self) -> tuple[Candidates, ...]:
        return (*self.main.names, *(self.anchor.query.names if self.anchor else ()))

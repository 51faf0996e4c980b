"""Local decomposition: finds the part of a question that gives a time by naming another fact."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from agent.understanding.cues import Cue
from agent.understanding.question import UNITS, Question
from indices.time.value import Precision
from retriever.groups.query import Order
from retriever.lexicon.words import QUESTION_WORDS
from retriever.linking.tokens import first_of, last_of, positions, span, union

Link = Literal["before", "after", "during"]

_LINKS: dict[str, Link] = {"before": "before", "after": "after", "during": "during", "together": "during"}
_NEIGHBOURS: dict[str, Link] = {
    "succeed": "after",
    "successor": "after",
    "precede": "before",
    "predecessor": "before",
}
_SURELY_NEIGHBOURS = ("succeed", "successor", "precede", "predecessor", "replace")
_NEXT: dict[Link, Order] = {"after": "first", "before": "last"}


class Split(NamedTuple):
    cue: int
    """The tokens that join the two parts."""
    anchor: int
    link: Link
    unit: Precision | None = None
    order: Order | None = None
    """The order that the joining words put on the main question: "just before"."""


class SubQuestions(NamedTuple):
    """A question as its two parts, in its own words."""

    joint: str
    anchor: str
    link: Link


def sub_questions(question: Question, names: Sequence[int]) -> SubQuestions | None:
    """Only where the joining words leave no doubt. `names` are the masks of the names in it."""

    def words(mask: int) -> str:
        return question.written(positions(mask))

    parted = split(question, names, is_complex=False)
    return SubQuestions(words(parted.cue), words(parted.anchor), parted.link) if parted else None


def split(question: Question, names: Sequence[int], is_complex: bool) -> Split | None:
    """Words such as "when" and "replace" have other uses, and split only what is classed as complex."""
    taken = union(names) | union(time.mask for time in question.times)
    cues = sorted((cue for cue in question.cues if not cue.mask & taken), key=lambda c: -c.mask.bit_count())
    found = [*_clauses(question, cues, names, is_complex), *_neighbours(question, cues, names, is_complex)]
    return found[0] if found else None


def _clauses(question: Question, cues: list[Cue], names: Sequence[int], is_complex: bool) -> Iterator[Split]:
    named = union(names)
    for cue in cues:
        unit = UNITS.get(cue.kind.removeprefix("same ")) if cue.kind.startswith("same ") else None
        link = "during" if unit else _LINKS.get(cue.kind)
        sure = "same" in cue.wording or link != "during"
        if link is None or not cue.opens_a_clause or not (sure or is_complex):
            continue
        joint = _with_its_links(question, cue.mask, named) if "same" in cue.wording else cue.mask
        anchor = _clause_after(question, joint, named)
        if not anchor & named and unit and len(names) > 1:
            anchor = names[-1]
        if anchor & named:
            direct = union(c.mask for c in cues if c.kind == "direct" and c.mask << 1 & cue.mask)
            yield Split(joint | direct, anchor, link, unit, _NEXT.get(link) if direct else None)


def _with_its_links(question: Question, cue: int, named: int) -> int:
    """All of "in the same month as"."""
    words, first, last = [token.word for token in question.tokens], first_of(cue), last_of(cue)
    while first and words[first - 1] in ("the", "in", "on", "at", "during"):
        first -= 1
    return span(first, last + (words[last + 1 : last + 2] in (["as"], ["of"], ["that"]))) & ~named


def _clause_after(question: Question, cue: int, named: int) -> int:
    first = last = last_of(cue) + 1
    for token in question.tokens[first:]:
        if not named >> last & 1 and (token.word in ",?;!" or token.word in QUESTION_WORDS):
            break
        last += 1
    return span(first, last - 1) if last > first else 0


def _neighbours(
    question: Question, cues: list[Cue], names: Sequence[int], is_complex: bool
) -> Iterator[Split]:
    for cue in cues:
        if (
            (link := _NEIGHBOURS.get(cue.kind))
            and names
            and (is_complex or cue.wording in _SURELY_NEIGHBOURS)
        ):
            before = [name for name in names if name < cue.mask]
            after = [name for name in names if name > cue.mask]
            owned = question.tokens[first_of(cue.mask) - 1].word in ("'s", "his", "her", "its", "their")
            name = before[-1] if before and (owned or not after) else after[0]
            # "Who did Ada succeed?" asks the other way.
            if name in before and cue.kind in ("succeed", "precede"):
                link = "before" if link == "after" else "after"
            yield Split(cue.mask, name, link, None, _NEXT[link])

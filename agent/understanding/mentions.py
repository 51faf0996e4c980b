"""Settles which stretches of a question are names and which stand for relations."""

from __future__ import annotations

from typing import NamedTuple

from agent.understanding.clause import Argument
from agent.understanding.linked import Linked
from retriever.graph import Session
from retriever.groups.query import Candidates
from retriever.linking.relations import Trigger
from retriever.linking.tokens import first_of, last_of, mask_of, span, union

_MOST_DOUBT = 4.0
_NAME_COST = 1.5
"""Keeps a long name from being read as several short ones."""
_WEAKEST_TRIGGER = -3.0


class Name(NamedTuple):
    mask: int
    candidates: Candidates


class Mentions(NamedTuple):
    names: list[Name]
    triggers: list[Trigger]


class _Piece(NamedTuple):
    mask: int
    gain: float
    meaning: Argument | Trigger


def settle(linked: Linked, session: Session, kind: int) -> Mentions:
    """The pieces that explain the question best without overlapping. The tokens of `kind` are no name."""
    left = linked.leftovers.weigh(0, ())[0]

    def piece(meaning: Argument | Trigger, score: float) -> _Piece:
        return _Piece(meaning.mask, score + linked.leftovers.weigh(meaning.mask, ())[0] - left, meaning)

    timed = sum(1 << time.head for time in linked.question.times if time.relation != "number")
    names = [piece(a, a.steps - _NAME_COST) for a in linked.arguments if a.mask & ~timed & ~kind]
    triggers = [
        piece(trigger, factor.score + linked.prior(trigger.relation).score)
        for trigger, factor in linked.triggers
        if trigger.mask & ~linked.question.grammar
    ]
    tokens = linked.question.tokens
    chosen = list(_best_cover([*names, *triggers], len(tokens)))
    capitals = mask_of(at for at, token in enumerate(tokens) if token.capital)
    for weak in sorted(triggers, key=lambda trigger: -trigger.gain):
        if weak.gain > _WEAKEST_TRIGGER and not weak.mask & (capitals | union(p.mask for p in chosen)):
            chosen.append(weak)
    return Mentions(
        [
            Name(p.mask, _candidates(p, p.mask & capitals or p.mask, names, session))
            for p in chosen
            if isinstance(p.meaning, Argument)
        ],
        [p.meaning for p in chosen if isinstance(p.meaning, Trigger)],
    )


def _best_cover(pieces: list[_Piece], length: int) -> tuple[_Piece, ...]:
    """A trigger may have a gap ("paid Ada a visit"), so only its opening run of tokens is held."""
    best: list[tuple[float, tuple[_Piece, ...]]] = [(0.0, ())] * (length + 1)
    for at in reversed(range(length)):
        best[at] = best[at + 1]
        for piece in pieces:
            if first_of(piece.mask) == at:
                is_trigger = isinstance(piece.meaning, Trigger)
                after = first_of(span(at, length) & ~piece.mask) if is_trigger else last_of(piece.mask) + 1
                gain, rest = best[after]
                if gain + piece.gain > best[at][0]:
                    best[at] = (gain + piece.gain, (piece, *rest))
    return best[0][1]


def _candidates(chosen: _Piece, core: int, names: list[_Piece], session: Session) -> Candidates:
    """The terms of the chosen piece, and of its rivals that also explain the tokens of `core`."""
    doubts: dict[int, float] = {}
    if _is_exact(chosen):
        names = [rival for rival in names if rival.mask == chosen.mask and _is_exact(rival)]
    for rival in sorted(names, key=lambda piece: -piece.gain):
        doubt = max(chosen.gain - rival.gain, 0.0)
        if rival.mask & core == core and doubt <= _MOST_DOUBT and isinstance(rival.meaning, Argument):
            single = rival.meaning.kind == "name"
            for term in rival.meaning.ids if single else session.term_ids(rival.meaning.terms).tolist():
                doubts.setdefault(term, doubt)
    return doubts


def _is_exact(piece: _Piece) -> bool:
    return isinstance(piece.meaning, Argument) and "shape exact" in piece.meaning.factors[0].signals

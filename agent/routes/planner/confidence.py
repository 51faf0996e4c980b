"""How far to trust the best reading: the chance that its answer is the right one."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from agent.routes.planner.search import Reading
from agent.routes.planner.workspace import Workspace
from agent.understanding.weights import Factor, Weights
from retriever.lexicon.concepts import phrases_by_root
from retriever.lexicon.words import POSSESSIVES
from retriever.linking.signals import ladder

_SUITED = ("suits phrase", "suits own", "suits like concept>0.5", "suits kind>0.3", "suits like concept>0.3")
_RIVALS = 6
_NEGLIGIBLE = 6.0
_ODDS = (0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.96, 0.99)
_COSTS = (0.5, 1, 1.5, 2, 3, 4, 5, 6, 8)
_SCORES = (-4, -2, -1, 0, 1, 2, 3, 4, 6, 8)
_JUDGED = re.compile(
    r"left(?! word)|suits|capital|shape|stray|lacks|unspoken|result|sense|like |target False|gist|part unsaid"
    r"|own |another|against|anchor found|head unasked|answer |crosses|beside|rivals|missing|implied now\|"
    r"|kind taken|(?:loose|lexicon|taught|bare|family)$"
)
"""The ranking's signals that also bear on whether the best reading is right."""


def agreement(space: Workspace, readings: Sequence[Reading]) -> float:
    """The share of the readings' probability that goes to the best one's answers."""
    best = readings[0]
    answers = set(space.session.answers(best.plan))
    odds = [math.exp(reading.score - best.score) for reading in readings]
    agreeing = 1 + sum(
        share
        for reading, share in zip(readings[1:_RIVALS], odds[1:], strict=False)
        if reading.score > best.score - _NEGLIGIBLE and set(space.session.answers(reading.plan)) == answers
    )
    return agreeing / sum(odds)


def _word_signals(space: Workspace, at: int, left: Factor) -> list[str]:
    """A word such as "manager" that is left, and suits no relation, asks about one that is missing."""
    tokens, mask = space.question.tokens, 1 << at
    if not tokens[at].content or tokens[at].capital or any(cue.mask & mask for cue in space.question.cues):
        return []
    held = space.syntax.word_before(mask) in ("'s", *POSSESSIVES) or space.syntax.word_after(mask) == "of"
    use = "held" if held else space.linked.uses[at]
    suited = next((level for level in _SUITED if any(s.startswith(level) for s in left.signals)), "nothing")
    return [f"unused {use}|{suited}", f"unused {tokens[at].root in phrases_by_root()}|{suited}"]


def trust_signals(space: Workspace, readings: Sequence[Reading]) -> list[str]:
    best, question = readings[0], space.question
    left = space.linked.leftovers.factors(best.mask, best.clause.relations)
    costs = [-factor.score for at, factor in left.items() if question.tokens[at].content]
    used = [signal for factor in (*best.factors, *left.values()) for signal in factor.signals]
    signals = ["bias", f"form {question.form}|{best.head.kind}", f"empty {best.size == 0}|{space.asks}"]
    signals += ladder("agreement", agreement(space, readings), _ODDS)
    signals += ladder("worst word", max(costs, default=0), _COSTS) + ladder("all words", sum(costs), _COSTS)
    signals += ladder("score a word", best.score / max(1, sum(t.content for t in question.tokens)), _SCORES)
    signals += ladder("worst step", min(factor.score for factor in best.factors), _SCORES)
    signals += ladder("worst name", min((name.steps for name in best.names), default=9), _SCORES)
    spoken = [
        factor.score for factor in best.factors if {"loose", "lexicon", "own name"} & set(factor.signals)
    ]
    signals += (
        ladder("worst trigger", min(spoken), _SCORES)
        if spoken
        else ladder("unspoken", max(costs, default=0), _COSTS)
    )
    signals += [signal for at, factor in left.items() for signal in _word_signals(space, at, factor)]
    signals += ladder("steps", len(best.clause.operators), (2, 3, 4, 5, 6))
    signals += [f"operator {operator}" for operator in best.clause.operators]
    signals += [f"target left {left[at].score < -1.5}" for at in question.targets if at in left]
    return signals + [signal for signal in used if _JUDGED.match(signal) and "|word|" not in signal]


def confidence(weights: Weights, signals: Sequence[str]) -> float:
    logit = sum(weights.confidence.get(signal, 0.0) for signal in signals)
    return 1 / (1 + math.exp(-max(logit, -50)))

"""The state that the operators share while one question is searched, and the beam that they fill."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from operator import itemgetter
from typing import Any, TypeVar

from agent.planner.clause import Argument, Clause
from agent.planner.knowledge import Knowledge
from agent.planner.linked import Linked
from agent.planner.syntax import Syntax
from agent.planner.weights import Factor
from retriever.graph import Session
from retriever.lexicon.vectors import Vectors
from retriever.linking.signals import SHARES, ladder
from retriever.plan.nodes import Plan

_LEAST_OVERLAP = 0.03
_LEAST_LIKENESS = 0.6
_MARGIN = 9.0

Item = TypeVar("Item")


class Workspace:
    def __init__(self, knowledge: Knowledge, linked: Linked, session: Session) -> None:
        self.knowledge = knowledge
        self.linked = linked
        self.question = question = linked.question
        self.session = session
        self.syntax = Syntax(question)
        self.factor = knowledge.weights.factor
        self.asks = "yes/no" if question.form == "yes/no" else "open"
        self.names = [argument for argument in linked.arguments if argument.kind != "family"]
        self.targets = sum(1 << at for at in question.targets)
        self.salient = sum(1 << time.head for time in question.times)
        for argument in linked.arguments:
            self.salient |= argument.mask
        timed = sum(time.mask for time in question.times)
        words = [
            t.lemma for at, t in enumerate(question.tokens) if t.folded and not (t.capital or timed >> at & 1)
        ]
        self._bag = list(dict.fromkeys(words + [f"cue {cue.kind}" for cue in question.cues]))
        self.memo: dict[Hashable, Any] = {}
        self._kept: list[Argument] = []

    def remembered(self, key: Hashable, signals: Callable[[], Iterable[str]]) -> Factor:
        if key not in self.memo:
            self.memo[key] = self.factor(signals())
        factor: Factor = self.memo[key]
        return factor

    def bag(self, operator: str) -> Factor:
        """How strongly the question's words, wherever they stand, call for an operator."""
        return self.remembered(operator, lambda: [operator, *(f"{operator}~{word}" for word in self._bag)])

    def affinity(self, argument: Argument) -> tuple[Vectors, Vectors]:
        key = ("affinity", id(argument))
        if key not in self.memo:
            self._kept.append(argument)  # so that its id is not given to another
            self.memo[key] = self.knowledge.roles.affinity(argument.roles)
        found: tuple[Vectors, Vectors] = self.memo[key]
        return found

    def fit(self, argument: Argument, role: int) -> Factor | None:
        """How plausible an argument is in a role; None where nothing like it ever stands there."""
        key = ("fit", id(argument), role)
        if key not in self.memo:
            signals = self._fit(argument, role)
            self.memo[key] = None if signals is None else self.factor(signals)
        found: Factor | None = self.memo[key]
        return found

    def _fit(self, argument: Argument, role: int) -> list[str] | None:
        overlaps, likenesses = self.affinity(argument)
        overlap, likeness = float(overlaps[role]), float(likenesses[role])
        if argument.kind == "derived":
            return ladder("derived fits", overlap, SHARES) if overlap > 0.002 else None
        if facts := argument.roles.get(role):
            return [
                f"has role|{argument.kind}",
                *ladder("role share", facts / sum(argument.roles.values()), SHARES),
            ]
        if overlap < _LEAST_OVERLAP and likeness < _LEAST_LIKENESS:
            return None
        return [
            f"lacks role|{self.asks}",
            *ladder("lacks role overlap", overlap, SHARES),
            *ladder("lacks role likeness", likeness, (0.3, 0.6, 0.8, 0.9)),
        ]

    def probe(self, name: str, plan: Plan) -> Factor:
        """Whether something that the question takes for granted is in the graph."""
        found = self.session.size(plan) > 0
        return self.remembered(
            (name, found), lambda: [f"{name} found {found}", f"{name} found {found}|{self.asks}"]
        )


class Beam:
    """Keeps the best offers. Clauses that use other names and times do not crowd each other out."""

    def __init__(self, space: Workspace, width: int) -> None:
        self._salient = space.salient
        self._cost = space.linked.leftovers.cost
        self._width = width
        self._offers: list[tuple[float, float, int, Clause, str, Sequence[Factor], dict[str, Any]]] = []

    def offer(
        self, clause: Clause, operator: str, mask: int, factors: Sequence[Factor], **changes: Any
    ) -> None:
        """Offers the clause with some fields changed and the tokens of `mask` explained."""
        steps = clause.steps
        for factor in factors:
            steps += factor.score
        mask |= clause.mask
        score = steps + self._cost(mask, changes.get("relations", clause.relations))
        self._offers.append((score, steps, mask, clause, operator, factors, changes))

    def best(self) -> list[Clause]:
        offers = uncrowded(
            ((offer[0], offer[2] & self._salient, offer) for offer in self._offers), self._width
        )
        return [
            clause._replace(
                score=score,
                steps=steps,
                mask=mask,
                operators=(*clause.operators, operator),
                factors=(*clause.factors, *factors),
                **changes,
            )
            for score, steps, mask, clause, operator, factors, changes in offers
        ]


def uncrowded(scored: Iterable[tuple[float, int, Item]], width: int, crowding: float = 0.7) -> list[Item]:
    """The best items, each given with its score and group. One pays for every better one of its group."""
    groups: dict[int, tuple[float, int]] = {}
    ranked = []
    for score, group, item in sorted(scored, key=itemgetter(0), reverse=True):
        leader, crowd = groups.get(group) or (score, 0)
        if score > leader - _MARGIN:
            ranked.append((score - crowding * crowd, item))
            groups[group] = leader, crowd + 1
    ranked.sort(key=itemgetter(0), reverse=True)
    return [item for _, item in ranked[:width]]


def best_of(space: Workspace, clauses: Iterable[Clause], width: int) -> list[Clause]:
    return uncrowded(((clause.score, clause.mask & space.salient, clause) for clause in clauses), width)

"""The state that the operators share while one question is searched."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable
from itertools import takewhile
from typing import Any

from agent.routes.planner.event_words import EventWords
from agent.understanding.clause import Argument, Clause
from agent.understanding.knowledge import Knowledge
from agent.understanding.linked import Linked
from agent.understanding.sorts import asked_sort
from agent.understanding.syntax import Syntax
from agent.understanding.weights import Factor
from retriever.graph import Session
from retriever.lexicon.quantities import quantity_of
from retriever.lexicon.vectors import Vectors
from retriever.lexicon.words import PRONOUNS
from retriever.linking.signals import SHARES, ladder
from retriever.linking.tokens import mask_of, union
from retriever.plan.nodes import Plan

_LEAST_OVERLAP = 0.03
_OVERLAP_OF_CLASSES = 0.25
_LEAST_LIKENESS = 0.6
_MARGIN = 6.0
"""How far a clause's promise may fall short of the best score before it is dropped."""
_ADAPTED_MARGIN = 4.5
"""Weights that were adapted to the graph err less, so a narrower search does as well."""


class Workspace:
    def __init__(self, knowledge: Knowledge, linked: Linked, session: Session, slack: float = 0) -> None:
        self.knowledge = knowledge
        self.linked = linked
        self.question = question = linked.question
        self.session = session
        self.syntax = Syntax(question, linked.named)
        self.margin = (_ADAPTED_MARGIN if knowledge.weights.adapted else _MARGIN) + slack
        self.floor = -math.inf
        self.factor = knowledge.weights.factor
        self.asks = "yes/no" if question.form == "yes/no" else "open"
        self.names = [argument for argument in linked.arguments if argument.kind != "family"]
        self.phrases = [argument for argument in linked.arguments if argument.sort]
        self.asked = asked_sort(knowledge, question, self.phrases, linked.context.clause is None)
        graded = (cue for cue in question.superlatives if quantity_of(question.tokens[cue.head].word))
        self.graded = union(cue.mask for cue in graded if not cue.mask & linked.named)
        """Words such as "cheapest", without one of which no clause is finished."""
        self.targets = mask_of(question.targets)
        self.pronouns = mask_of(at for at, token in enumerate(question.tokens) if token.word in PRONOUNS)
        timed = union(time.mask for time in question.times)
        self.salient = timed | question.grammar
        """The tokens by which clauses are grouped in a beam: those that a good reading is likely to use."""
        for mask, factor in (
            *((argument.mask, argument.factors[0]) for argument in linked.arguments),
            *((trigger.mask, factor) for trigger, factor in linked.triggers),
        ):
            self.salient |= mask if factor.score > 0 else 0
        words = [
            t.lemma for at, t in enumerate(question.tokens) if t.folded and not (t.capital or timed >> at & 1)
        ]
        self._bag = list(dict.fromkeys(words + [f"cue {cue.kind}" for cue in question.cues]))
        self._bag += [f"plural {question.plural}", f"form {question.form}", f"tense {question.tense}"]
        occasions = knowledge.occasions
        self.event_words = EventWords(knowledge, occasions, linked) if occasions else None
        self.memo: dict[Hashable, Any] = {}
        self._kept: list[Argument] = []

    def promise(self, clause: Clause, mask: int, steps: float, relations: tuple[int, ...] = ()) -> float:
        """What a clause would promise with a further part, before the joint is scored."""
        return (
            clause.steps
            + steps
            + self.linked.leftovers.weigh(clause.mask | mask, clause.relations + relations)[1]
        )

    def noun_after(self, mask: int) -> str:
        """The last of the plain words that directly follow some tokens: "the most *prizes*"."""
        following = self.question.tokens[mask.bit_length() :]
        plain = [
            token.word for token in takewhile(lambda token: token.content and not token.capital, following)
        ]
        return next((word for word in plain[:2] if word.endswith("s")), plain[0] if plain else "")

    def crossing(self, mask: int, other: int, operator: str) -> list[str]:
        """The signals against joining parts that stand in different clauses of the sentence."""
        return ["crosses", f"crosses {operator}"] if self.syntax.apart(mask, other) else []

    def remembered(self, key: Hashable, signals: Callable[[], Iterable[str]]) -> Factor:
        if key not in self.memo:
            self.memo[key] = self.factor(signals())
        factor: Factor = self.memo[key]
        return factor

    def bag(self, operator: str) -> Factor:
        """How strongly the question's words, wherever they stand, call for an operator."""
        if operator not in self.memo:
            signals = [f"{operator}~{word}" for word in self._bag]
            self.memo[operator] = self.factor([operator, *signals])
        factor: Factor = self.memo[operator]
        return factor

    def affinity(self, argument: Argument) -> tuple[Vectors, Vectors]:
        key = ("affinity", argument.source.role if argument.source else -id(argument))
        if key not in self.memo:
            self._kept.append(argument)  # so that its id is not given to another
            self.memo[key] = self.knowledge.roles.affinity(argument.roles)
        found: tuple[Vectors, Vectors] = self.memo[key]
        return found

    def fit(self, argument: Argument, role: int) -> Factor | None:
        """How plausible an argument is in a role; None where nothing like it ever stands there."""
        if argument.source and (sort := argument.source.sort) and role not in sort.of.roles:
            return None
        key = ("fit", argument.source.role if argument.source else -id(argument), role)
        if key not in self.memo:
            signals = self._fit(argument, role)
            self.memo[key] = None if signals is None else self.factor(signals)
        found: Factor | None = self.memo[key]
        return found

    def _fit(self, argument: Argument, role: int) -> list[str] | None:
        overlaps, likenesses = self.affinity(argument)
        overlap, likeness = float(overlaps[role]), float(likenesses[role])
        if argument.source and self.knowledge.joins_by_chance(argument.source.role, role):
            return None
        if argument.kind == "derived":
            return ladder("derived fits", overlap, SHARES) if overlap > 0.002 else None
        if any(_describes(argument, phrase, role) for phrase in self.phrases):
            return None
        if facts := argument.roles.get(role):
            return [
                "has role",
                f"has role|{argument.kind}",
                *["pronoun keeps its role"] * (role == argument.last_role),
                *ladder("role share", facts / sum(argument.roles.values()), SHARES),
            ]
        sorts = [sort for sort in self.linked.sorts.values() if sort.noun == argument.mask]
        if argument.sort or any(role in sort.of.roles or overlap < _OVERLAP_OF_CLASSES for sort in sorts):
            return None  # a class noun stands where its members do, or where other classes do
        if overlap < _LEAST_OVERLAP and likeness < _LEAST_LIKENESS:
            return None
        return [
            "lacks role",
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


def _describes(name: Argument, phrase: Argument, role: int) -> bool:
    """Whether a name only says which members are meant: "a museum in Oslo" does not call Oslo a museum."""
    if not phrase.sort or name.sort or role != 2 * phrase.sort.of.relation:
        return False
    return name.mask & phrase.mask == name.mask > phrase.sort.noun

"""What the planner knows of one graph before any question is asked."""

from __future__ import annotations

import re
from functools import lru_cache

from agent.understanding.occasions import Occasions
from agent.understanding.teaching import Teaching
from agent.understanding.weights import Factor, Weights
from indices.terms import TermKind
from retriever.graph import Graph
from retriever.lexicon.vectors import LexiconVectors
from retriever.lexicon.words import lemma
from retriever.linking.entities import EntityLinker
from retriever.linking.flags import flag_of
from retriever.linking.looks import Looks
from retriever.linking.relations import RelationLinker
from retriever.linking.roles import RoleKinds
from retriever.linking.signals import ladder
from retriever.linking.tokens import Token
from retriever.linking.values import held_values, varying_units
from retriever.linking.wordings import Wordings

_LEAST_LEARNED_WEIGHT = 0.3
_WORDED = re.compile(r"@(?:word|left) ([^|]+)")


class Knowledge:
    def __init__(self, graph: Graph, weights: Weights, teaching: Teaching) -> None:
        vectors = LexiconVectors.of(graph.encoder)
        self.graph = graph
        self.aliases = teaching.aliases
        self.entities = EntityLinker(graph, teaching.aliases)
        looks = Looks(graph, vectors)
        self.wordings = Wordings(graph, vectors, looks, teaching.phrases)
        self.relations = RelationLinker(graph, vectors, self.wordings)
        self.amounts = held_values(graph)
        self.units = varying_units(graph)
        self.roles = RoleKinds(graph, looks, self.wordings, self.amounts)
        self.classes = self.entities.classes
        self.refs = [graph.relations.ref(relation) for relation in range(len(graph.relations))]
        self.timings = [self._timing(relation) for relation in range(len(graph.relations))]
        self.occasions = Occasions.of(graph)
        self.flags = {r: flag for r in range(len(graph.relations)) if (flag := flag_of(graph, r))}
        self._most_facts = max(relation.facts for relation in graph.profile.relations)
        self.use(weights)

    def use(self, weights: Weights) -> None:
        self.weights = weights
        self._suit = lru_cache(maxsize=50_000)(self._find_suit)
        self.rarity = lru_cache(maxsize=None)(self._rarity)
        self.learned: dict[str, list[int]] = {}
        """The relations that adapted weights tie to each lemma."""
        self.familiar = {
            found[1] for name in weights.ranking if weights.adapted and (found := _WORDED.match(name))
        }
        """The lemmas of the questions that adapted weights were fitted to."""
        by_ref = {ref: relation for relation, ref in enumerate(self.refs)}
        for name, weight in weights.ranking.items() if weights.adapted else ():
            if name.startswith("@word ") and weight > _LEAST_LEARNED_WEIGHT:
                word, _, ref = name.removeprefix("@word ").partition("|")
                if ref in by_ref:
                    self.learned.setdefault(word, []).append(by_ref[ref])

    def _timing(self, relation: int) -> str:
        """point, interval or undated; `valued` where the relation has no dates but its objects are times."""
        profile = self.graph.profile.relations[relation]
        if profile.undated < 0.999:
            return "interval" if profile.interval > 0.2 * profile.point else "point"
        return "valued" if self.graph.relations.value_kind(relation) == TermKind.TIME else "undated"

    def is_numeric(self, relation: int) -> bool:
        return relation in self.amounts or self.graph.relations.value_kind(relation) == TermKind.NUMBER

    def joins_by_chance(self, role: int, other: int) -> bool:
        """Whether a step from one role to another leads nowhere, as from a width to an equal height."""
        if role % 2 and self.graph.profile.relations[role // 2].words == "name":
            return self.graph.relations.value_kind(role // 2) == TermKind.TEXT
        if role % 2 == 0 or not self.is_numeric(role // 2):
            return False
        return (role == other) == (role // 2 in self.amounts)

    def is_english(self, token: Token) -> bool:
        return any(map(self.graph.encoder.knows, (token.word, token.word.removesuffix("s"))))

    def is_word(self, token: Token) -> bool:
        """Whether a token is a word or a name as it stands, rather than a slip of the keys."""
        if not token.content or token.lemma in self.wordings.by_opening:
            return True
        return self.is_english(token) or bool(self.entities.words.entries((token.folded,)))

    def _rarity(self, relation: int) -> Factor:
        rarity = self._most_facts / max(self.graph.profile.relations[relation].facts, 1)
        signals = ladder("rarity", rarity, (3, 10, 30, 100, 300, 1000))
        return self.weights.factor(signals, [f"relation {self.refs[relation]}"])

    def suit(self, token: Token, relation: int) -> Factor:
        """How well a word that stands for nothing by itself goes with a relation, or with its ends."""
        return self._suit(token.word, token.capital, relation)

    def _find_suit(self, word: str, capital: bool, relation: int) -> Factor:
        prefix = "capital suits" if capital else "suits"
        near = [f"{prefix} {signal}" for signal in self.relations.word_signals(word, relation)]
        wordings = [f"word {lemma(word)}|{self.refs[relation]}"] * (not capital)
        ends = (self.roles.noun_signals(word, 2 * relation + end) for end in (0, 1))
        return max(self.weights.factor(near + [f"{prefix} {s}" for s in end], wordings) for end in ends)

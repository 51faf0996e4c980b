"""Relation linking: the words of a question that may stand for each relation."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from retriever.graph import Graph
from retriever.lexicon.concepts import Phrase, concepts
from retriever.lexicon.vectors import LexiconVectors, Vectors
from retriever.lexicon.words import BE, lemma, root, word_set
from retriever.linking.senses import Sense, content_words, long_forms, own_phrase, phrases_of, senses_of
from retriever.linking.signals import COSINES, SHARES, ladder
from retriever.linking.tokens import Token

_LIGHT_VERBS = frozenset(map(lemma, word_set("get take go come make give put see bring turn set keep")))
_WIDEST_GAP = 5
_STRENGTHS = (0.3, 0.5, 0.7, 0.9, 1.1)


@dataclass(frozen=True, slots=True)
class Trigger:
    """Tokens that may stand for a relation, with the grammar that goes with that wording."""

    relation: int
    mask: int
    head: int
    form: str
    side: int
    aspect: str
    signals: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _Wording:
    relation: int
    phrase: Phrase
    signals: tuple[str, ...]


class RelationLinker:
    def __init__(self, graph: Graph, vectors: LexiconVectors, taught: Mapping[int, Sequence[Phrase]]) -> None:
        self._graph = graph
        self._vectors = vectors
        self._wordings: dict[str, list[_Wording]] = {}
        self._by_root: dict[str, list[int]] = {}
        self.own: list[Phrase] = []
        self.roots: list[frozenset[str]] = []
        self.symmetric: list[bool] = []
        self._concept = np.zeros(len(graph.relations), dtype=np.intp)
        self._has_concept = np.zeros(len(graph.relations), dtype=np.float32)
        for relation in range(len(graph.relations)):
            self._learn(relation, taught.get(relation, ()))
        self.likeness = lru_cache(maxsize=5_000)(self._likeness)

    def _learn(self, relation: int, taught: Sequence[Phrase]) -> None:
        name = self._graph.relations.name(relation)
        names = [name, *self._graph.relations.aliases(relation), *long_forms(name)]
        vector = self._graph.profile.relation_vectors[relation]
        senses = [sense for written in names for sense in senses_of(written, vector, self._vectors)]
        senses.sort(key=lambda sense: -sense.strength)
        self.own.append(own_phrase(name))
        self.roots.append(frozenset(map(root, content_words(name))))
        self.symmetric.append(bool(senses) and concepts()[senses[0].concept].symmetric)
        if senses:
            self._concept[relation], self._has_concept[relation] = senses[0].concept, 1
        for word in self.roots[relation]:
            self._by_root.setdefault(word, []).append(relation)
        wordings = [_Wording(relation, phrase, ("own name", "taught")) for phrase in taught]
        wordings += [_Wording(relation, own_phrase(written), ("own name",)) for written in names]
        for rank, sense in enumerate(senses):
            wordings += self._sense_wordings(relation, sense, rank)
        for wording in wordings:
            if opening := wording.phrase.lemmas[:1] or wording.phrase.particles[:1]:
                self._wordings.setdefault(opening[0], []).append(wording)

    def _sense_wordings(self, relation: int, sense: Sense, rank: int) -> Iterator[_Wording]:
        signals = ("lexicon", f"sense {min(rank, 2)}", *ladder("sense", sense.strength, _STRENGTHS))
        for phrase in phrases_of(sense):
            # A relation called "joined" is not also worded by "left".
            if not sense.aspect or phrase.aspect in ("", sense.aspect):
                yield _Wording(relation, phrase, signals)

    def _likeness(self, word: str) -> tuple[Vectors, Vectors]:
        """How near a word is to each relation's name, and to its chief concept."""
        vector = self._graph.encoder.vector(word)
        by_concept = (self._vectors.concepts @ vector)[self._concept] * self._has_concept
        return self._graph.profile.relation_vectors @ vector, by_concept

    def word_signals(self, token: Token, relation: int) -> list[str]:
        """How near one word is to a relation."""
        by_name, by_concept = self.likeness(token.word)
        signals = ladder("like name", float(by_name[relation]), COSINES)
        signals += ladder("like concept", float(by_concept[relation]), COSINES)
        return signals + ["own word"] * (token.root in self.roots[relation])

    def link(self, tokens: Sequence[Token], free: int) -> list[Trigger]:
        """The triggers among the tokens of the mask `free`."""
        said = {token.root for at, token in enumerate(tokens) if free >> at & 1}
        triggers: list[Trigger] = []
        for at, token in enumerate(tokens):
            if not free >> at & 1:
                continue
            for wording in self._wordings.get(token.lemma if token.content else token.word, ()):
                if found := _match(wording.phrase, tokens, at, free):
                    phrase, (mask, signals) = wording.phrase, found
                    head = at if phrase.form != "noun" else mask.bit_length() - 1
                    signals += self._shared(token, wording.relation, said)
                    grammar = (phrase.form, phrase.side, phrase.aspect)
                    triggers.append(
                        Trigger(wording.relation, mask, head, *grammar, (*wording.signals, *signals))
                    )
            if token.content and not token.word.isdigit():
                by_name, by_concept = self.likeness(token.word)
                nearest = np.argsort(-(by_name + by_concept), kind="stable")[:3].tolist()
                for relation in dict.fromkeys(nearest + self._by_root.get(token.root, [])):
                    triggers.append(self.loose(tokens, at, relation, said))
        return triggers

    def loose(self, tokens: Sequence[Token], at: int, relation: int, said: set[str]) -> Trigger:
        """One word taken for a relation without a phrase that says so."""
        token, own = tokens[at], self.own[relation]
        form, side = "loose", own.side
        if token.lemma in own.lemmas:
            form = own.form
        elif own.form == "verb" and token.root in self.roots[relation] and token.lemma.endswith(("er", "or")):
            form = "noun"
        signals = ("loose", *self._shared(token, relation, said))
        return Trigger(relation, 1 << at, at, form, side, "", signals)

    def _shared(self, token: Token, relation: int, said: set[str]) -> list[str]:
        roots = self.roots[relation]
        share = len(roots & said) / max(len(roots), 1)
        signals = ladder("name said", share, SHARES) + ["name word unsaid"] * min(len(roots - said), 4)
        return signals + (self.word_signals(token, relation) if token.content else [])


def _match(phrase: Phrase, tokens: Sequence[Token], at: int, free: int) -> tuple[int, list[str]] | None:
    """Finds the rest of a phrase that begins at a token. Names may stand between its words."""
    mask, last = 1 << at, at
    for word in phrase.lemmas[1:]:
        window = range(last + 1, min(last + 1 + _WIDEST_GAP, len(tokens)))
        found = next((i for i in window if tokens[i].lemma == word and free >> i & 1), None)
        if found is None:
            return None
        mask, last = mask | 1 << found, found
    signals = [f"phrase words {min(len(phrase.lemmas), 3)}", f"phrase {phrase.form}"]
    if not phrase.lemmas:
        return (mask, signals) if any(token.word in BE for token in tokens) else None
    beside = [token.word for token in tokens[at + 1 : last + 2 + len(phrase.particles)]]
    light = len(phrase.lemmas) == 1 and phrase.lemmas[0] in _LIGHT_VERBS
    for particle in phrase.particles:
        if particle in beside:
            signals.append("particle beside")
        elif any(token.word == particle for token in tokens):
            signals.append("particle elsewhere")
        elif light:
            return None
        else:
            signals.append("particle missing")
    return mask, signals + ["light verb"] * light

"""Relation linking: the words of a question that may stand for each relation."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from retriever.graph import Graph
from retriever.lexicon.concepts import Phrase, concepts
from retriever.lexicon.vectors import LexiconVectors, Vectors
from retriever.lexicon.words import BE, lemma, root, synonyms, word_set
from retriever.linking.senses import (
    NamePart,
    Sense,
    long_forms,
    name_parts,
    own_phrase,
    phrases_of,
    senses_of,
)
from retriever.linking.signals import COSINES, SHARES, ladder
from retriever.linking.tokens import Token, last_of, mask_of, positions, span

_LIGHT_VERBS = frozenset(map(lemma, word_set("get take go come make give put see bring turn set keep")))
_LEAST_LIKENESS = 0.5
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
    covers: frozenset[NamePart]


class RelationLinker:
    def __init__(self, graph: Graph, vectors: LexiconVectors, taught: Mapping[int, Sequence[Phrase]]) -> None:
        self._graph = graph
        self._vectors = vectors
        self._wordings: dict[str, list[_Wording]] = {}
        self._by_root: dict[str, list[int]] = {}
        self.own: list[Phrase] = []
        self.parts: list[list[NamePart]] = []
        self.symmetric: list[bool] = []
        self.roles_by_noun: dict[str, list[int]] = {}
        self._concept = np.zeros(len(graph.relations), dtype=np.intp)
        self._has_concept = np.zeros(len(graph.relations), dtype=np.float32)
        for relation in range(len(graph.relations)):
            self._learn(relation, taught.get(relation, ()))
        self.word_signals = lru_cache(maxsize=100_000)(self._word_signals)
        self.likeness = lru_cache(maxsize=5_000)(self._likeness)

    def _learn(self, relation: int, taught: Sequence[Phrase]) -> None:
        name = self._graph.relations.name(relation)
        names = [name, *self._graph.relations.aliases(relation), *long_forms(name)]
        vector = self._graph.profile.relation_vectors[relation]
        senses = [sense for written in names for sense in senses_of(written, vector, self._vectors)]
        senses.sort(key=lambda sense: -sense.strength)
        self.own.append(own_phrase(name))
        self.parts.append(parts := name_parts(name))
        self.symmetric.append(bool(senses) and concepts()[senses[0].concept].symmetric)
        if senses:
            self._concept[relation], self._has_concept[relation] = senses[0].concept, 1
        for word in {word for part in parts if not part.light for word in part.roots}:
            self._by_root.setdefault(word, []).append(relation)
        wordings = [_Wording(relation, phrase, ("own name", "taught"), frozenset(parts)) for phrase in taught]
        wordings += [
            _Wording(relation, own_phrase(written), ("own name",), frozenset(parts)) for written in names
        ]
        for rank, sense in enumerate(senses):
            wordings += self._sense_wordings(relation, sense, rank)
        for wording in wordings:
            if wording.phrase.form == "noun" and not {"sense 1", "sense 2"} & set(wording.signals):
                role = 2 * relation + wording.phrase.side
                self.roles_by_noun.setdefault("".join(wording.phrase.lemmas[-1:]), []).append(role)
            if opening := wording.phrase.lemmas[:1] or wording.phrase.particles[:1]:
                self._wordings.setdefault(opening[0], []).append(wording)

    def _sense_wordings(self, relation: int, sense: Sense, rank: int) -> Iterator[_Wording]:
        signals = ("lexicon", f"sense {min(rank, 2)}", *ladder("sense", sense.strength, _STRENGTHS))
        for phrase in phrases_of(sense):
            # A relation called "joined" is not also worded by "left".
            if not sense.aspect or phrase.aspect in ("", sense.aspect):
                yield _Wording(relation, phrase, signals, sense.covers)

    def _likeness(self, word: str) -> tuple[Vectors, Vectors]:
        """How near a word is to each relation's name, and to its chief concept."""
        vector = self._graph.encoder.vector(word)
        by_concept = (self._vectors.concepts @ vector)[self._concept] * self._has_concept
        return self._graph.profile.relation_vectors @ vector, by_concept

    def _word_signals(self, word: str, relation: int) -> list[str]:
        """How near one word is to a relation."""
        by_name, by_concept = self.likeness(word)
        signals = ladder("like name", float(by_name[relation]), COSINES)
        signals += ladder("like concept", float(by_concept[relation]), COSINES)
        said = max((part.said_by(root(word)) for part in self.parts[relation]), default=0)
        return signals + ["own word"] * (said == 1) + ["own synonym"] * (0 < said < 1)

    def link(self, tokens: Sequence[Token], free: int, grammar: int = 0) -> list[Trigger]:
        """The triggers among the tokens of the mask `free`. Those of `grammar` need a phrase of the lexicon."""
        triggers: list[Trigger] = []
        sayers = _Sayers(tokens, free)
        for at in positions(free):
            token = tokens[at]
            for wording in self._wordings.get(token.lemma if token.content else token.word, ()):
                if found := _match(wording.phrase, tokens, at, free):
                    phrase, (mask, signals) = wording.phrase, found
                    head = at if phrase.form != "noun" else last_of(mask)
                    shape = (phrase.form, phrase.side, phrase.aspect)
                    trigger = Trigger(wording.relation, mask, head, *shape, (*wording.signals, *signals))
                    triggers += self._completed(trigger, sayers, wording.covers)
            if token.content and not token.word.isdigit():
                for relation in self._near(token, bool(grammar >> at & 1)):
                    triggers += self._completed(self._loose(token, at, relation), sayers, frozenset())
        return triggers

    def _near(self, token: Token, own_only: bool) -> list[int]:
        found = list(self._by_root.get(token.root, ()))
        if not own_only:
            found += [r for word in sorted(synonyms(token.root)) for r in self._by_root.get(word, ())]
            likeness = np.add(*self.likeness(token.word))
            nearest = np.argsort(-likeness, kind="stable")[:3]
            found += nearest[likeness[nearest] > _LEAST_LIKENESS].tolist()
        return list(dict.fromkeys(found))

    def loose(self, tokens: Sequence[Token], at: int, relation: int) -> list[Trigger]:
        """One word taken for a relation without a phrase that says so."""
        sayers = _Sayers(tokens, span(0, len(tokens) - 1))
        return self._completed(self._loose(tokens[at], at, relation), sayers, frozenset())

    def _loose(self, token: Token, at: int, relation: int) -> Trigger:
        own = self.own[relation]
        form = "loose"
        if token.lemma in own.lemmas:
            form = own.form
        elif own.form == "verb" and token.root in own.roots and token.lemma.endswith(("er", "or")):
            form = "noun"
        return Trigger(relation, 1 << at, at, form, own.side, "", ("loose",))

    def _completed(self, trigger: Trigger, sayers: _Sayers, covered: frozenset[NamePart]) -> list[Trigger]:
        """The trigger with how much of the relation's name is said; also with the words nearby that say it."""
        signals = list(trigger.signals)
        parts, more, said = self.parts[trigger.relation], 0, 0
        for place, part in enumerate(parts):
            by = sayers.of(part)
            said += bool(by)
            if not by and part not in covered and not part.light:
                signals += ["part unsaid", f"part unsaid|{place == 0}|{trigger.signals[0]}"]
            if not by & trigger.mask:
                more |= by & sayers.near(trigger.head)
        signals += ladder("name said", said / max(len(parts), 1), SHARES)
        if (token := sayers.tokens[trigger.head]).content:
            signals += self.word_signals(token.word, trigger.relation)
        found = [replace(trigger, signals=tuple(signals))]
        if more:
            signals += ["more of the name"] * more.bit_count()
            found.append(replace(trigger, mask=trigger.mask | more, signals=tuple(signals)))
        return found


class _Sayers:
    """Which tokens of a question say each part of a relation's name."""

    def __init__(self, tokens: Sequence[Token], free: int) -> None:
        self.tokens = tokens
        self._content = [at for at in positions(free) if tokens[at].content]
        self._plain = mask_of(at for at in self._content if not tokens[at].capital)
        self._found: dict[NamePart, int] = {}

    def of(self, part: NamePart) -> int:
        if part not in self._found:
            self._found[part] = mask_of(at for at in self._content if part.said_by(self.tokens[at].root))
        return self._found[part]

    def near(self, head: int) -> int:
        return self._plain & span(max(head - _WIDEST_GAP - 1, 0), head + _WIDEST_GAP + 1)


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

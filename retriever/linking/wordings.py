"""Every phrase that may stand for a relation of one graph: its name, the user's, and the lexicon's."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from retriever.graph import Graph
from retriever.lexicon.concepts import Phrase, concepts
from retriever.lexicon.quantities import quantities_in
from retriever.lexicon.vectors import LexiconVectors
from retriever.linking.looks import Looks
from retriever.linking.senses import NamePart, Sense, long_forms, name_parts, own_phrase, senses_of
from retriever.linking.signals import ladder

_MOST_SENSES = 4
_STRENGTHS = (0.3, 0.5, 0.7, 0.9, 1.1)
_ODDS_TO_TURN = 5.0


class Wording(NamedTuple):
    relation: int
    phrase: Phrase
    signals: tuple[str, ...]
    covers: frozenset[NamePart]
    """The parts of the relation's name that the phrase stands for."""


class Wordings:
    def __init__(
        self, graph: Graph, vectors: LexiconVectors, looks: Looks, taught: Mapping[int, Sequence[Phrase]]
    ) -> None:
        self._looks = looks
        self.own: list[Phrase] = []
        self.parts: list[list[NamePart]] = []
        self.senses: list[list[Sense]] = []
        self.by_opening: dict[str, list[Wording]] = {}
        self.by_root: dict[str, list[int]] = {}
        self.roles_by_noun: dict[str, list[int]] = {}
        self.quantities = [quantities_in(profile.words.split()) for profile in graph.profile.relations]
        self._strongest: dict[int, float] = {}
        for relation in range(len(graph.relations)):
            self._learn(graph, vectors, relation, taught.get(relation, ()))
        for relation, senses in enumerate(self.senses):
            for rank, sense in enumerate(senses):
                self._add(self._of_sense(relation, sense, rank), chief=rank == 0)
        self.symmetric = [bool(senses) and concepts()[senses[0].concept].symmetric for senses in self.senses]

    def may_measure(self, relation: int, quantity: str | None) -> bool:
        """False where the relation is named for another quantity: a volume is no height."""
        return not (quantity and self.quantities[relation]) or quantity in self.quantities[relation]

    def _learn(self, graph: Graph, vectors: LexiconVectors, relation: int, taught: Sequence[Phrase]) -> None:
        name, vector = graph.relations.name(relation), graph.profile.relation_vectors[relation]
        names = [name, *graph.relations.aliases(relation), *long_forms(name)]
        found = [
            self._fitted(relation, sense) for each in names for sense in senses_of(each, vector, vectors)
        ]
        found.sort(key=lambda entry: -entry[0].strength)
        senses = [sense for sense, _ in found[:_MOST_SENSES] if sense.strength >= 0.45 * found[0][0].strength]
        own = [own_phrase(each).turned() if found and found[0][1] else own_phrase(each) for each in names]
        parts = name_parts(name)
        self.own.append(own[0])
        self.parts.append(parts)
        self.senses.append(senses)
        for sense in senses:
            self._strongest[sense.concept] = max(sense.strength, self._strongest.get(sense.concept, 0))
        for word in {word for part in parts if not part.light for word in part.roots}:
            self.by_root.setdefault(word, []).append(relation)
        for phrases, signals in ((taught, ("own name", "taught")), (own, ("own name",))):
            self._add(
                (Wording(relation, phrase, signals, frozenset(parts)) for phrase in phrases), chief=True
            )

    def _fitted(self, relation: int, sense: Sense) -> tuple[Sense, bool]:
        """The sense weighed by the names at the relation's ends, and whether they turned it round.

        A name such as `team_captain` does not say which end is the person; the names at its ends do.
        """
        first, second = concepts()[sense.concept].ends[:: -1 if sense.turned else 1]
        straight, turned = (
            (0.02 + self._looks.fit(2 * relation, one)) * (0.02 + self._looks.fit(2 * relation + 1, other))
            for one, other in ((first, second), (second, first))
        )
        turn = turned > _ODDS_TO_TURN * straight and not sense.directed
        strength = sense.strength * (0.75 + 0.35 * min(turned if turn else straight, 0.5) ** 0.5)
        return replace(sense, turned=sense.turned != turn, strength=strength), turn

    def _of_sense(self, relation: int, sense: Sense, rank: int) -> Iterator[Wording]:
        shortfall = self._strongest[sense.concept] - sense.strength
        signals = ("lexicon", f"sense {min(rank, 2)}", *ladder("sense", sense.strength, _STRENGTHS))
        signals += tuple(ladder("sense outdone", shortfall, (0.01, 0.15, 0.3, 0.5)))
        for phrase in concepts()[sense.concept].phrases:
            phrase = phrase.turned() if sense.turned else phrase
            if not sense.aspect or phrase.aspect == sense.aspect:
                yield Wording(relation, phrase, signals, sense.covers)
                if not rank and phrase.form == "noun" and len(phrase.lemmas) == 2 and not phrase.particles:
                    head = replace(phrase, lemmas=phrase.lemmas[1:], roots=phrase.roots[1:])
                    yield Wording(relation, head, (*signals, "head noun only"), sense.covers)
            # A relation called "joined" is hardly worded by "belong to", and never by "left".
            elif not phrase.aspect:
                yield Wording(relation, phrase, (*signals, f"sense without {sense.aspect}"), frozenset())

    def _add(self, wordings: Iterator[Wording], chief: bool) -> None:
        for wording in wordings:
            phrase = wording.phrase
            if chief and phrase.form == "noun" and phrase.lemmas:
                self.roles_by_noun.setdefault(phrase.lemmas[-1], []).append(
                    2 * wording.relation + phrase.side
                )
            if opening := phrase.lemmas[:1] or phrase.particles[:1]:
                self.by_opening.setdefault(opening[0], []).append(wording)

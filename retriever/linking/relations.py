"""Relation linking: the words of a question that may stand for each relation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from retriever.graph import Graph
from retriever.lexicon.concepts import known_lemmas
from retriever.lexicon.quantities import quantity_of
from retriever.lexicon.vectors import LexiconVectors, Vectors
from retriever.lexicon.words import root, synonyms
from retriever.linking.matching import Sayers, match_phrase
from retriever.linking.senses import (
    NamePart,
)
from retriever.linking.signals import COSINES, SHARES, ladder
from retriever.linking.tokens import Token, last_of, mask_of, positions, span
from retriever.linking.wordings import Wordings

_LEAST_LIKENESS = 0.25
_SAME_QUANTITY = 0.85
_GAPS = (0.001, 0.03, 0.06, 0.1, 0.15, 0.22, 0.3)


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


class RelationLinker:
    def __init__(self, graph: Graph, vectors: LexiconVectors, wordings: Wordings) -> None:
        self._graph = graph
        self._wordings = wordings
        nothing = np.zeros_like(vectors.concepts[0])
        chief = [vectors.concepts[senses[0].concept] if senses else nothing for senses in wordings.senses]
        self._concepts = np.array(chief)  # (relations, d)
        self._sizes = [sum(not part.light for part in parts) for parts in wordings.parts]
        self.word_signals = lru_cache(maxsize=100_000)(self._word_signals)
        self.likeness = lru_cache(maxsize=5_000)(self._likeness)

    def _likeness(self, text: str) -> tuple[Vectors, Vectors, Vectors]:
        """How near a text is to each relation's name and chief concept, and how much nearer to another's."""
        vector = self._graph.encoder.vector(text)
        by_name, by_concept = self._graph.profile.relation_vectors @ vector, self._concepts @ vector
        both = by_name + np.maximum(by_name, by_concept)
        return by_name, by_concept, (both.max() - both) / 2

    def _word_signals(self, word: str, relation: int) -> list[str]:
        """How near one word is to a relation."""
        by_name, by_concept, behind = (float(values[relation]) for values in self.likeness(word))
        signals = ladder("like name", by_name, COSINES) + ladder("like concept", by_concept, COSINES)
        signals += ladder("like another", behind, _GAPS)
        said = max((part.said_by(root(word)) for part in self._wordings.parts[relation]), default=0)
        if quantity_of(word) in self._wordings.quantities[relation]:
            said = said or _SAME_QUANTITY
        signals += ["another's word"] * (said < 1 and root(word) in self._wordings.by_root)
        return signals + ["own word"] * (said == 1) + ["own synonym"] * (0 < said < 1)

    def gist_signals(self, gist: str, relation: int) -> list[str]:
        """How near a question without its names is to a relation."""
        return ladder("gist nearer another", float(self.likeness(gist)[2][relation]), _GAPS)

    def link(self, tokens: Sequence[Token], free: int, grammar: int = 0, named: int = 0) -> list[Trigger]:
        """The triggers among the tokens of the mask `free`.

        Those of `grammar` need a phrase of the lexicon, and those of `named` are not added to another's.
        """
        triggers: list[Trigger] = []
        sayers = Sayers(tokens, free, named)
        for at in positions(free):
            token = tokens[at]
            for wording in self._wordings.by_opening.get(token.lemma if token.content else token.word, ()):
                if found := match_phrase(wording.phrase, tokens, at, free):
                    phrase, (mask, signals) = wording.phrase, found
                    head = at if phrase.form != "noun" else last_of(mask)
                    shape = (phrase.form, phrase.side, phrase.aspect)
                    trigger = Trigger(wording.relation, mask, head, *shape, (*wording.signals, *signals))
                    triggers += self._completed(trigger, sayers, wording.covers)
            if token.content and not token.word.isdigit():
                # A name that the graph lacks must not pass for a relation that it happens to resemble.
                proper = token.capital and token.lemma not in known_lemmas()
                for relation in self._near(token, proper or bool(grammar >> at & 1)):
                    triggers += self._completed(self._loose(token, at, relation), sayers, frozenset())
        return [trigger for trigger in triggers if self._may_mean(tokens[trigger.head], trigger)]

    def _may_mean(self, token: Token, trigger: Trigger) -> bool:
        """No word for one quantity means another, nor "category" a class where the graph has categories."""
        profiles, named = self._graph.profile.relations, self._wordings.by_root.get(token.root, ())
        if "taught" in trigger.signals:
            return True
        if profiles[trigger.relation].typing and named and trigger.relation not in named:
            return False
        return self._wordings.may_measure(trigger.relation, quantity_of(token.word))

    def _near(self, token: Token, own_only: bool) -> list[int]:
        found = list(self._wordings.by_root.get(token.root, ()))
        if not own_only:
            found += [
                r for word in sorted(synonyms(token.root)) for r in self._wordings.by_root.get(word, ())
            ]
            by_name, by_concept, behind = self.likeness(token.word)
            nearest = np.argsort(behind, kind="stable")[:4]
            found += nearest[np.maximum(by_name, by_concept)[nearest] > _LEAST_LIKENESS].tolist()
        return list(dict.fromkeys(found))

    def loose(self, tokens: Sequence[Token], at: int, relation: int) -> list[Trigger]:
        """One word taken for a relation without a phrase that says so."""
        sayers = Sayers(
            tokens, span(0, len(tokens) - 1), mask_of(i for i, t in enumerate(tokens) if t.capital)
        )
        return self._completed(self._loose(tokens[at], at, relation), sayers, frozenset())

    def _loose(self, token: Token, at: int, relation: int) -> Trigger:
        own = self._wordings.own[relation]
        form = "loose"
        if token.lemma in own.lemmas:
            form = own.form
        elif own.form == "verb" and token.root in own.roots and token.lemma.endswith(("er", "or")):
            form = "noun"
        return Trigger(relation, 1 << at, at, form, own.side, "", ("loose",))

    def _completed(self, trigger: Trigger, sayers: Sayers, covered: frozenset[NamePart]) -> list[Trigger]:
        """The trigger with how much of the relation's name is said; also with the words that say it."""
        signals = list(trigger.signals)
        parts, more, said = self._wordings.parts[trigger.relation], 0, 0
        for place, part in enumerate(parts):
            by = sayers.of(part)
            said += bool(by)
            if not by and part not in covered and not part.light:
                signals += ["part unsaid", f"part unsaid|{place == 0}|{trigger.signals[0]}"]
                signals += ["part unsaid that others lack"] * self._is_special(trigger, sayers, part)
            if not by & trigger.mask:
                more |= by & sayers.near(trigger.head)
        signals += ladder("name said", said / max(len(parts), 1), SHARES)
        if (token := sayers.tokens[trigger.head]).content:
            signals += self.word_signals(token.word, trigger.relation)
        found = [replace(trigger, signals=tuple(signals))]
        if more:
            signals += ["more of the name"] * more.bit_count()
            whole = all(part.light or sayers.of(part) & (trigger.mask | more) for part in parts)
            signals += [f"all of the name|{trigger.signals[0]}"] * whole
            found.append(replace(trigger, mask=trigger.mask | more, signals=tuple(signals)))
        return found

    def _is_special(self, trigger: Trigger, sayers: Sayers, part: NamePart) -> bool:
        """Whether the trigger's word also stands in a relation with a shorter name, which lacks the part."""
        parts, size = self._wordings.parts, self._sizes[trigger.relation]
        sharing = self._wordings.by_root.get(sayers.tokens[trigger.head].root, ())
        return any(self._sizes[other] < size and part not in parts[other] for other in sharing)

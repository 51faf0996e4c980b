"""The cost of the words that a reading leaves. A word costs less if it suits one of the reading's relations."""

from __future__ import annotations

from collections.abc import Sequence

from agent.planner.knowledge import Knowledge
from agent.planner.question import Question
from agent.planner.weights import Factor
from retriever.lexicon.concepts import kinds_by_noun, known_lemmas
from retriever.linking.mentions import Mention
from retriever.linking.relations import Trigger
from retriever.linking.tokens import positions


class Leftovers:
    def __init__(
        self,
        knowledge: Knowledge,
        question: Question,
        mentions: Sequence[Mention],
        triggers: Sequence[Trigger],
        pronouns: int,
    ) -> None:
        self._knowledge = knowledge
        self._question = question
        self._timed = sum(time.mask for time in question.times)
        self._named = 0
        for mention in mentions:
            self._named |= mention.mask if "shape exact" in mention.signals else 0
        self._phrased = {
            (at, trigger.relation)
            for trigger in triggers
            if "loose" not in trigger.signals
            for at in positions(trigger.mask)
        }
        self._worded = {at for at, _ in self._phrased}
        self._pronouns = pronouns
        self._plain = [knowledge.weights.factor(self._signals(at)) for at in range(len(question.tokens))]
        self._open = [
            at
            for at, token in enumerate(question.tokens)
            if token.content and not self._timed >> at & 1 and not token.word.isdigit()
        ]
        self._suits: dict[tuple[int, int], Factor] = {}
        self._by_mask: dict[int, tuple[float, list[int]]] = {}
        self._costs: dict[tuple[int, tuple[int, ...]], float] = {}

    def _signals(self, at: int) -> list[str]:
        question, token = self._question, self._question.tokens[at]
        if self._timed >> at & 1:
            return [
                s for t in question.times if t.head == at for s in ("left time", f"left time {t.relation}")
            ]
        signals = [f"left cue {cue.kind}" for cue in question.cues if cue.head == at and token.content]
        if not token.content:
            return (
                [f"left {token.word}", *["left pronoun"] * (self._pronouns >> at & 1)] if token.folded else []
            )
        cued = any(cue.mask >> at & 1 for cue in question.cues)
        if token.lemma in kinds_by_noun():
            sort = "kind"
        elif token.lemma in known_lemmas():
            sort = "lexicon"
        else:
            sort = "known" if self._knowledge.graph.encoder.knows(token.word) else "rare"
        signals += ["left content", f"left {token.case}|{'cue' if cued else sort}"]
        signals += [f"left word {token.lemma}"] * (not token.capital)
        signals += [f"left name|{token.case}|{sort}"] * (self._named >> at & 1)
        signals += [f"left target|{sort}"] * (at in question.targets)
        return signals + [f"left phrase|{sort}"] * (at in self._worded)

    def _suit(self, at: int, relation: int) -> Factor:
        if (at, relation) not in self._suits:
            token = self._question.tokens[at]
            word = self._knowledge.suit(token, relation)
            if (at, relation) in self._phrased:
                phrase = self._knowledge.weights.factor([f"suits phrase|{token.capital}"])
                word = Factor(word.score + phrase.score, word.signals + phrase.signals)
            self._suits[at, relation] = word
        return self._suits[at, relation]

    def cost(self, mask: int, relations: tuple[int, ...]) -> float:
        cost = self._costs.get((mask, relations))
        if cost is None:
            if mask not in self._by_mask:
                plain = sum(factor.score for at, factor in enumerate(self._plain) if not mask >> at & 1)
                self._by_mask[mask] = plain, [at for at in self._open if not mask >> at & 1]
            cost, left = self._by_mask[mask]
            for at in left if relations else ():
                cost += max([self._suit(at, relation).score for relation in relations])
            self._costs[mask, relations] = cost
        return cost

    def factors(self, mask: int, relations: tuple[int, ...]) -> dict[int, Factor]:
        """The cost of each token outside the mask."""
        found = {at: factor for at, factor in enumerate(self._plain) if not mask >> at & 1}
        for at in self._open:
            if at in found and relations:
                suit = max(self._suit(at, relation) for relation in relations)
                found[at] = Factor(found[at].score + suit.score, found[at].signals + suit.signals)
        return found

"""The cost of the words that a reading leaves. One that suits a relation of the reading costs less."""

from __future__ import annotations

from collections.abc import Sequence

from agent.understanding.grammar import Use
from agent.understanding.knowledge import Knowledge
from agent.understanding.question import Question
from agent.understanding.weights import Factor, joined
from retriever.lexicon.concepts import kinds_by_noun, known_lemmas
from retriever.lexicon.words import AUXILIARIES, POSSESSIVES, word_set
from retriever.linking.mentions import Mention
from retriever.linking.relations import Trigger
from retriever.linking.tokens import mask_of, positions, union

_OPTIMISM = 0.85
_IDLE = AUXILIARIES | word_set("the a an")


class Leftovers:
    def __init__(
        self,
        knowledge: Knowledge,
        question: Question,
        uses: Sequence[Use],
        triggers: Sequence[Trigger],
        mentions: Sequence[Mention],
        whole: int,
        pronouns: int,
    ) -> None:
        """`whole` holds the tokens of names that are spelled out, and `pronouns` those that refer back."""
        self._whole = whole
        self._knowledge = knowledge
        self._question = question
        self._uses = uses
        self._named = union(m.mask for m in mentions if "shape exact" in m.signals)
        self._in_names = union(
            m.mask for m in mentions if "by same" in m.signals and "shape alike" not in m.signals
        )
        self._pronouns = pronouns
        self._timed = union(time.mask for time in question.times)
        self._phrased: dict[int, int] = {}
        for trigger in triggers:
            if "loose" not in trigger.signals:
                self._phrased[trigger.relation] = self._phrased.get(trigger.relation, 0) | trigger.mask
        self._worded = union(self._phrased.values())
        self._plain = [self._factor(at) for at in range(len(question.tokens))]
        words = (at for at, token in enumerate(question.tokens) if token.content and not token.word.isdigit())
        self._open = positions(mask_of(words) & ~self._timed & ~question.grammar & ~whole)
        self.hopes = [factor.score for factor in self._plain]
        """The most that each token may yet add to a reading's score."""
        self._suits: dict[int, dict[int, Factor]] = {}
        self._rows: dict[tuple[int, ...], tuple[list[float], list[float], float, float]] = {}

    def _factor(self, at: int) -> Factor:
        token = self._question.tokens[at]
        plain = token.content and not token.capital and not self._timed >> at & 1
        return self._knowledge.weights.factor(self._signals(at), [f"left {token.lemma}"] * plain)

    def _signals(self, at: int) -> list[str]:
        question, token = self._question, self._question.tokens[at]
        if self._timed >> at & 1:
            phrases = [time for time in question.times if time.head == at]
            return [signal for time in phrases for signal in ("left time", f"left time {time.relation}")]
        if not token.content:
            telling = token.folded and token.word not in _IDLE
            alone = f"left pronoun|{token.word in POSSESSIVES}|{any(t.capital for t in question.tokens)}"
            signals = ["left pronoun", alone] * (self._pronouns >> at & 1) + [f"left {token.word}"] * bool(
                telling
            )
            return signals + ["left grammar"] * (question.grammar >> at & 1 and token.word == "when")
        signals = [f"left cue {cue.kind}" for cue in question.cues if cue.head == at]
        signals += ["left grammar"] * (question.grammar >> at & 1)
        if token.lemma in kinds_by_noun():
            sort = "kind"
        elif token.lemma in known_lemmas():
            sort = "lexicon"
        else:
            sort = "known" if self._knowledge.graph.encoder.knows(token.word) else "rare"
        cued = any(cue.mask >> at & 1 for cue in question.cues)
        signals += ["left content", f"left {token.case}|{'cue' if cued else sort}"]
        signals += [f"left word {token.lemma}", f"left use {self._uses[at]}|{sort}"] * (not token.capital)
        signals += [f"left name|{token.case}|{sort}"] * (self._named >> at & 1)
        signals += ["left name that is spelled out"] * (self._whole >> at & 1)
        signals += [f"left part of a name|{token.case}"] * (self._in_names >> at & 1)
        signals += [f"left after {self._neighbour(at - 1)}", f"left before {self._neighbour(at + 1)}"]
        signals += [f"left target|{sort}"] * (at in question.targets)
        return signals + [f"left phrase|{sort}", f"left phrase|{self._uses[at]}"] * (self._worded >> at & 1)

    def _neighbour(self, at: int) -> str:
        if not 0 <= at < len(self._question.tokens):
            return "edge"
        token = self._question.tokens[at]
        return token.word if not token.content else "name" if token.capital else self._uses[at]

    def _suits_of(self, relation: int) -> dict[int, Factor]:
        if relation not in self._suits:
            tokens, factor = self._question.tokens, self._knowledge.weights.factor
            found = {at: self._knowledge.suit(tokens[at], relation) for at in self._open}
            for at in positions(self._phrased.get(relation, 0)):
                if at in found:
                    signals = [f"suits phrase|{tokens[at].capital}", f"suits phrase|{self._uses[at]}"]
                    found[at] = joined(found[at], factor(signals))
            self._suits[relation] = found
        return self._suits[relation]

    def hope(self, mask: int, score: float) -> None:
        """Notes that some part of a reading could explain these tokens with this score."""
        for at in positions(mask):
            self.hopes[at] = max(self.hopes[at], score / mask.bit_count())
        self._rows.clear()

    def regret(self, mask: int, score: float) -> float:
        """How far a score falls short of the best use of its tokens."""
        return sum(self.hopes[at] for at in positions(mask)) - score

    def weigh(self, mask: int, relations: tuple[int, ...]) -> tuple[float, float]:
        """What the tokens outside the mask add: if they are left, and if later steps explain them well."""
        if relations not in self._rows:
            costs = [factor.score for factor in self._plain]
            hopes = [cost + _OPTIMISM * (hope - cost) for cost, hope in zip(costs, self.hopes, strict=True)]
            suits = [self._suits_of(relation) for relation in relations]
            for at in self._open if suits else ():
                costs[at] += max([suit[at].score for suit in suits])
            hopes = list(map(max, costs, hopes))
            self._rows[relations] = costs, hopes, sum(costs), sum(hopes)
        costs, hopes, cost, hope = self._rows[relations]
        for at in positions(mask):
            cost -= costs[at]
            hope -= hopes[at]
        return cost, hope

    def factors(self, mask: int, relations: tuple[int, ...]) -> dict[int, Factor]:
        """The cost of each token outside the mask."""
        found = {at: factor for at, factor in enumerate(self._plain) if not mask >> at & 1}
        for at in self._open:
            if at in found and relations:
                found[at] = joined(found[at], max(self._suits_of(relation)[at] for relation in relations))
        return found

"""Shallow grammar: where the parts of a reading stand beside each other."""

from __future__ import annotations

from agent.planner.question import Question
from retriever.lexicon.words import AUXILIARIES, BE, DETERMINERS, DO, HAVE, QUESTION_WORDS, is_participle
from retriever.linking.tokens import first_of, last_of, span

_LINKING_CUES = ("before", "after", "during", "together", "not", "or", "and")


class Syntax:
    def __init__(self, question: Question) -> None:
        self._tokens = question.tokens
        self._words = [token.word for token in question.tokens]
        self._linking = {
            last_of(c.mask): c.kind for c in question.cues_of(*_LINKING_CUES) if len(c.wording) > 2
        }
        timed = sum(time.mask for time in question.times)
        self._content = sum(1 << at for at, token in enumerate(question.tokens) if token.content) & ~timed
        self._breaks = sum(
            1 << at for at, kind in self._linking.items() if kind in ("before", "after", "during")
        )

    def voice(self, at: int) -> str:
        word = self._words[at]
        if word.endswith("ing"):
            return "ing"
        if not is_participle(word):
            return "plain"
        if "by" in self._words[at + 1 : at + 5] or (
            self._words[0] == "by" and self._words[1] in QUESTION_WORDS
        ):
            return "passive"
        helper = next((w for w in reversed(self._words[:at]) if w in AUXILIARIES or w == "got"), "")
        # "Who was the first that signed" has a form of "be", but no passive.
        relative = at > 0 and self._words[at - 1] in ("who", "that", "which")
        return "passive" if (helper in BE or helper == "got") and not relative else "past"

    def lead(self, mask: int, stop: int = -1) -> str:
        """What introduces a phrase, past its article and any noun in apposition."""
        at, skipped = first_of(mask) - 1, 0
        while at >= 0 and at != stop and at not in self._linking:
            token = self._tokens[at]
            if token.content and skipped < 2:
                skipped += 1
            elif token.word not in DETERMINERS or token.word == "that":
                break
            at -= 1
        if at < 0 or at == stop:
            return "start" if at < 0 else "head"
        word = self._words[at]
        for name, members in (("be", BE), ("do", DO), ("have", HAVE), ("wh", QUESTION_WORDS)):
            if word in members:
                return name
        return self._linking.get(at) or ("word" if self._tokens[at].content else word)

    def owns(self, mask: int) -> bool:
        last = last_of(mask)
        return self._words[last + 1 : last + 2] == ["'s"] or self._words[last] in (
            "his",
            "her",
            "its",
            "their",
        )

    def word_before(self, mask: int) -> str:
        at = first_of(mask) - 1
        return "start" if at < 0 else "word" if self._tokens[at].content else self._words[at]

    def word_after(self, mask: int) -> str:
        at = last_of(mask) + 1
        return "end" if at == len(self._words) else "word" if self._tokens[at].content else self._words[at]

    def side(self, mask: int, other: int) -> str:
        """Where the tokens of `mask` stand, seen from those of `other`."""
        if not mask or not other:
            return "apart"
        if last_of(mask) < first_of(other):
            return "left"
        if first_of(mask) > last_of(other):
            return "right"
        return "around" if first_of(mask) < first_of(other) and last_of(mask) > last_of(other) else "amid"

    def _between(self, mask: int, other: int) -> int:
        first, last = first_of(mask), last_of(mask)
        left, right = other & ((1 << first) - 1), other >> last << last
        gaps = ([span(last_of(left), first)] if left else []) + (
            [span(last, first_of(right))] if right else []
        )
        return min(gaps, key=int.bit_count, default=0) & ~(mask | other)

    def gap(self, mask: int, other: int) -> str:
        """How many content words lie between two parts, and whether a new clause begins there."""
        if not mask or not other:
            return "apart"
        between = self._between(mask, other)
        if not between:
            return "touching"
        return f"{min((between & self._content).bit_count(), 3)}{'+break' * bool(between & self._breaks)}"

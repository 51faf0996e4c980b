"""Shallow grammar: where the parts of a reading stand beside each other."""

from __future__ import annotations

from functools import cache

from agent.understanding.question import Question
from retriever.lexicon.words import BE, DETERMINERS, DO, HAVE, POSSESSIVES, QUESTION_WORDS
from retriever.linking.tokens import first_of, last_of, mask_of, span, union

_LINKING_CUES = ("before", "after", "during", "together", "not", "or", "and")


class Syntax:
    def __init__(self, question: Question, named: int) -> None:
        """`named` is the mask of the tokens that surely belong to names."""
        self._tokens = question.tokens
        self._words = [token.word for token in question.tokens]
        self._linking = {
            last_of(cue.mask): cue.kind
            for cue in question.cues_of(*_LINKING_CUES)
            if len(cue.wording) > 2 and not cue.mask & named
        }
        timed = union(time.mask for time in question.times)
        self._content = mask_of(at for at, token in enumerate(question.tokens) if token.content) & ~timed
        self.segments = self._segments(question, named, timed)
        """The mask of the main clause, then that of each clause or phrase of time: "after Ada left"."""
        self.lead = cache(self._lead)
        self.side = cache(self._side)
        self.gap = cache(self._gap)

    def _segments(self, question: Question, named: int, timed: int) -> list[int]:
        openers = {cue.head for cue in question.cues if cue.opens_a_clause and not cue.mask & named}
        segments, current = [0], 0
        for at, word in enumerate(self._words):
            fronted = not segments[0] & self._content
            inverted = fronted and word in DO and self._content >> at + 1 & 1
            if at == question.asks_at or inverted or (word in ",;:?.–—" and not (named | timed) >> at & 1):
                current = 0
            elif at in openers:
                current = len(segments)
                segments.append(0)
            segments[current] |= 1 << at
        return segments

    def apart(self, mask: int, other: int) -> bool:
        """Whether two parts share no clause."""
        return bool(mask and other) and not any(mask & part and other & part for part in self.segments)

    def within(self, mask: int, other: int) -> bool:
        """Whether all of one part lies in the clauses that hold another."""
        return not mask & ~union(part for part in self.segments if part & other)

    def _lead(self, mask: int, stop: int = -1) -> str:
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
        return self._words[last + 1 : last + 2] == ["'s"] or self._words[last] in POSSESSIVES

    def word_before(self, mask: int) -> str:
        at = first_of(mask) - 1
        return "start" if at < 0 else "word" if self._tokens[at].content else self._words[at]

    def word_after(self, mask: int) -> str:
        at = last_of(mask) + 1
        return "end" if at == len(self._words) else "word" if self._tokens[at].content else self._words[at]

    def _side(self, mask: int, other: int) -> str:
        """Where the tokens of `mask` stand, seen from those of `other`."""
        if not mask or not other:
            return "apart"
        if last_of(mask) < first_of(other):
            return "left"
        if first_of(mask) > last_of(other):
            return "right"
        return "around" if first_of(mask) < first_of(other) and last_of(mask) > last_of(other) else "amid"

    def between(self, mask: int, other: int) -> int:
        first, last = first_of(mask), last_of(mask)
        left, right = other & ((1 << first) - 1), other >> last << last
        gaps = [span(last_of(left), first)] if left else []
        gaps += [span(last, first_of(right))] if right else []
        return min(gaps, key=int.bit_count, default=0) & ~(mask | other)

    def _gap(self, mask: int, other: int) -> str:
        """How many content words lie between two parts of one clause."""
        if not mask or not other:
            return "none"
        if self.apart(mask, other):
            return "apart"
        between = self.between(mask, other)
        return str(min((between & self._content).bit_count(), 3)) if between else "touching"

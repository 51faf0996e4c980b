"""Finding the words of a phrase, or of a relation's name, among the tokens of a question."""

from __future__ import annotations

from collections.abc import Sequence

from retriever.lexicon.concepts import Phrase
from retriever.lexicon.words import BE, lemma, word_set
from retriever.linking.senses import NamePart
from retriever.linking.tokens import Token, mask_of, positions, span

_LIGHT_VERBS = frozenset(map(lemma, word_set("get take go come make give put see bring turn set keep")))
_WIDEST_GAP = 5


class Sayers:
    """Which tokens of a question say each part of a relation's name."""

    def __init__(self, tokens: Sequence[Token], free: int, named: int) -> None:
        self.tokens = tokens
        self._content = [at for at in positions(free) if tokens[at].content]
        self._plain = mask_of(self._content) & ~named
        self._found: dict[NamePart, int] = {}

    def of(self, part: NamePart) -> int:
        if part not in self._found:
            self._found[part] = mask_of(at for at in self._content if part.said_by(self.tokens[at].root))
        return self._found[part]

    def near(self, head: int) -> int:
        return self._plain & span(max(head - _WIDEST_GAP - 1, 0), head + _WIDEST_GAP + 1)


def match_phrase(phrase: Phrase, tokens: Sequence[Token], at: int, free: int) -> tuple[int, list[str]] | None:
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

"""The words that a graph's names are made of, and the ways in which a question may spell them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from retriever.graph import Graph
from retriever.lexicon.concepts import known_lemmas
from retriever.lexicon.words import FUNCTION_WORDS, other_names, root, stem, synonyms
from retriever.linking.tokens import Token

_LONGEST_OTHER_NAME = 4


@dataclass(frozen=True, slots=True)
class Hit:
    """Tokens `first` to `last` may stand for these words of a name."""

    first: int
    last: int
    words: tuple[str, ...]
    how: str


class NameWords:
    def __init__(self, graph: Graph) -> None:
        self._names = graph.names
        self._encoder = graph.encoder
        self.entries = lru_cache(maxsize=20_000)(self._entries)
        self.with_synonym = lru_cache(maxsize=5_000)(self._with_synonym)
        self._spellings = lru_cache(maxsize=20_000)(self._find_spellings)

    def _entries(self, words: tuple[str, ...]) -> frozenset[int]:
        """The entries that hold all of the words."""
        if len(words) == 1:
            return frozenset(self._names.with_word(words[0]).tolist())
        return frozenset.intersection(*(self.entries((word,)) for word in words))

    def _with_synonym(self, word_root: str) -> frozenset[int]:
        """The entries that hold another word for this one."""
        meant = synonyms(word_root) - {word_root}
        words = (w for other in meant for w in self._by_opening.get(other[:3], ()) if root(w) == other)
        return frozenset().union(*(self.entries((word,)) for word in words))

    def weight(self, word: str) -> float:
        """How much a word says about which name is meant."""
        if word in FUNCTION_WORDS or len(word) == 1:
            return 0.2
        return math.log(2 + len(self._names.folded) / (1 + len(self.entries((word,)))))

    def is_common(self, token: Token) -> bool:
        """Whether the token is an everyday word, which is likelier meant as itself than as a name."""
        return token.lemma in known_lemmas() or token.word in FUNCTION_WORDS

    @cached_property
    def _by_opening(self) -> dict[str, list[str]]:
        table: dict[str, list[str]] = {}
        for word in self._names.words:
            table.setdefault(word[:3], []).append(word)
        return table

    @cached_property
    def _by_initials(self) -> dict[str, set[tuple[str, ...]]]:
        table: dict[str, set[tuple[str, ...]]] = {}
        for name in self._names.folded:
            words = name.split()
            content = tuple(word for word in words if word not in FUNCTION_WORDS and word.isalpha())
            if 2 <= len(content) <= 6:
                for spelled in (content, words):
                    table.setdefault("".join(word[0] for word in spelled), set()).add(content)
        return table

    def _find_spellings(self, word: str, common: bool) -> list[tuple[str, str]]:
        found = {word: "same"} if self.entries((word,)) else {}
        if not word.isalpha():
            return list(found.items())
        for other in {*self._by_opening.get(word[:3], ()), *self._by_opening.get(root(word)[:3], ())}:
            if other in (word + "s", word.removesuffix("s")):
                found.setdefault(other, "plural")
            elif stem(other) == stem(word):
                found.setdefault(other, "stem")
            elif root(other) == root(word):
                found.setdefault(other, "root")
            elif not common and not found.get(word) and len(word) > 2 and other.startswith(word):
                found.setdefault(other, "prefix")
        if word not in found and not common and len(word) > 3 and not self._encoder.knows(word):
            slips = 1 if len(word) < 8 else 2
            near = process.extract(word, self._names.words, scorer=OSA.distance, score_cutoff=slips, limit=4)
            for other, distance, _ in near:
                found.setdefault(other, f"typo{distance}")
        return sorted(found.items())

    def hits(self, tokens: Sequence[Token], at: int) -> list[Hit]:
        """The ways in which words of names may begin at a token, the surest first."""
        token = tokens[at]
        if not token.content:
            return []
        common = self.is_common(token)
        found = [Hit(at, at, (word,), how) for word, how in self._spellings(token.folded, common)]
        if token.word != token.folded and self.entries((token.word,)):
            found.append(Hit(at, at, (token.word,), "typo1"))
        written: tuple[str, ...] = ()
        for last in range(at, min(at + _LONGEST_OTHER_NAME, len(tokens))):
            if tokens[last].folded:
                written = (*written, tokens[last].folded)
                singular = (*written[:-1], written[-1].removesuffix("s"))
                meant = other_names().get(written) or other_names().get(singular, [])
                found += [Hit(at, last, words, "other") for words in meant if words and self.entries(words)]
        letters = token.folded if token.text[-1] == "S" else token.folded.removesuffix("s")
        if 2 <= len(letters) <= 6 and (token.text[:2].isupper() or not (found or common)):
            found += [Hit(at, at, words, "initials") for words in sorted(self._by_initials.get(letters, ()))]
        return sorted(found, key=lambda hit: hit.how != "same")

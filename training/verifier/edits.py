"""Small changes to a question that was read rightly: some keep its answer, and some ask something else."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from agent.understanding.grammar import uses
from agent.understanding.knowledge import Knowledge
from agent.understanding.question import Question
from agent.verification.learned.alignment import Candidate, Part
from agent.verification.learned.spelling import KEYS_BESIDE
from retriever.lexicon.concepts import kinds, kinds_by_noun
from retriever.lexicon.words import AUXILIARIES, PREPOSITIONS, is_participle
from retriever.linking.tokens import Token, first_of, last_of, positions, union
from training.verifier import english
from training.verifier.wordings import Entry

_VOWELS, _CONSONANTS = "aeiouy", "bcdfghjklmnprstvwz"
_OPPOSITES = {
    "for": ("against", "against", "instead of"),
    "with": ("against", "without"),
    "to": ("from", "past"),
    "in": ("outside", "near", "out of"),
    "at": ("outside", "near", "away from"),
}
_TRIES = 6


class Edit(NamedTuple):
    kind: str
    question: str
    changed: str
    """The words that were put in."""


class Material(NamedTuple):
    lists: dict[str, dict[str, list[str]]]
    name_words: Sequence[str]
    """The words of the names in all graphs."""
    rare_words: Sequence[str]
    """Words of every sort, so that the verifier learns more than the lists."""


def read_lists(variants: Path) -> dict[str, dict[str, list[str]]]:
    tables = tomllib.loads((variants / "edits.toml").read_text(encoding="utf-8"))
    return {
        table: {
            key: [" ".join(item.split()) for item in text.split(";" if table == "harmless" else ",")]
            for key, text in entries.items()
        }
        for table, entries in tables.items()
    }


class Editor:
    """Each way to edit gives None where the question has no place for it."""

    def __init__(
        self,
        knowledge: Knowledge,
        question: Question,
        read: Candidate,
        entries: Sequence[Entry],
        material: Material,
        random: Random,
    ) -> None:
        self._knowledge, self._question, self._material, self._random = knowledge, question, material, random
        self._text, self._tokens, self._uses = question.text, question.tokens, uses(question)
        self._entries = {knowledge.graph.relations.find(entry.relation): entry for entry in entries}
        self._names = [p for p in read.parts if p.role == "name" and "as name" in p.signals]
        self._relations = [part for part in read.parts if part.role == "relation"]
        taken = union(part.tokens for part in read.parts)
        self._kind_nouns = [
            at
            for at, token in enumerate(self._tokens)
            if token.lemma in kinds_by_noun() and not taken >> at & 1
        ]

    def harmless(self) -> Edit | None:
        ways = {self._opener: 3, self._closer: 3, self._filler: 1, self._flattened: 2, self._typo: 3}
        return self._one_of(ways)

    def harmful(self) -> Edit | None:
        return self._one_of(
            {
                self._modified_role: 5,
                self._modified_kind: 4,
                self._narrower_kind: 3,
                self._clause: 1,
                self._condition: 4,
                self._adverb: 1,
                self._other_relation: 5,
                self._other_first_name: 2,
                self._like_name: 2,
                self._longer_name: 1,
                self._denied: 1,
            }
        )

    def mixed(self) -> Edit | None:
        return self._one_of({self._mixed_name: 1})

    def added(self) -> Edit | None:
        """A second harmful edit, of those that keep the names and relations and so need no search."""
        return self._one_of(
            {
                self._modified_role: 4,
                self._modified_kind: 4,
                self._narrower_kind: 3,
                self._condition: 3,
                self._particle: 2,
            }
        )

    def _one_of(self, ways: dict[Callable[[], tuple[str, str] | None], int]) -> Edit | None:
        for way in self._random.choices(list(ways), list(ways.values()), k=_TRIES):
            if made := way():
                return Edit(way.__name__.strip("_"), *made)
        return None

    def _pick(self, table: str, key: str) -> str:
        return self._random.choice(self._material.lists[table][key])

    def _modifier(self, key: str) -> str:
        is_rare = self._random.random() < 0.3
        return self._random.choice(self._material.rare_words) if is_rare else self._pick("narrowing", key)

    def _put(self, start: int, end: int, words: str) -> tuple[str, str]:
        return " ".join(f"{self._text[:start]}{words}{self._text[end:]}".split()), words

    def _before(self, at: int, words: str) -> tuple[str, str] | None:
        start = self._tokens[at].start
        return self._put(start, start, f"{words} ") if at or self._text[0].islower() else None

    def _after(self, at: int, words: str) -> tuple[str, str]:
        return self._put(self._tokens[at].end, self._tokens[at].end, f" {words}")

    def _replaced(self, token: Token, word: str) -> tuple[str, str]:
        return self._put(token.start, token.end, word.title() if token.text[0].isupper() else word)

    def _opener(self) -> tuple[str, str] | None:
        if self._question.asks_at != 0:
            return None
        return self._put(0, 1, f"{self._pick('harmless', 'openers')} {self._text[0].lower()}")

    def _closer(self) -> tuple[str, str]:
        words = self._pick("harmless", "closers")
        if words[0].isupper():
            return f"{self._text} {words}" if self._text[-1] in "?." else f"{self._text}? {words}", words
        end = len(self._text.rstrip("?."))
        return self._put(end, end, words if words[0] == "," else f" {words}")

    def _filler(self) -> tuple[str, str] | None:
        if self._kind_nouns and self._random.random() < 0.5:
            return self._before(self._kind_nouns[0], self._pick("harmless", "adjectives"))
        is_plain = self._question.form in ("who", "when", "where") and self._question.asks_at >= 0
        return self._after(self._question.asks_at, self._pick("harmless", "adverbs")) if is_plain else None

    def _flattened(self) -> tuple[str, str]:
        return self._text.lower().rstrip("?."), ""

    def _name_word(self) -> Token | None:
        places = [at for name in self._names for at in positions(name.tokens)]
        words = [self._tokens[at] for at in places if self._tokens[at].word.isalpha()]
        long = [token for token in words if len(token.word) > 4 and token.word.isascii()]
        return self._random.choice(long) if long else None

    def _slip(self, word: str) -> str:
        at = self._random.randrange(1, len(word) - 1)
        letter = word[at]
        near = self._random.choice(_VOWELS if letter in _VOWELS else KEYS_BESIDE[letter])
        slips = (word[at + 1] + letter, word[at + 1], letter * 2 + word[at + 1], near + word[at + 1])
        return word[:at] + self._random.choice(slips) + word[at + 2 :]

    def _typo(self) -> tuple[str, str] | None:
        token = self._name_word()
        return self._replaced(token, self._slip(token.word)) if token else None

    def _like_name(self) -> tuple[str, str] | None:
        if not (token := self._name_word()):
            return None
        word, choice = token.word, self._random.choice
        real = process.extract(word, self._material.name_words, scorer=OSA.distance, score_cutoff=2, limit=4)
        opening = choice(_CONSONANTS) + choice(_VOWELS) * (len(word) > 7)
        others = [other for other, distance, _ in real if distance > 1 or other[0] != word[0]]
        other = choice(others or [opening + word[len(opening) :]])
        return None if self._knowledge.entities.words.entries((other,)) else self._replaced(token, other)

    def _other_first_name(self, is_known: bool = False) -> tuple[str, str] | None:
        whole = [
            name for name in self._names if name.tokens.bit_count() > 1 and "shape exact" in name.signals
        ]
        if not whole:
            return None
        places = positions(self._random.choice(whole).tokens)
        token = self._tokens[places[0] if self._random.random() < 0.7 else places[-1]]
        other = self._random.choice(self._material.name_words)
        if is_known:
            other = self._random.choice(self._knowledge.graph.names.folded).split()[
                -(token.start > self._tokens[places[0]].start)
            ]
        made = self._replaced(token, other) if token.word.isalpha() and other != token.word else None
        return (made[0].lower(), made[1]) if made and self._random.random() < 0.3 else made

    def _mixed_name(self) -> tuple[str, str] | None:
        """Halves of two names that the graph has."""
        return self._other_first_name(is_known=True)

    def _longer_name(self) -> tuple[str, str] | None:
        if not self._names:
            return None
        return self._after(last_of(self._random.choice(self._names).tokens), self._pick("narrowing", "parts"))

    def _is_noun(self, part: Part) -> bool:
        return "as noun" in part.signals or self._uses[first_of(part.tokens)] == "noun"

    def _modified_role(self) -> tuple[str, str] | None:
        posts = [n for n in self._names if self._tokens[last_of(n.tokens)].lemma in kinds_by_noun()]
        if not (nouns := [*filter(self._is_noun, self._relations), *posts]):
            return None
        part = self._random.choice(nouns)
        is_number = part.role == "relation" and self._knowledge.is_numeric(part.ids[0])
        return self._before(first_of(part.tokens), self._modifier("number" if is_number else "roles"))

    def _broad_kind(self, at: int) -> str:
        return kinds()[kinds_by_noun()[self._tokens[at].lemma][0]].parent

    def _modified_kind(self) -> tuple[str, str] | None:
        if not self._kind_nouns:
            return None
        at = self._random.choice(self._kind_nouns)
        return self._before(at, self._modifier(self._broad_kind(at)))

    def _narrower_kind(self) -> tuple[str, str] | None:
        if self._question.form == "who" and self._question.asks_at == 0 and self._tokens[1].content:
            return self._put(
                0, self._tokens[0].end, f"Which {english.plural(self._pick('narrower', 'person'))}"
            )
        if not (asked := [at for at in self._kind_nouns if at in self._question.targets]):
            return None
        token, noun = self._tokens[asked[0]], self._pick("narrower", self._broad_kind(asked[0]))
        return self._replaced(token, english.plural(noun) if token.word.endswith(("s", "people")) else noun)

    def _clause(self) -> tuple[str, str] | None:
        return (
            self._after(self._kind_nouns[0], self._pick("narrowing", "clauses")) if self._kind_nouns else None
        )

    def _condition(self) -> tuple[str, str] | None:
        if re.search(r"[?.!,:] ", self._text):
            return None
        last = max(at for at, token in enumerate(self._tokens) if token.folded)
        closing = [time for time in self._question.times if time.mask >> last & 1 and first_of(time.mask)]
        at = first_of(closing[0].mask) - 1 if closing and self._random.random() < 0.7 else last
        words = self._pick("narrowing", "conditions")
        if self._random.random() < 0.25:
            opening = self._random.choice(("with a", "in a", "on", "by", "for", "as a", "without", "at the"))
            words = f"{opening} {self._random.choice(self._material.rare_words)}"
        return self._after(at, words)

    def _verb(self) -> Part | None:
        verbs = [part for part in self._relations if not self._is_noun(part)]
        return self._random.choice(verbs) if verbs else None

    def _adverb(self) -> tuple[str, str] | None:
        verb = self._verb()
        return self._before(first_of(verb.tokens), self._pick("narrowing", "adverbs")) if verb else None

    def _particle(self) -> tuple[str, str] | None:
        verb = self._verb()
        if not verb or not (after := self._tokens[last_of(verb.tokens) + 1 :][:1]):
            return None
        if after[0].word in _OPPOSITES:
            return self._replaced(after[0], self._random.choice(_OPPOSITES[after[0].word]))
        return None

    def _denied(self) -> tuple[str, str] | None:
        if not (verb := self._verb()) or self._question.cues_of("not") or self._question.form == "yes/no":
            return None
        at = first_of(verb.tokens)
        is_helped = any(token.word in AUXILIARIES for token in self._tokens[:at])
        return self._before(at, self._random.choice(("not", "never", "no longer")) if is_helped else "never")

    def _other_relation(self) -> tuple[str, str] | None:
        if not (parts := [part for part in self._relations if part.ids[0] in self._entries]):
            return None
        part = self._random.choice(parts)
        first, last, is_noun = first_of(part.tokens), last_of(part.tokens), self._is_noun(part)
        others = [w.words for w in self._entries[part.ids[0]].other if w.is_noun == is_noun]
        if not others or last - first > 2:
            return None
        words, old = self._random.choice(others), self._tokens[first].word
        if is_noun:
            words = english.plural(words) if self._tokens[last].word.endswith("s") else words
        else:
            verb, space, rest = words.partition(" ")
            verb = (
                english.past(verb) if is_participle(old) else english.with_s(verb) if old[-1] == "s" else verb
            )
            words = verb + space + rest
            last += any(
                token.word in PREPOSITIONS - {"by", "in"} for token in self._tokens[last + 1 : last + 2]
            )
        return self._put(self._tokens[first].start, self._tokens[last].end, words)

"""What each relation of a graph means: its own words, and the lexicon's concepts that it stands for."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from indices.text import relation_words
from retriever.lexicon.concepts import Phrase, phrases_by_root
from retriever.lexicon.vectors import LexiconVectors, Vectors
from retriever.lexicon.words import (
    BE,
    FUNCTION_WORDS,
    LIGHT_VERBS,
    PREPOSITIONS,
    is_participle,
    lemma,
    other_names,
    root,
    synonyms,
)

_MOST_CONCEPTS = 8
_SYNONYM = 0.85
_LIGHT_ROOTS = frozenset(map(root, LIGHT_VERBS))
_FIELDS = frozenset(map(root, ("area", "field", "sphere")))
"""Before "of", these leave the meaning to the word after it: "field of study"."""


class NamePart(NamedTuple):
    """One thing that a relation's name says, as the roots of its alternatives: "buy or lease" is one part."""

    roots: frozenset[str]
    light: bool

    def said_by(self, word_root: str) -> float:
        """1 for the word itself, less for a synonym."""
        return 1.0 if word_root in self.roots else _SYNONYM * bool(self.roots & synonyms(word_root))


@dataclass(frozen=True, slots=True)
class Sense:
    concept: int
    turned: bool
    """Whether the relation's subject is the concept's object."""
    strength: float
    """About 1 where the relation's name is a phrase of the concept and near it in meaning."""
    aspect: str = ""
    covers: frozenset[NamePart] = frozenset()
    """The parts of the relation's name that any wording of the concept stands for."""
    directed: bool = False
    """Whether the name's grammar settles which end is which, as a verb or a final preposition does."""


def content_words(name: str) -> list[str]:
    """The words of a relation's name that carry its meaning."""
    words = relation_words(name).split()
    return [word for word in words if word not in FUNCTION_WORDS and word != "s"] or words


def name_parts(name: str) -> list[NamePart]:
    """The parts of a relation's name, less any parenthesis."""
    groups: list[set[str]] = []
    alternative = False
    for word in relation_words(re.sub(r"[,/]", " or ", re.sub(r"(?<=.)\(.*?\)", "", name))).split():
        if word == "or":
            alternative = bool(groups)
        elif word not in FUNCTION_WORDS and word != "s":
            groups.append((groups.pop() if alternative else set()) | {root(word)})
            alternative = False
    last = len(groups) - 1
    light = _LIGHT_ROOTS | (_FIELDS if " of " in relation_words(name) else frozenset())
    return [NamePart(frozenset(g), at < last and g <= light) for at, g in enumerate(groups)]


def own_phrase(name: str) -> Phrase:
    """A relation's name as a phrase. A bare noun names the object; `member of` names the subject."""
    words = relation_words(name).split()
    content = content_words(name)
    if not content:
        return Phrase((), (), (), "verb", 0)
    nominal = lemma(content[-1]) == content[-1] and content[-1].endswith(
        ("er", "or", "ee", "ant", "ent", "ive")
    )
    if nominal and not is_participle(content[0]):
        return Phrase.read(" ".join(words), "noun", 0 if words[-1] in PREPOSITIONS else 1)
    return Phrase.read(" ".join(words), "verb", 0)


def long_forms(name: str) -> list[str]:
    """The name with one abbreviation spelled out, in each way that the lexicon knows."""
    words = relation_words(name).split()
    return [
        " ".join([*words[:at], *meant, *words[at + 1 :]])
        for at, word in enumerate(words)
        for meant in other_names().get((word,), [])
        if len(" ".join(meant)) > len(word) and word not in FUNCTION_WORDS
    ]


def _subject_side(words: Sequence[str], phrase: Phrase) -> int:
    """The end of the phrase's concept that is the subject of a relation named by these words."""
    if phrase.form == "noun":
        names_subject = words[-1] in PREPOSITIONS or (words[0] in BE and len(words) > 1)
        return phrase.side if names_subject else 1 - phrase.side
    if phrase.form == "verb" and words[-1] == "by":
        return 1 - phrase.side
    return phrase.side


def _coverage(parts: Sequence[NamePart], phrase: Phrase) -> tuple[float, frozenset[NamePart]]:
    """How much of a name the phrase says, and which parts. Nothing, if it also says something else."""
    said: dict[NamePart, float] = {}
    for word in phrase.roots:
        part = max(parts, key=lambda part: part.said_by(word))
        if fit := part.said_by(word):
            said[part] = max(fit, said.get(part, 0))
        elif word not in _LIGHT_ROOTS:
            return 0.0, frozenset()
    weights = {part: 0.2 if part.light else 1.0 for part in parts}
    share = sum(fit * weights[part] for part, fit in said.items()) / sum(weights.values())
    return share * 0.7 ** (len(phrase.roots) - len(said)), frozenset(said)


def senses_of(name: str, vector: Vectors, vectors: LexiconVectors) -> list[Sense]:
    words = relation_words(name).split()
    parts = name_parts(name)
    lemmas = {lemma(word) for word in content_words(name)}
    particles = tuple(word for word in words if word in PREPOSITIONS and word != "by")
    directed = bool(words) and (words[-1] in PREPOSITIONS or is_participle(words[0]))
    cosines = vectors.concepts @ vector
    best: dict[int, Sense] = {}
    own = {word for part in parts if not part.light for word in part.roots}
    for word in sorted(own):
        for number, phrase in phrases_by_root().get(word, ()):
            fit, covers = _coverage(parts, phrase)
            if phrase.particles != particles and (phrase.form != "noun" or phrase.particles):
                fit *= 0.7 if particles else 0.85
            # "owner" names one end of a relation, and "owns" says what that end does.
            if lemmas.isdisjoint(phrase.lemmas):
                fit *= 0.6
            if phrase.form == "event":
                fit *= 0.8
            strength = fit * (0.4 + float(cosines[number]))
            if strength > (best[number].strength if number in best else 0):
                turned = _subject_side(words, phrase) == 1
                best[number] = Sense(number, turned, strength, phrase.aspect, covers, directed)
    nearest = int(np.argmax(cosines))
    if nearest not in best and cosines[nearest] > 0.5:
        best[nearest] = Sense(nearest, words[-1:] == ["by"], 0.7 * float(cosines[nearest]))
    return sorted(best.values(), key=lambda sense: -sense.strength)[:_MOST_CONCEPTS]

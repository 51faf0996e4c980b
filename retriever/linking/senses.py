"""What each relation of a graph means: its own words, and the lexicon's concepts that it stands for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from indices.text import relation_words
from retriever.lexicon.concepts import Phrase, concepts, phrases_by_lemma
from retriever.lexicon.vectors import LexiconVectors, Vectors
from retriever.lexicon.words import BE, FUNCTION_WORDS, PREPOSITIONS, is_participle, lemma, other_names

_MOST_CONCEPTS = 4


@dataclass(frozen=True, slots=True)
class Sense:
    concept: int
    turned: bool
    """Whether the relation's subject is the concept's object."""
    strength: float
    """About 1 where the relation's name is a phrase of the concept and near it in meaning."""
    aspect: str = ""


def content_words(name: str) -> list[str]:
    """The words of a relation's name that carry its meaning."""
    words = relation_words(name).split()
    return [word for word in words if word not in FUNCTION_WORDS and word != "s"] or words


def own_phrase(name: str) -> Phrase:
    """A relation's name as a phrase. A bare noun names the object; `member of` names the subject."""
    words = relation_words(name).split()
    content = content_words(name)
    if not content:
        return Phrase((), (), "verb", 0)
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


def senses_of(name: str, vector: Vectors, vectors: LexiconVectors) -> list[Sense]:
    words = relation_words(name).split()
    lemmas = [lemma(word) for word in content_words(name)]
    particles = tuple(word for word in words if word in PREPOSITIONS and word != "by")
    cosines = vectors.concepts @ vector
    best: dict[int, Sense] = {}
    for start in dict.fromkeys(lemmas):
        for number, phrase in phrases_by_lemma().get(start, ()):
            if not set(phrase.lemmas) <= set(lemmas):
                continue
            fit = len(set(phrase.lemmas)) / len(set(lemmas))
            if phrase.particles != particles and (phrase.form != "noun" or phrase.particles):
                fit *= 0.7
            if phrase.form == "event":
                fit *= 0.9
            strength = fit * (0.4 + float(cosines[number]))
            if number not in best or strength > best[number].strength:
                best[number] = Sense(number, _subject_side(words, phrase) == 1, strength, phrase.aspect)
    nearest = int(np.argmax(cosines))
    if nearest not in best and cosines[nearest] > 0.5:
        best[nearest] = Sense(nearest, words[-1:] == ["by"], 0.7 * float(cosines[nearest]))
    ranked = sorted(best.values(), key=lambda sense: -sense.strength)[:_MOST_CONCEPTS]
    return [sense for sense in ranked if sense.strength >= 0.45 * ranked[0].strength]


def phrases_of(sense: Sense) -> list[Phrase]:
    """The concept's phrases, with their sides as the relation has them."""
    phrases = concepts()[sense.concept].phrases
    return [phrase.turned() if sense.turned else phrase for phrase in phrases]

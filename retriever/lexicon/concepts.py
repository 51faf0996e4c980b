"""Relation concepts and kinds of thing, read from the lexicon's data files."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from indices.text import fold
from retriever.lexicon.words import BE, DATA, FUNCTION_WORDS, PREPOSITIONS, is_participle, lemma, root

Form = Literal["verb", "state", "noun", "event"]
Aspect = Literal["", "begin", "end"]

_FIELDS: dict[str, tuple[Form, int, Aspect]] = {
    "verbs": ("verb", 0, ""),
    "converse": ("verb", 1, ""),
    "subject": ("noun", 0, ""),
    "object": ("noun", 1, ""),
    "nouns": ("event", 0, ""),
    "begin": ("verb", 0, "begin"),
    "begin_converse": ("verb", 1, "begin"),
    "end": ("verb", 0, "end"),
    "end_converse": ("verb", 1, "end"),
}


@dataclass(frozen=True, slots=True)
class Phrase:
    """One wording of a relation."""

    lemmas: tuple[str, ...]
    roots: tuple[str, ...]
    particles: tuple[str, ...]
    form: Form
    side: int
    """The end of the relation (0 subject, 1 object) that does the verb, or that the noun stands for."""
    aspect: Aspect = ""

    @classmethod
    def read(cls, text: str, form: Form, side: int, aspect: Aspect = "") -> Phrase:
        """`be owned by` is kept as `own` with the sides swapped, so that voice is judged in one place."""
        words = fold(text).split()
        content = [word for word in words if word not in FUNCTION_WORDS and word != "s"]
        particles = [word for word in words if word in PREPOSITIONS]
        if form == "verb" and words[-1:] == ["by"] and content and is_participle(content[0]):
            side, particles = 1 - side, particles[:-1]
        elif form == "verb" and not BE.isdisjoint(words[:1]):
            form = "state"
        return cls(
            tuple(map(lemma, content)), tuple(map(root, content)), tuple(particles), form, side, aspect
        )

    def turned(self) -> Phrase:
        return replace(self, side=1 - self.side)


@dataclass(frozen=True, slots=True)
class Concept:
    name: str
    phrases: tuple[Phrase, ...]
    symmetric: bool
    ends: tuple[tuple[str, ...], ...]
    """The kinds of thing at its subject's end and at its object's; none where anything may stand."""
    samples: tuple[str, ...]
    """Its commonest wordings, from which its vector is made."""


@dataclass(frozen=True, slots=True)
class Kind:
    name: str
    parent: str
    nouns: frozenset[str]
    examples: tuple[str, ...]


def _items(text: str, separator: str = ",") -> list[str]:
    return [item.strip() for item in text.split(separator) if item.strip()]


@cache
def concepts() -> tuple[Concept, ...]:
    found = []
    for path in sorted((DATA / "relations").glob("*.toml")):
        for name, entry in tomllib.loads(path.read_text(encoding="utf-8")).items():
            fields = {field: _items(entry.get(field, "")) for field in _FIELDS}
            phrases = [Phrase.read(text, *_FIELDS[field]) for field in fields for text in fields[field]]
            samples = fields["verbs"][:4] + [text for texts in fields.values() for text in texts[:1]]
            sides = (_items(side) for side in entry.get("ends", ">").split(">"))
            ends = tuple(() if "any" in side else tuple(side) for side in sides)
            found.append(Concept(name, tuple(phrases), entry.get("symmetric", False), ends, tuple(samples)))
    return tuple(found)


@cache
def phrases_by_root() -> dict[str, list[tuple[int, Phrase]]]:
    """Each phrase, with the number of its concept, under the root of each of its content words."""
    table: dict[str, list[tuple[int, Phrase]]] = {}
    for number, concept in enumerate(concepts()):
        for phrase in concept.phrases:
            for word in phrase.roots:
                table.setdefault(word, []).append((number, phrase))
    return table


@cache
def kinds() -> tuple[Kind, ...]:
    entries = tomllib.loads((DATA / "kinds.toml").read_text(encoding="utf-8"))
    return tuple(
        Kind(
            name,
            entry["parent"],
            frozenset(lemma(fold(noun).split()[-1]) for noun in _items(entry["nouns"])),
            tuple(_items(entry["examples"], ";")),
        )
        for name, entry in entries.items()
    )


@cache
def kinds_by_noun() -> dict[str, list[int]]:
    table: dict[str, list[int]] = {}
    for number, kind in enumerate(kinds()):
        for noun in kind.nouns:
            table.setdefault(noun, []).append(number)
    return table


@cache
def known_lemmas() -> frozenset[str]:
    used = {word for concept in concepts() for phrase in concept.phrases for word in phrase.lemmas}
    return frozenset(used | kinds_by_noun().keys())

"""A user's own words for entities and relations, which take effect without training."""

from __future__ import annotations

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rapidfuzz import process

from indices.errors import InputError
from indices.glossary import Entry
from indices.text import fold
from retriever.graph import Graph
from retriever.lexicon.concepts import Phrase
from retriever.linking.senses import own_phrase

_SECTIONS = ("entities", "relations", "inverse")


@dataclass(frozen=True)
class Teaching:
    aliases: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """Folded spellings, with the terms that each names."""
    phrases: Mapping[int, Sequence[Phrase]] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path, graph: Graph) -> Teaching:
        try:
            written = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            raise InputError(f"{path} cannot be read as a TOML file of aliases: {error}") from error
        aliases: dict[str, list[int]] = {}
        phrases: dict[int, list[Phrase]] = {}
        for section, name, wordings in _entries(path, written):
            if section == "entities":
                if not (terms := graph.terms.find(name)):
                    raise _unknown(
                        path, "entity", name, list(map(graph.names.spelling, range(len(graph.names))))
                    )
                for wording in wordings:
                    aliases.setdefault(fold(wording), []).extend(terms)
                continue
            if (relation := graph.relations.find(name)) is None:
                raise _unknown(
                    path, "relation", name, list(map(graph.relations.name, range(len(graph.relations))))
                )
            for phrase in map(own_phrase, wordings):
                phrases.setdefault(relation, []).append(phrase.turned() if section == "inverse" else phrase)
        return cls(aliases, phrases)

    def with_entries(self, glossary: Sequence[Entry], graph: Graph) -> Teaching:
        """With an index's own names and phrases. One whose meaning has left the graph does nothing."""
        aliases, phrases = dict(self.aliases), dict(self.phrases)
        for entry in glossary:
            if entry.kind == "name" and (terms := graph.terms.find(entry.meaning)):
                aliases[fold(entry.words)] = [*aliases.get(fold(entry.words), ()), *terms]
            elif (
                entry.kind in ("phrase", "inverse")
                and (found := graph.relations.find(entry.meaning)) is not None
            ):
                phrase = own_phrase(entry.words)
                phrases[found] = [
                    *phrases.get(found, ()),
                    phrase.turned() if entry.kind == "inverse" else phrase,
                ]
        return Teaching(aliases, phrases)


def _entries(path: Path, written: Mapping[str, Any]) -> Iterator[tuple[str, str, list[str]]]:
    for section, entries in written.items():
        if section.lower() not in _SECTIONS or not isinstance(entries, dict):
            raise InputError(f"{path}: {section!r} is not one of [{'], ['.join(_SECTIONS)}].")
        for name, value in entries.items():
            wordings = value if isinstance(value, list) else [value]
            if not all(isinstance(wording, str) and fold(wording) for wording in wordings):
                raise InputError(
                    f'{path}: {name!r} needs a list of wordings, as in "{name}" = ["one", "two"].'
                )
            yield section.lower(), name, wordings


def _unknown(path: Path, what: str, name: str, known: Sequence[str]) -> InputError:
    nearest = ", ".join(repr(match[0]) for match in process.extract(name, known, processor=fold, limit=3))
    return InputError(f"{path}: the graph has no {what} {name!r}. The nearest are {nearest}.")

"""What the things of an RDF graph are called."""

from __future__ import annotations

from collections.abc import Sequence

from indices.rdf import iris
from indices.rdf.triples import Literal, Triples, is_blank
from indices.text import identifier_name, relation_words

_SCHEMA = ("http://schema.org/", "https://schema.org/")
LABELS = (
    f"{iris.RDFS}label",
    f"{iris.SKOS}prefLabel",
    *(f"{schema}name" for schema in _SCHEMA),
    "http://xmlns.com/foaf/0.1/name",
    "http://purl.org/dc/terms/title",
    "http://purl.org/dc/elements/1.1/title",
    "http://rdf.freebase.com/ns/type.object.name",
)
ALIASES = (
    f"{iris.SKOS}altLabel",
    f"{iris.SKOS}hiddenLabel",
    *(f"{schema}alternateName" for schema in _SCHEMA),
    "http://rdf.freebase.com/ns/common.topic.alias",
)
_NAMING_WORDS = {"name", "label", "full name", "has name", "display name", "preferred name", "title"}


def is_naming(predicate: str) -> bool:
    """Whether a graph's own property gives names. Its triples are facts as well."""
    return relation_words(iris.local_name(predicate)) in _NAMING_WORDS


class Naming:
    """A name is in the first of `languages` that there is. With none, English leads and all are kept."""

    def __init__(self, triples: Triples, languages: Sequence[str]) -> None:
        self._wanted = [language.lower().replace("_", "-") for language in languages] or ["en"]
        self._keeps_all = not languages
        own = [predicate for predicate in triples.using if predicate not in LABELS and is_naming(predicate)]
        own.sort(key=lambda predicate: ("title" in predicate.lower(), predicate))
        self._labels = self._gathered(triples, LABELS)
        self._aliases = self._gathered(triples, ALIASES)
        self._own = self._gathered(triples, own)

    def _gathered(self, triples: Triples, predicates: Sequence[str]) -> dict[str, list[Literal]]:
        found: dict[str, list[Literal]] = {}
        for predicate in predicates:
            for subject, _, label in triples.using.get(predicate, ()):
                if isinstance(label, Literal) and label.value.strip():
                    found.setdefault(subject, []).append(label)
        return {subject: sorted(labels, key=self._rank) for subject, labels in found.items()}

    def _rank(self, label: Literal) -> tuple[int, bool]:
        language = label.language.lower()
        for rank, wanted in enumerate(self._wanted):
            if f"{language}-".startswith(f"{wanted}-"):
                return rank, language != wanted
        return len(self._wanted), language not in ("", "mul")

    @property
    def labelled(self) -> list[str]:
        return list(self._labels)

    def labels(self, node: str) -> list[str]:
        """The name and then the aliases, or nothing if the graph gives no name."""
        named = self._labels.get(node) or self._own.get(node, [])
        others = [*named[1:], *self._aliases.get(node, ())]
        kept = [own for own in others if self._keeps_all or self._rank(own) != (len(self._wanted), True)]
        spellings = [" ".join(label.value.split()) for label in (*named[:1], *kept)]
        return list(dict.fromkeys(spellings if named or is_blank(node) else [_from_iri(node), *spellings]))

    def of_relation(self, predicate: str) -> list[str]:
        """Wikibase labels the property's entity, and not each of its predicates."""
        if predicate not in self._labels and (wikibase := iris.wikibase_property(predicate)):
            return self.labels(f"{wikibase[0]}entity/{wikibase[2]}")
        return self.labels(predicate)


def _from_iri(iri: str) -> str:
    key = iris.key_of(iri)
    return identifier_name(iris.local_name(iri) if key == iri else key)

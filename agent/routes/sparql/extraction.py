"""UniQ-Gen's knowledge extraction (3.1): the entities, classes and relations that a question may need."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence

from agent.routes.sparql.vocabulary import Catalog, Resource, Vocabulary
from retriever.sexpr.forms import Role

Resources = Mapping[Role, Sequence[Resource]]
Rank = Callable[[Sequence[tuple[str, str]]], Sequence[float]]
"""A cross-encoder's score for each question and name."""

_HEADINGS: dict[Role, str] = {"entity": "entities", "class": "types", "relation": "relations"}
RANKED: dict[Role, int] = {"class": 1, "relation": 4}
_SHORTLISTED: dict[Role, int] = {"class": 4, "relation": 12}
_MOST_PREDICTED = 5
_MOST_MENTIONED = 3
_LEAST_LIKENESS = 0.6


def listing(resources: Resources) -> str:
    named = {role: dict.fromkeys(resource.name for resource in resources.get(role, ())) for role in _HEADINGS}
    return " ".join(f"{_HEADINGS[role]}: {'; '.join(names)}" for role, names in named.items() if names)


def prediction_input(question: str, graph: str) -> str:
    return f"find resources in {graph}: {_inert(question)}"


def query_input(question: str, graph: str, resources: Resources) -> str:
    return " ".join(
        filter(None, [f"question: {_inert(question)}", _inert(listing(resources)), f"target: {graph}"])
    )


def _inert(text: str) -> str:
    """Without what T5 would take for a sentinel or the end of its input."""
    return re.sub("[<>{}]", " ", text)


def shortlist(role: Role, question: str, catalogs: Sequence[Catalog]) -> list[Resource]:
    """A cross-encoder is too slow for a whole schema, so it gets the nearest by embedding."""
    near = (catalog.near(question, _SHORTLISTED[role]) for catalog in catalogs)
    return list(dict.fromkeys(resource for found in near for resource, _ in found))


class Extractor:
    """`usual` holds the relations that training met, which are searched beside all the others."""

    def __init__(self, vocabulary: Vocabulary, rank: Rank, usual: Catalog | None = None) -> None:
        self._vocabulary = vocabulary
        self._rank = rank
        self._usual = usual

    def extract(self, question: str, predicted: str, linked: Sequence[Resource] = ()) -> Resources:
        """`predicted` is T5's listing for the question, and `linked` what another linker found in it."""
        found = {role: self._linked(role, predicted) for role in _HEADINGS}
        found["entity"] += [*self._vocabulary.mentioned(question), *linked][:_MOST_MENTIONED]
        for role, count in RANKED.items():
            also = [self._usual] if role == "relation" and self._usual else []
            candidates = shortlist(role, question, [self._vocabulary.of(role), *also])
            scores = self._rank([(question, resource.name) for resource in candidates]) if candidates else []
            ranked = sorted(zip(candidates, scores, strict=True), key=lambda pair: -pair[1])
            found[role] += [resource for resource, _ in ranked[:count]]
        return {role: list(dict.fromkeys(resources)) for role, resources in found.items()}

    def _linked(self, role: Role, predicted: str) -> list[Resource]:
        listed = re.search(rf"{_HEADINGS[role]}:(.*?)(?=(?:{'|'.join(_HEADINGS.values())}):|$)", predicted)
        names = [name for name in listed[1].split(";") if name.strip()] if listed else []
        return [
            resource
            for name in names[:_MOST_PREDICTED]
            for resource, likeness in self._vocabulary.alike(role, name.strip(), 1)
            if likeness >= _LEAST_LIKENESS
        ]

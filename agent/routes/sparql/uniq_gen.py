"""UniQ-Gen at answer time: one T5 lists a question's resources, and then writes its query."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel, ValidationError
from rapidfuzz import fuzz

from agent.routes.sparql.extraction import Extractor, Resources, prediction_input, query_input
from agent.routes.sparql.notation import Notation
from agent.routes.sparql.vocabulary import Catalog, Resource, Vocabulary
from indices.errors import InputError
from indices.text import fold
from retriever.sexpr.forms import Role

if TYPE_CHECKING:
    from agent.routes.sparql.networks import Generator, Ranker

SETTINGS, GENERATOR, RANKER = "queries.json", "generator", "ranker"
_LISTING_TOKENS = 64
_SAME_NAME = 85
_LEAST_LIKENESS = 0.7


class Target(BaseModel, frozen=True):
    """A graph that the model was trained for."""

    prefixes: dict[str, str]
    relations: list[Resource]


class Trained(BaseModel, frozen=True):
    notation: Notation
    targets: dict[str, Target]
    resources: bool
    """Whether the generator expects extracted resources beside the question."""

    @classmethod
    def read(cls, folder: Path) -> Trained:
        try:
            return cls.model_validate_json((folder / SETTINGS).read_bytes())
        except (OSError, ValidationError):
            raise InputError(
                f"{folder} has no readable {SETTINGS}. Run `tkgqa train sparql` again."
            ) from None

    def closest(self, vocabulary: Vocabulary) -> str:
        """The target that has the most of its relations in a graph."""

        def shared(name: str) -> int:
            return sum(
                bool(vocabulary.relations.named(fold(own.name))) for own in self.targets[name].relations
            )

        return max(self.targets, key=shared)


class UniQGen:
    """`spell` gives a resource's term in SPARQL, from the namespace that the model chose for it."""

    def __init__(
        self,
        trained: Trained,
        generator: Generator,
        ranker: Ranker | None,
        target: str,
        vocabulary: Vocabulary,
        spell: Callable[[Role, str, Resource], str],
        usual: Catalog | None = None,
    ) -> None:
        self._trained = trained
        self._generator = generator
        self._extractor = Extractor(vocabulary, ranker, usual) if ranker else None
        self._target = target
        self._vocabulary = vocabulary
        self._spell = spell

    def extract(
        self,
        questions: Sequence[str],
        linked: Sequence[Resource] = (),
        check_stop: Callable[[], None] = lambda: None,
    ) -> list[Resources]:
        if self._extractor is None:
            return [{} for _ in questions]
        inputs = [prediction_input(question, self._target) for question in questions]
        predicted = self._generator.write(inputs, 1, check_stop, _LISTING_TOKENS)
        return [
            self._extractor.extract(q, best, linked) for q, (best,) in zip(questions, predicted, strict=True)
        ]

    def write(
        self,
        questions: Sequence[str],
        resources: Sequence[Resources],
        beams: int,
        check_stop: Callable[[], None] = lambda: None,
    ) -> list[list[str]]:
        """Each question's queries, best first, without those that name something unknown."""
        inputs = [query_input(q, self._target, own) for q, own in zip(questions, resources, strict=True)]
        prefixes = self._trained.targets[self._target].prefixes
        queries: list[list[str]] = []
        for texts, own in zip(self._generator.write(inputs, beams, check_stop), resources, strict=True):
            queries.append([])
            for text in texts:
                with suppress(InputError):
                    queries[-1].append(self._trained.notation.read(text, prefixes, partial(self._term, own)))
        return queries

    def _term(self, resources: Resources, role: Role, namespace: str, name: str) -> str:
        given = [*resources.get(role, ()), *(() if role == "relation" else resources.get("entity", ()))]
        spelled = [(own, fuzz.ratio(fold(name), fold(own.name))) for own in given]
        best, ratio = max(spelled, key=lambda pair: pair[1], default=(None, 0))
        exact = self._vocabulary.of(role).named(fold(name))
        if best and (ratio == 100 or (ratio >= _SAME_NAME and not exact)):
            return self._spell(role, namespace, best)
        for resource, likeness in self._vocabulary.alike(role, name, 1):
            if likeness >= _LEAST_LIKENESS:
                return self._spell(role, namespace, resource)
        raise InputError(f"The graph has no {role} like {name!r}.")

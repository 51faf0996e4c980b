"""What UniQ-Gen learns from one graph's gold queries."""

from __future__ import annotations

from dataclasses import dataclass

from agent.evaluation.questions import Question
from agent.routes.sparql.extraction import Resources
from agent.routes.sparql.notation import Slot, canonical, pieces, roles
from agent.routes.sparql.uniq_gen import Target
from agent.routes.sparql.vocabulary import Listed, Resource, Vocabulary
from indices.encoder import Encoder
from indices.errors import InputError
from indices.rdf import iris
from indices.text import TYPING_WORDS, relation_words
from retriever.sexpr.forms import Role
from retriever.sparql.tokens import declarations, tokenize
from training.queries.datasets import Dataset, by_use, local_id


@dataclass(frozen=True)
class Lesson:
    question: str
    query: str
    pieces: list[str | Slot]
    resources: Resources
    """In the order of their names, so that the order tells nothing of the query."""


class Course:
    def __init__(self, dataset: Dataset, limit: int | None, seed: int) -> None:
        self._dataset = dataset
        self._prefixes = dict(iris.PREFIXES)
        self.lessons = dataset.read("sparql", self._lesson, limit, seed)
        self.target = Target(prefixes=self._prefixes, relations=self.used("relation"))

    def used(self, role: Role) -> list[Resource]:
        return by_use(resource for lesson in self.lessons for resource in lesson.resources[role])

    def vocabulary(self, encoder: Encoder) -> Vocabulary:
        """What the queries use, and then whatever else has a label."""
        relations = {resource.id for resource in self.target.relations}
        labelled = [Resource(*pair) for pair in self._dataset.labels.items() if pair[0] not in relations]
        properties = [own for own in labelled if own.id[:1] == "P" and own.id[1:].isdigit()]
        things = [*self.used("entity"), *self.used("class"), *sorted(set(labelled) - set(properties))]
        return Vocabulary(
            Listed(things, encoder),
            Listed([*self.target.relations, *properties], encoder),
            Listed(self.used("class"), encoder),
        )

    def _lesson(self, question: Question, query: str) -> Lesson:
        tokens, name = canonical(query), self._dataset.name
        if not tokens or tokens[0].text not in ("select", "ask"):
            raise InputError("it is not a SELECT or ASK query.")
        declared = {namespace: prefix for prefix, namespace in declarations(tokenize(query))[0].items()}
        for token in tokens:
            namespace = iris.split(token.text[1:-1])[0]
            if token.kind == "iri" and namespace not in self._prefixes.values():
                prefix = declared.get(namespace, "")
                is_free = prefix.isascii() and prefix.isalpha() and prefix not in self._prefixes
                self._prefixes[prefix if is_free else f"n{len(self._prefixes)}"] = namespace
        placed = roles(tokens, lambda iri: relation_words(name("relation", iri)) in TYPING_WORDS)
        resources: dict[Role, set[Resource]] = {"entity": set(), "class": set(), "relation": set()}
        for at, role in placed.items():
            iri = tokens[at].text[1:-1]
            resources[role].add(Resource(local_id(iri), name(role, iri)))
        listed = {role: sorted(own, key=lambda one: (one.name, one.id)) for role, own in resources.items()}
        return Lesson(question.question, query, list(pieces(tokens, placed, self._prefixes, name)), listed)


def in_namespace(role: Role, namespace: str, resource: Resource) -> str:
    """A resource of a course's vocabulary, in SPARQL."""
    return f"<{namespace}{resource.id}>"

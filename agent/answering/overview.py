"""What a graph holds, for a person or an agent about to ask it something."""

from __future__ import annotations

from pydantic import BaseModel

from retriever.graph import Graph

_RELATIONS = 300
_NAMES = 3


class RelationOverview(BaseModel):
    """`name` is what a plan calls it. `subjects` and `objects` are its busiest."""

    name: str
    facts: int
    timing: str
    subjects: list[str]
    objects: list[str]


class Overview(BaseModel):
    name: str
    facts: int
    entities: int
    time_span: list[str] | None
    relations: list[RelationOverview]
    relations_total: int
    examples: list[str]


def overview(name: str, graph: Graph, examples: list[str]) -> Overview:
    profile, relations = graph.profile, commonest_relations(graph)
    return Overview(
        name=name,
        facts=sum(relation.facts for relation in profile.relations),
        entities=profile.entities,
        time_span=[str(time) for time in profile.span] if profile.span else None,
        relations=[_relation(graph, relation) for relation in relations[:_RELATIONS]],
        relations_total=len(relations),
        examples=examples,
    )


def commonest_relations(graph: Graph) -> list[int]:
    return [relation for relation in graph.profile.by_size if graph.profile.relations[relation].facts]


def _relation(graph: Graph, relation: int) -> RelationOverview:
    profile = graph.profile.relations[relation]
    shares = {"point": profile.point, "interval": profile.interval, "undated": profile.undated}
    subjects, objects = (
        [graph.terms.name(term) for term in graph.profile.examples(2 * relation + end)[:_NAMES]]
        for end in (0, 1)
    )
    return RelationOverview(
        name=graph.relations.ref(relation),
        facts=profile.facts,
        timing=max(shares, key=shares.__getitem__),
        subjects=subjects,
        objects=objects,
    )

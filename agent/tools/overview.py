"""What an index holds, for a person or an agent about to ask it something."""

from __future__ import annotations

from contextlib import suppress
from functools import cache, cached_property

from pydantic import BaseModel

from agent.resources import Resources
from agent.tools.tables import TableOverview, table_overview
from indices.errors import InputError
from indices.summary import MOST_CELLS_VIEWED
from indices.time.value import Time
from retriever.linking.lookup import class_terms
from retriever.plan import nodes as n
from retriever.result import Evidence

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
    """The graph view of large tables is not made for this, and its counts are then 0."""

    name: str = ""
    facts: int = 0
    entities: int = 0
    time_span: list[str] | None = None
    relations: list[RelationOverview] = []
    relations_total: int = 0
    tables: list[TableOverview] = []
    examples: list[str] = []


class Describer:
    """Threads may share it. Each part is worked out once."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self.table = cache(self._table)
        self.sample_fact = cache(self._sample_fact)

    def overview(self) -> Overview:
        index, graph = self._resources.index, self._resources.graph
        tables = [self.table(table.name) for table in index.tables]
        cells = sum(table.rows * len(table.columns) for table in tables)
        if not index.has_graph and cells > MOST_CELLS_VIEWED:
            return Overview(tables=tables)
        profile = graph.profile
        return Overview(
            facts=sum(relation.facts for relation in profile.relations),
            entities=profile.entities,
            time_span=[str(time) for time in profile.span] if profile.span else None,
            relations=[self.relation(relation) for relation in self.relations[:_RELATIONS]],
            relations_total=len(self.relations),
            tables=tables,
        )

    @cached_property
    def relations(self) -> list[int]:
        """The largest first."""
        profile = self._resources.graph.profile
        return [relation for relation in profile.by_size if profile.relations[relation].facts]

    @cached_property
    def classes(self) -> list[int]:
        return class_terms(self._resources.graph)

    def relation(self, relation: int) -> RelationOverview:
        graph = self._resources.graph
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

    def _table(self, name: str) -> TableOverview:
        return table_overview(self._resources.index.tables, name)

    def _sample_fact(self, relation: int) -> Evidence | None:
        """One that the graph holds, unless an endpoint cannot give one in time."""
        graph = self._resources.graph
        session = graph.session(Time.today(), self._resources.settings.time_limit)
        for subject in graph.profile.examples(2 * relation)[:1]:
            with suppress(InputError):
                match = n.Match(n.Term(graph.terms.ref(subject)), (graph.relations.ref(relation),), None)
                return next(iter(session.run(match, 1).evidence), None)
        return None

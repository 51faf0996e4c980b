"""The tools. A method's docstring and annotations are what a model or an MCP client is told of it."""

from collections.abc import Callable
from threading import Event
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field

from agent.answering.answer import Answer
from agent.limits import check_question
from agent.querying import plan_of, run_query
from agent.resources import Resources
from agent.tools.overview import Describer, Overview
from agent.tools.tables import Rows, first_rows
from indices.errors import InputError
from indices.time.value import Time
from retriever.graph import Session
from retriever.linking.lookup import FoundName, look_up
from retriever.plan import nodes as n

NameText = Annotated[str, Field(description="A name or a value, part of one, or a misspelling.")]
Sampled = Annotated[str, Field(description="A table, a relation, or the name or id of a thing.")]
Topic = Annotated[str, Field(description="A question or a topic, with any names and times.")]
Limit = Annotated[int, Field(ge=1, le=100)]
Groups = Annotated[int, Field(ge=1, le=30, description="Groups for each sub-question.")]


class FoundValue(BaseModel):
    table: str
    column: str
    value: str
    rows: int
    score: float


class FoundNames(BaseModel):
    """`names` are things of the graph, and `values` are cells of tables."""

    names: list[FoundName]
    values: list[FoundValue] = []


class Helpers(NamedTuple):
    """The work of routes, which the tools may not import."""

    search: Callable[[str, int, Session], BaseModel]
    predict: Callable[[str, n.Plan, Session], Answer]
    draft: Callable[[], Answer] | None


class Toolbox:
    """For one caller's time and `stop`. Each tool only reads, and raises InputError for a bad argument."""

    def __init__(
        self, resources: Resources, describer: Describer, helpers: Helpers, as_of: Time, stop: Event | None
    ) -> None:
        self._resources, self._describer, self._helpers = resources, describer, helpers
        self._as_of, self._stop = as_of, stop

    def describe_graph(self) -> Overview:
        """The data's size and time span, its relations, and its tables with their columns."""
        return self._describer.overview()

    def find_names(self, text: NameText, limit: Limit = 10) -> FoundNames:
        """Find how the data spells a name or a value. An `id` serves as a name in a plan, and as a pick."""
        resources = self._resources
        check_question(text, resources.settings)
        cells = resources.cells.link(text, limit) if resources.has_tables else []
        values = [
            FoundValue(table=own.table, column=own.column, value=own.value, rows=own.rows, score=own.score)
            for own in cells
        ]
        has_names = resources.has_own_facts or resources.index.has_graph
        return FoundNames(names=look_up(resources.graph, text, limit) if has_names else [], values=values)

    def sample_rows(self, name: Sampled, limit: Limit = 10) -> Rows:
        """The first rows of a table, or some facts of a relation or about a thing."""
        resources, graph = self._resources, self._resources.graph
        check_question(name, resources.settings)
        if resources.index.tables.find(name) is not None:
            return first_rows(resources.index.tables, name, limit)
        if graph.relations.find(name) is not None:
            plan: n.Facts = n.Match(None, (name,), None)
        elif graph.terms.find(name):
            plan = n.FactSet("or", (n.Match(n.Term(name), (), None), n.Match(None, (), n.Term(name))))
        else:
            raise InputError(f"There is no table, relation or name {name!r}. Try find_names.")
        result = self._session().run(plan, limit)
        return Rows(
            columns=["subject", "relation", "object", "start", "end", "qualifiers"],
            rows=[
                [
                    *(fact.subject, fact.relation, fact.object, fact.start),
                    "ongoing" if fact.ongoing else fact.end,
                    "; ".join(f"{key}: {value}" for key, value in fact.qualifiers.items()) or None,
                ]
                for fact in result.evidence
            ],
            total=result.evidence_total,
        )

    def search_facts(self, text: Topic, limit: Groups = 15) -> BaseModel:
        """The facts nearest in meaning, grouped by triple. A sample to read, not an exact answer."""
        check_question(text, self._resources.settings)
        return self._helpers.search(text, limit, self._session())

    def run_plan(self, plan: str) -> Answer:
        """Run a plan exactly, and get the answer with its evidence."""
        return run_query(plan, "plan", self._resources, self._as_of, self._stop)

    def run_sql(self, sql: str) -> Answer:
        """Run one SELECT in DuckDB's dialect, over the tables or over `facts`."""
        return run_query(sql, "sql", self._resources, self._as_of, self._stop)

    def run_sparql(self, query: str) -> Answer:
        """Run a read-only SPARQL query. The first column gives the `answers`, and `table` has all columns."""
        return run_query(query, "sparql", self._resources, self._as_of, self._stop)

    def draft_query(self) -> Answer:
        """Have the writer that was tuned on this graph draft a query for the question, and run it."""
        if self._helpers.draft is None:
            raise InputError("There is no question to draft a query for.")
        return self._helpers.draft()

    def predict_links(self, plan: str) -> Answer:
        """Run a plan with likely facts added to the known ones. Only for a question about what is likely."""
        return self._helpers.predict(plan, plan_of(plan, "plan", self._resources), self._session())

    def _session(self) -> Session:
        return self._resources.graph.session(self._as_of, self._resources.settings.time_limit, self._stop)

"""The first message for a question. Its size does not depend on the size of the data.

What is the same for every question comes first, so that a server's prefix cache can reuse it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from agent.llm.quoting import as_data, as_json, defused, shortened
from agent.resources import Resources
from agent.routes.model.examples import Examples
from agent.routes.model.guide import Guide
from agent.tools.overview import Describer
from agent.tools.tables import ColumnOverview, first_rows
from agent.understanding.turn import Turn
from agent.understanding.unmatched import nearest
from agent.verification.times import time_text
from retriever.sparql.outline import term_text
from retriever.timex.finder import find_times

_RELATIONS, _CLASSES, _TABLES, _COLUMNS = 40, 30, 16, 60
_CANDIDATES, _ROLES, _CELLS, _TIMES, _EXAMPLES, _HISTORY, _ANSWERS = 10, 6, 15, 6, 3, 3, 10
_ROWS, _WHOLE_TABLE_ROWS, _WHOLE_TABLE_LENGTH = 3, 100, 8000
_NAME_LENGTH, _TEXT_LENGTH, _QUERY_LENGTH = 200, 300, 1500
_ENDS = ("subject", "object")
_TIMINGS = {"point": "events", "interval": "periods", "undated": "undated"}


class Prompter:
    def __init__(self, resources: Resources, describer: Describer, guide: Guide) -> None:
        self._resources, self._describer, self._graph = resources, describer, resources.graph
        self._has_plans, self._has_iris = "plan" in guide.languages, "sparql" in guide.languages
        self._has_graph = resources.has_own_facts or not self._has_plans
        self._has_tables = resources.has_tables and self._has_plans

    def write(self, turn: Turn) -> str:
        sections = [self._schema]
        if taught := self._resources.taught.lines(turn.text):
            sections.append(f"What the users' own words mean: {as_json(taught, _TEXT_LENGTH)}")
        if self._has_graph:
            sections += ["\n".join(self._similar(turn)), "\n".join(self._candidates(turn))]
        if self._has_tables:
            sections.append("\n".join(self._cells(turn)))
        return "\n\n".join(filter(None, [*sections, "\n".join(self._question(turn))]))

    @cached_property
    def _schema(self) -> str:
        return "\n".join(
            [*(self._tables() if self._has_tables else ()), *(self._relations() if self._has_graph else ())]
        )

    def _tables(self) -> Iterator[str]:
        names = [table.name for table in self._resources.index.tables]
        for name in names[:_TABLES]:
            yield from self._table(name, is_alone=len(names) == 1)
        if names[_TABLES:]:
            yield f"More tables, which sample_rows shows: {as_json(names[_TABLES : 20 * _TABLES])}"

    def _table(self, name: str, is_alone: bool) -> Iterator[str]:
        table = self._describer.table(name)
        yield f"Table {_quoted(name)}: {as_json(' '.join(table.description), 4 * _TEXT_LENGTH)}"
        sample = first_rows(self._resources.index.tables, name, _WHOLE_TABLE_ROWS if is_alone else _ROWS)
        rows = [as_json(row[:_COLUMNS]) for row in sample.rows]
        is_whole = len(rows) == table.rows and sum(map(len, rows)) <= _WHOLE_TABLE_LENGTH
        yield from (_column(column, with_values=not is_whole) for column in table.columns[:_COLUMNS])
        if rest := table.columns[_COLUMNS:]:
            yield f"- and {len(rest)} more, up to {_quoted(rest[-1].name)}"
        yield "All its rows:" if is_whole else "Its first rows:"
        yield from rows if is_whole else rows[:_ROWS]

    def _relations(self) -> Iterator[str]:
        relations = self._describer.relations
        yield "The relations, each with one of its facts as [subject, object, start, end]:"
        yield from map(self._relation_line, relations[:_RELATIONS])
        if rest := len(relations[_RELATIONS:]):
            yield f"and {rest} more, which describe_graph lists"
        if classes := self._describer.classes:
            yield f"Classes: {', '.join(map(self._term, classes[:_CLASSES]))}"

    def _relation(self, relation: int) -> str:
        name = _quoted(self._graph.relations.ref(relation))
        return f"{name} {_iri(f'<{self._graph.rdf.predicate(relation)}>')}" if self._has_iris else name

    def _term(self, term: int) -> str:
        ref, name = self._graph.terms.ref(term), self._graph.terms.name(term)
        shown = _quoted(ref) if ref == name else f"{_quoted(ref)} (called {_quoted(name)})"
        return f"{shown} {_iri(term_text(self._graph, term))}" if self._has_iris else shown

    def _relation_line(self, relation: int) -> str:
        overview, profile = self._describer.relation(relation), self._graph.profile.relations[relation]
        marks = [
            f"{overview.facts} {_TIMINGS[overview.timing]}",
            *["stored both ways"] * (profile.mirrored > 0.5),
        ]
        line = f"{self._relation(relation)} ({', '.join(marks)})"
        if fact := self._describer.sample_fact(relation):
            times = [fact.start, "ongoing" if fact.ongoing else fact.end] if fact.start or fact.end else []
            qualifiers = [fact.qualifiers] if fact.qualifiers else []
            line += f": {as_json([fact.subject, fact.object, *times, *qualifiers])}"
        return (
            f"{line}; common objects {as_json(overview.objects)}"
            if profile.objects * 5 < profile.facts
            else line
        )

    @cached_property
    def _examples(self) -> Examples:
        return Examples(self._graph.encoder)

    def _similar(self, turn: Turn) -> Iterator[str]:
        if self._has_plans:
            yield "Examples from other graphs:"
            for example in self._examples.nearest(turn.text, _EXAMPLES):
                yield f"{as_data(example.question)} {example.plan}"

    def _candidates(self, turn: Turn) -> Iterator[str]:
        hints = turn.links.hints
        likely = hints.relations[:_CANDIDATES]
        if others := [own for own in likely if own not in self._describer.relations[:_RELATIONS]]:
            yield "More relations:"
            yield from map(self._relation_line, others)
        if hints.entities:
            yield "Names in the data that are like words of the question, with their numbers of facts:"
            yield from (self._entity(term, likely) for term in hints.entities[:_CANDIDATES])
        if rest := hints.entities[_CANDIDATES:]:
            yield f"and {len(rest)} more"
        if hints.unplaced:
            closest = nearest(self._resources.knowledge, hints.unplaced)
            yield f"No name is like {as_json(hints.unplaced[:_CANDIDATES])}. The closest: {as_json(closest)}"

    def _entity(self, term: int, likely: Sequence[int]) -> str:
        counts = self._graph.roles(term)
        roles = sorted(counts, key=lambda role: (role // 2 not in likely, -counts[role], role))
        places = [
            f"{_ENDS[role % 2]} of {_quoted(self._graph.relations.ref(role // 2))} ({counts[role]})"
            for role in roles[:_ROLES]
        ]
        more = [f"and {len(roles) - _ROLES} more"] * (len(roles) > _ROLES)
        return f"{self._term(term)}: {', '.join([*places, *more])}"

    def _cells(self, turn: Turn) -> Iterator[str]:
        cells = list(dict.fromkeys((own.table, own.column, own.value, own.rows) for own in turn.links.cells))
        if cells:
            yield "Cells that are like words of the question, as [table, column, value, rows]:"
            yield from map(as_json, cells[:_CELLS])

    def _question(self, turn: Turn) -> Iterator[str]:
        yield f"Today is {turn.as_of}."
        for earlier in turn.history[-_HISTORY:]:
            yield f"Earlier question: {as_json(earlier, _TEXT_LENGTH)}"
        if turn.history and (previous := turn.previous):
            if previous.query:
                yield f"The last query: {as_json(previous.query, _QUERY_LENGTH)}"
            yield f"The last answer: {as_json(previous.answers[:_ANSWERS] or previous.text, _TEXT_LENGTH)}"
        if turn.picks:
            yield f"Of several with one name, the user means {as_json(turn.picks[-_CANDIDATES:])}."
        if self._has_plans and self._has_graph:
            for mention in [own for own in find_times(turn.text, turn.as_of) if not own.bare_number][:_TIMES]:
                words = turn.text[mention.value_start : mention.end]
                yield f"The time {_quoted(words)} is written {time_text(mention)}"
        if (parts := turn.parts) and self._has_graph:
            yield f"The words {_quoted(f'{parts.joint} {parts.anchor}')} give a time by naming another fact."
        yield f"Question: {as_data(turn.text)}"


def _column(column: ColumnOverview, with_values: bool) -> str:
    parts = [f"- {_quoted(column.name)} {column.type}"]
    if with_values and column.values:
        is_all = column.different == len(column.values)
        parts.append(
            f"{'one of' if is_all else f'{column.different} values such as'} {as_json(column.values)}"
        )
    elif with_values and column.range:
        parts.append(f"from {as_json(column.range[0])} to {as_json(column.range[1])}")
    return ", ".join([*parts, *[f"{column.missing} empty"] * bool(column.missing and with_values)])


def _quoted(name: str) -> str:
    return as_data(shortened(name, _NAME_LENGTH))


def _iri(text: str) -> str:
    return defused(text if len(text) <= _TEXT_LENGTH else f"{text[:_TEXT_LENGTH]}…")

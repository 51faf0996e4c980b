"""The `Session` of a graph whose facts are on an endpoint."""

from __future__ import annotations

from concurrent.futures import CancelledError
from dataclasses import replace
from functools import cache
from threading import Event
from typing import NamedTuple

import numpy as np

from indices.facts.timing import WITH_END, Timing
from indices.rdf.layout import Layout
from indices.rdf.triples import Literal, Node
from indices.time.value import Precision, Time
from retriever.execution import doubts, notes, wikibase
from retriever.execution.answers import result_table
from retriever.execution.arrays import Ints
from retriever.execution.citing import interval_text
from retriever.execution.glossary import IndexGlossary
from retriever.execution.resolving import term_ids
from retriever.execution.rows import IS_ONGOING
from retriever.execution.session import listed
from retriever.execution.windows import windows
from retriever.graph import EVIDENCE_LIMIT, TIME_LIMIT, Graph, NotExpressibleError
from retriever.plan import nodes as n
from retriever.plan.operators import is_relational
from retriever.plan.printer import digits
from retriever.plan.reading import to_english
from retriever.plan.rows import Rows
from retriever.plan.walk import children, walk
from retriever.remote.evidence import Trace, chronology, is_latest_first, nearest
from retriever.remote.fetching import MOST_ROWS, Fact, Fetcher, number
from retriever.remote.rows import RemoteRows
from retriever.result import Evidence, Result, Window
from retriever.sparql.compiling.queries import to_sparql


class _Answer(NamedTuple):
    name: str
    id: str
    node: Node | None = None
    fact: Fact | None = None
    measure: float = 0


class RemoteSession:
    def __init__(
        self, graph: Graph, as_of: Time, time_limit: float = TIME_LIMIT, stop: Event | None = None
    ) -> None:
        self._graph, self._stop = graph, stop
        self._fetcher = Fetcher(graph, as_of, time_limit, stop)
        self._rows = cache(lambda plan: RemoteRows(self._fetcher, self, plan))

    def size(self, plan: n.Plan) -> int:
        self._start()
        if is_relational(plan):
            rows = self._rows(plan)
            return len(rows.nodes() if isinstance(plan, Rows) else rows.result().answers)
        if isinstance(plan, n.Term):
            return len(term_ids(self._graph, plan.ref))
        return len(self._answers(plan)) if isinstance(plan, n.Number | n.Truth) else self._fetcher.size(plan)

    def term_ids(self, plan: n.Terms) -> Ints:
        self._start()
        if isinstance(plan, n.Term):
            return term_ids(self._graph, plan.ref)
        rows = self._fetcher.solve(self.sparql(plan)).rows
        found = {self._graph.rdf.term(node) for node, *_ in rows if node is not None}
        return np.array(sorted(term for term in found if term is not None), np.int64)

    def answers(self, plan: n.Plan) -> list[str]:
        self._start()
        if is_relational(plan):
            return self._rows(plan).result().answers
        return [] if self._may_be_so(plan) else [answer.name for answer in self._answers(plan)]

    def run(self, plan: n.Plan, evidence_limit: int = EVIDENCE_LIMIT) -> Result:
        self._start()
        if self._graph.rdf.is_wikibase:
            wikibase.check_units(self._graph, plan, self._units)
        if is_relational(plan):
            result = self._rows(plan).result()
            return replace(result, notes=result.notes + self._value_notes(plan), reading=self._reading(plan))
        if self._may_be_so(plan):
            return wikibase.undecided(self._reading(plan))
        found, trace = self._answers(plan), Trace(self._fetcher, plan)
        if isinstance(plan, n.Terms) and not isinstance(plan, n.Keys):
            found = _supported(found, trace, isinstance(plan, n.Ends) and is_latest_first(plan.facts))
        facts, own, total = trace.evidence() if found else ([], 0, 0)
        names = [answer.name for answer in found]
        told = list(dict.fromkeys(self._open_ends(facts[:own]) + trace.notes))
        told += self._left_out(plan) + self._value_notes(plan) if found else []
        if isinstance(plan, n.Terms) and any(layout.unknown for layout in self._layouts(plan).values()):
            told = told + wikibase.unknown_values(self._fetcher.size(plan) - len(found))
        return Result(
            answers=names,
            answer_ids=[answer.id for answer in found],
            dates=[_date(answer.fact) for answer in found],
            table=result_table(plan, names, [a.measure for a in found])
            if isinstance(plan, n.Table)
            else None,
            evidence=[self._cited(facts[at]) for at in listed(len(facts), own, evidence_limit).tolist()],
            evidence_total=total,
            notes=told,
            reading=self._reading(plan),
            doubtful=[] if found else self._doubtful(plan),
        )

    def _may_be_so(self, plan: n.Plan) -> bool:
        return self._graph.rdf.is_wikibase and wikibase.may_be_so(self._graph, self, plan)

    def _layouts(self, plan: n.Plan) -> dict[str, Layout]:
        """Those of the plan's relations, by name, if the graph is Wikibase's."""
        graph = self._graph
        relations = doubts.relations_in(graph, plan) if graph.rdf.is_wikibase else []
        return {graph.relations.name(own): graph.rdf.layout(own) or Layout() for own in relations}

    def _units(self, plan: n.Facts) -> list[str]:
        """All that the relations have, since the endpoint is not asked for those of the facts."""
        if isinstance(plan, n.Match):
            layouts = self._layouts(replace(plan, subject=None, object=None))
            return [unit for layout in layouts.values() for unit in layout.units]
        return [unit for own in children(plan) if isinstance(own, n.Facts) for unit in self._units(own)]

    def _value_notes(self, plan: n.Plan) -> list[str]:
        if not all(node.relations for node in walk(plan) if isinstance(node, n.Match)):
            return []
        layouts = self._layouts(plan)
        units = [
            wikibase.unit_note(name, " or ".join(filter(None, layout.units)), layout.normalised)
            for name, layout in layouts.items()
            if layout.units
        ]
        return units + [wikibase.julian_note()] * any(layout.julian for layout in layouts.values())

    def _reading(self, plan: n.Plan) -> str:
        return to_english(plan, IndexGlossary(self._graph, self._fetcher.spans))

    def _left_out(self, plan: n.Plan) -> list[str]:
        return notes.unknown_times(doubts.left_out(self._graph, plan, self._fetcher.size))

    def _doubtful(self, plan: n.Plan) -> list[Evidence]:
        if (widened := doubts.undecided(self._graph, plan, self._fetcher.size)) is None:
            return []
        facts = Trace(self._fetcher, widened).evidence()[0]
        uncertain = [fact for fact in facts if fact.stored.timing in doubts.UNCERTAIN]
        return list(map(self._cited, uncertain[: doubts.MOST_SHOWN]))

    def nearby(self, plan: n.Plan, limit: int = 3) -> list[Evidence]:
        self._start()
        if limit <= 0 or is_relational(plan):
            return []
        return list(map(self._cited, nearest(self._fetcher, plan, limit)))

    def windows(self, plan: n.Plan) -> list[Window]:
        self._start()
        return windows(self._fetcher.spans, plan)

    def sparql(self, plan: n.Plan) -> str:
        if is_relational(plan):
            return self._rows(plan).query.text
        if self._may_be_so(plan):
            raise NotExpressibleError("An ASK cannot say that the value is unknown.")
        return to_sparql(plan, self._graph, self._fetcher.as_of)

    def check_stop(self) -> None:
        if self._stop and self._stop.is_set():
            raise CancelledError("The question was stopped.")

    def _start(self) -> None:
        self.check_stop()
        self._fetcher.start_clock()

    def _answers(self, plan: n.Plan) -> list[_Answer]:
        fetcher = self._fetcher
        if isinstance(plan, n.Keys) and not isinstance(n.grouping(plan.table).key, Precision):
            return self._answers(plan.table)
        if isinstance(plan, n.Facts):
            return self._facts(plan)
        if isinstance(plan, n.Times):
            spans = fetcher.spans(plan)
            return [_Answer(text, text) for text in map(spans.text, spans.distinct().tolist())]
        found = fetcher.solve(to_sparql(plan, self._graph, fetcher.as_of))
        if found.truth is not None:
            word = "yes" if found.truth else "no"
            return [_Answer(word, word)]
        rows = [row for row in found.rows if row[0] is not None]
        if isinstance(plan, n.Number):
            return [_Answer(text := digits(number(row[0])), text) for row in rows]
        is_text = isinstance(plan, n.Truth) or (
            isinstance(plan, n.Table) and isinstance(n.grouping(plan).key, Precision)
        )
        answers = []
        for node, *rest in rows:
            name, id = (node.value,) * 2 if is_text and isinstance(node, Literal) else fetcher.spelled(node)
            answers.append(_Answer(name, id, node, None, number(rest[0]) if rest else 0))
        return answers if isinstance(plan, n.Table) else sorted(answers, key=self._position)

    def _position(self, answer: _Answer) -> tuple[int, str]:
        term = None if answer.node is None else self._graph.rdf.term(answer.node)
        return len(self._graph.terms) if term is None else term, answer.id

    def _facts(self, plan: n.Facts) -> list[_Answer]:
        answers: dict[object, _Answer] = {}
        spelled = self._fetcher.spelled
        for fact in self._fetcher.facts(plan, MOST_ROWS + 1):
            ends = frozenset(fact[:2]) if fact.linked else fact[:2]
            parts = spelled(fact.subject), self._fetcher.relation(fact.relation), spelled(fact.object)
            name, id = map(" | ".join, zip(*parts, strict=True))
            answers.setdefault((ends, fact.relation, fact.stored, fact.repeat), _Answer(name, id, None, fact))
        return list(answers.values())

    def _open_ends(self, own: list[Fact]) -> list[str]:
        if not (lacking := [fact for fact in own if fact.stored.timing not in (*WITH_END, Timing.UNDATED)]):
            return []
        first = self._cited(lacking[0])
        return notes.no_end(first.subject, first.relation, first.object, len(lacking))

    def _cited(self, fact: Fact) -> Evidence:
        spelled, period = self._fetcher.spelled, fact.stored
        return Evidence(
            spelled(fact.subject)[0],
            self._fetcher.relation(fact.relation)[0],
            spelled(fact.object)[0],
            str(period.start) if period.start else None,
            str(period.end) if period.end else None,
            self._graph.rdf.source.endpoint or "",
            ongoing=bool(IS_ONGOING[period.timing]),
        )


def _supported(answers: list[_Answer], trace: Trace, latest_first: bool) -> list[_Answer]:
    """Each answer with its earliest fact, in the order of these. Those without one come last."""
    first: dict[Node | None, Fact] = {}
    for end, fact in sorted(trace.supports, key=lambda pair: chronology(pair[1]), reverse=latest_first):
        first.setdefault(fact.subject if end == "subject" else fact.object, fact)
    known = [answer._replace(fact=first[answer.node]) for answer in answers if answer.node in first]
    known.sort(key=lambda answer: chronology(first[answer.node]), reverse=latest_first)
    return known + [answer for answer in answers if answer.node not in first]


def _date(fact: Fact | None) -> str | None:
    if fact is None or fact.seen.timing == Timing.UNDATED:
        return None
    return interval_text(*(str(time) if time else None for time in (fact.seen.start, fact.seen.end)))

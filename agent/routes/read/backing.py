"""The facts on a sheet that may back an answer, and their like in the whole index."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agent.routes.read.gathering import Gathered, asked_relations
from agent.routes.read.prompt import Sheet
from indices.index import Index
from indices.storage.arrays import Array
from retriever.execution.doubts import MOST_SHOWN, UNCERTAIN
from retriever.execution.session import LocalSession
from retriever.groups.naming import holding, rows_naming, with_one_of
from retriever.groups.query import Hit
from retriever.result import Evidence


class Shown(NamedTuple):
    number: int
    row: int
    fact: Evidence
    hit: Hit


class Backing:
    def __init__(self, index: Index, session: LocalSession, gathered: Gathered, sheet: Sheet) -> None:
        self.index = index
        self.session = session
        self.steps = gathered.steps
        self.query = gathered.query
        relations = asked_relations(self.steps, self.query, gathered.found)
        numbered = dict(enumerate(sheet.rows, 1))
        rows = np.array(sheet.rows, np.int64)
        self._holders = [
            set(rows[holding(index, rows, [name]).names > 0].tolist()) for name in self.query.names
        ]
        # A question about an event often names one participant's role and asks for another.
        if relations & (roles := {at for at, p in enumerate(index.profile.relations) if p.of_event}):
            relations |= roles
        self.shown = [
            Shown(number, row, sheet.facts[number - 1], hit)
            for hit in gathered.found.hits
            if hit.pattern.relation in relations
            for number, row in numbered.items()
            if row in hit.rows
        ]
        """Each passes the time limits. The best group's come first."""

    def hold_the_names(self, shown: Sequence[Shown]) -> bool:
        """Whether the facts, between them, hold every name of the question."""
        rows = {each.row for each in shown}
        return bool(rows) and all(rows & holders for holders in self._holders)

    def could_answer(self) -> bool:
        """A time or a yes rests on one fact alone."""
        if self.steps.classes.wants in ("time", "yes/no"):
            return any(self.hold_the_names([each]) for each in self.shown)
        return self.hold_the_names(self.shown)

    def is_absent(self) -> bool:
        """Whether the whole index lacks what is sought. The sheet cannot show that: it may have been cut."""
        return not len(self.session.passing(self._sought(), self.query.limits))

    def doubtful(self) -> list[Evidence]:
        """A few facts that would be what is sought, if their unknown times fitted."""
        if not self.query.limits:
            return []
        rows = self.session.may_pass(self._sought(), self.query.limits)
        return self.session.cite(rows[np.isin(self.index.facts.timing[rows], list(UNCERTAIN))][:MOST_SHOWN])

    def _sought(self) -> Array:
        names, facts, relations = self.query.names, self.index.facts, list(self.query.relations)
        rows = rows_naming(self.index, names) if names else facts.match(None, relations or None, None)
        if relations and not self.query.broad:
            rows = rows[np.isin(facts.relation[rows], relations)]
        rows = rows[holding(self.index, rows, names).names >= min(len(names), 2)]
        return self._of_the_class(rows)

    def _of_the_class(self, rows: Array) -> Array:
        return rows if self.query.members is None else with_one_of(self.index, rows, self.query.members)

    def alike(self, hit: Hit) -> Array:
        """Every fact that has the hit's pattern and names and passes the limits, in time order."""
        relation, *ends = hit.pattern
        subjects, objects = (None if end is None else np.array([end]) for end in ends)
        rows = self.index.facts.match(subjects, [relation], objects)
        if names := self.query.names:
            if subjects is None and objects is None:
                rows = np.intersect1d(rows, rows_naming(self.index, names))
            rows = rows[holding(self.index, rows, names).names >= hit.names]
        rows = self._of_the_class(rows)
        return self.session.passing(rows, self.query.limits, started=self.query.order is not None)

    def extreme(self, rows: Array) -> Array:
        """The first or last of facts in time order, as the question asks, with all that tie."""
        rows = rows[::-1] if self.query.order == "last" else rows
        starts = self.index.facts.start[rows]
        return rows[starts == starts[0]] if len(rows) else rows

"""The `plan` route without a model: the local planner reads the question, and its plan is run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from typing import TYPE_CHECKING, Literal, TypeVar

from agent.answering import declines
from agent.answering.offers import offer_of, picked_query, with_offers
from agent.answering.results import from_result, is_supported, with_note
from agent.resources import Resources
from agent.routes.planner.local import LocalPlanner
from agent.routes.planner.shapes import reranked
from agent.routes.protocol import Attempt, Draft, Earlier
from agent.understanding.context import Context
from agent.understanding.decision import Choice, Decision
from agent.understanding.turn import Turn
from indices.time.value import Time
from retriever.graph import Session
from retriever.plan.parser import parse

if TYPE_CHECKING:
    from agent.routes.planner.tables.route import TableRoute

_RIVAL = 0.8
_UNSUPPORTED = "I did not understand the question: the reading that I found rests on no fact in the graph."


T = TypeVar("T")
Source = Literal["tables", "graph"]


def _first_understood(outcomes: Iterable[T], decision_of: Callable[[T], Decision | None]) -> T:
    """Or else the first that can say what it lacked."""
    declined = []
    for outcome in outcomes:
        decision = decision_of(outcome)
        if decision is None or decision.outcome != "not_understood":
            return outcome
        declined.append((bool(decision.unplaced or decision.choices), outcome))
    return max(declined, key=lambda own: own[0])[1]


def _weighed(turn: Turn, on_tables: Attempt, on_graph: Attempt) -> Attempt:
    """The graph view is a second opinion on a table that flags have shaped.

    Its answer stands only if an offered reading that leaves out no word gives it too. If it differs from an
    answer that passed over a word, or from the readings that are offered, it is offered first.
    """
    mine, theirs = on_tables.answer, on_graph.answer
    if not theirs.answers or set(theirs.answers) == set(mine.answers):
        return on_tables
    if mine.status == "not_understood":
        from agent.routes.planner.tables.accounting import LEAVES_OUT

        queries = (picked_query(turn.text, [own.id]) for own in mine.choices if LEAVES_OUT not in own.hint)
        results = (set(turn.session.answers(parse(query.text, 200))) for query in queries if query)
        if set(theirs.answers) in results:
            return on_graph
        if theirs.confidence < _RIVAL or not mine.choices:
            return on_tables
        return _in_two_ways(turn, (*offer_of(theirs, ""), *mine.choices))
    if not (on_tables.decision and (words := on_tables.decision.unplaced)) or theirs.confidence < _RIVAL:
        return on_tables
    return _in_two_ways(turn, (*offer_of(theirs, ""), *offer_of(mine, f'passes over "{words[0]}"')))


def _in_two_ways(turn: Turn, choices: tuple[Choice, ...]) -> Attempt:
    declined = with_offers(declines.refused(turn.text, "I read the question in two ways.", "plan"), choices)
    return Attempt(answer=declined, decision=Decision("not_understood", 0.0, choices=tuple(declined.choices)))


class PlannerRoute:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources

    @cached_property
    def planner(self) -> LocalPlanner:
        return LocalPlanner(self._resources.knowledge, self._resources.settings.threshold)

    def recall(
        self,
        history: Sequence[str],
        as_of: Time,
        session: Session,
        picks: Sequence[str],
        shown: str | None = None,
    ) -> Context:
        """What a follow-up may refer to in the graph."""
        return self.planner.recall(history, as_of, session, picks, shown) if history else Context()

    @cached_property
    def _tables(self) -> TableRoute:
        from agent.routes.planner.tables.route import TableRoute

        return TableRoute(self._resources)

    @cached_property
    def sources(self) -> tuple[Source, ...]:
        """What a question is put to. docs/planner.md says when the graph view of a table is asked."""
        resources = self._resources
        if not resources.has_tables:
            return ("graph",)
        tables = list(resources.index.tables)
        is_taught = "planner" in resources.index.parts.cards() or resources.settings.aliases
        if is_taught or any(
            own.meaning.period_relation or (own.flags and own.meaning.participants) for own in tables
        ):
            return "graph", "tables"
        return ("tables", "graph") if resources.has_own_facts else ("tables",)

    def examples(self, count: int) -> list[str]:
        """Questions about this index that the route answers."""
        found: list[str] = []
        for source in self.sources:
            if len(found) < count:
                found += (self._tables if source == "tables" else self.planner).examples(count - len(found))
        return found

    def choices(self, turn: Turn) -> Sequence[Choice]:
        """What the route would offer for the question."""
        deciders = (self._tables.decide if own == "tables" else self.decide for own in self.sources)
        return _first_understood((decide(turn) for decide in deciders), lambda decision: decision).choices

    def decide(self, turn: Turn) -> Decision:
        """How the question reads over the graph."""
        readings = self.planner.read(turn.links.linked, turn.session, turn.picks)
        if (shapes := self._resources.shapes) and shapes.weight and len(readings.ranked) > 1:
            ranked = reranked(readings.ranked, shapes.chances(turn.text), shapes.weight)
            readings = readings._replace(ranked=ranked)
        return self.planner.decide(readings)

    def propose(self, turn: Turn, draft: Draft | None, earlier: Earlier) -> Attempt:
        attempts = (
            self._tables.attempt(turn) if own == "tables" else self._on_graph(turn) for own in self.sources
        )
        attempt = _first_understood(attempts, lambda attempt: attempt.decision)
        if (
            self.sources[0] == "graph"
            and attempt.answer.answers
            and attempt.decision
            and attempt.decision.unplaced
        ):
            # The graph has declined, so the tables may not pass over a word.
            return self._on_graph(turn)
        is_shaped = self.sources == ("tables",) and any(own.flags for own in self._resources.index.tables)
        if is_shaped and attempt.answer.status != "ambiguous":
            return _weighed(turn, attempt, self._on_graph(turn))
        return attempt

    def _on_graph(self, turn: Turn) -> Attempt:
        decision, graph, settings = (
            self.decide(turn),
            self._resources.graph,
            self._resources.settings,
        )
        if decision.plan is not None:
            result = turn.session.run(decision.plan, settings.max_evidence)
            answer = from_result(
                turn.text, decision.plan, result, decision.confidence, turn.session, settings.max_names
            )
            answer = reduce(with_note, decision.notes, answer)
            if not is_supported(decision.plan, result):
                answer, decision = declines.refused(turn.text, _UNSUPPORTED), replace(decision, is_sure=False)
        elif decision.outcome == "ambiguous":
            answer = declines.ambiguous(turn.text, decision, turn.picks, graph, settings.max_names)
        else:
            answer = declines.not_understood(turn.text, decision, graph)
        return Attempt(answer=answer, decision=decision)

    def verify(self, turn: Turn, draft: Draft, earlier: Earlier) -> Draft:
        return draft

"""Answers from an index's tables, offers readings that rest on a guess, or declines."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

from agent.answering import declines
from agent.answering.answer import Answer
from agent.answering.offers import MOST_OFFERS, Query, offer, with_offers
from agent.answering.results import from_result, with_note
from agent.answering.wording import listed, sentence
from agent.resources import Resources
from agent.routes.planner.tables.about import about_the_data
from agent.routes.planner.tables.actions import flattened
from agent.routes.planner.tables.building import build
from agent.routes.planner.tables.catalog import Catalog
from agent.routes.planner.tables.examples import suggestions
from agent.routes.planner.tables.mentions import Mention
from agent.routes.planner.tables.namesakes import namesakes
from agent.routes.planner.tables.planner import Asking, Reading, TablePlanner
from agent.routes.planner.tables.reader import MOST_TOKENS, Reader
from agent.routes.protocol import Attempt
from agent.understanding.decision import Choice, Decision
from agent.understanding.picks import DATE_ORDERS
from agent.understanding.turn import Turn
from indices.errors import InputError
from indices.time.value import Time
from retriever.graph import TimeLimitError
from retriever.plan import nodes as n
from retriever.plan.glossary import Glossary
from retriever.plan.printer import to_text
from retriever.plan.reading import to_english
from retriever.plan.walk import replaced, walk
from retriever.relational.values import CannotComputeError
from retriever.timex.finder import find_times

_SURE_EXAMPLE = 0.8
_WORTH_OFFERING = 0.02
_LISTED = 12


class _Nouns(Glossary):
    def __init__(self, catalog: Catalog) -> None:
        self._nouns = {own.name: own.schema.noun for own in catalog.tables}

    def noun(self, table: str) -> str | None:
        own = self._nouns.get(table)
        return own if own and own != "row" and list(self._nouns.values()).count(own) == 1 else None


class TableRoute:
    """Threads may share it."""

    def __init__(self, resources: Resources) -> None:
        self._resources, self._settings = resources, resources.settings
        self.planner = TablePlanner(Reader(resources.index, resources.cells), self._settings.threshold)

    def attempt(self, turn: Turn) -> Attempt:
        if about := about_the_data(turn.text, self._resources.index, self._settings.max_names):
            return Attempt(answer=about, decision=Decision("planned", 1.0, is_sure=True))
        decision, reading = self._decided(turn)
        if decision.outcome == "ambiguous":
            answer = declines.ambiguous(
                turn.text, decision, (), self._resources.graph, self._settings.max_names
            )
            return Attempt(answer=answer, decision=decision)
        if decision.plan is None or reading is None:
            return Attempt(answer=self._declined(turn, decision), decision=decision)
        try:
            result = turn.session.run(decision.plan, self._settings.max_evidence)
        except TimeLimitError:
            raise
        except InputError as error:
            cause = (
                str(error)
                if isinstance(error, CannotComputeError)
                else f"I could not run what I read. {error}"
            )
            return Attempt(
                answer=declines.refused(turn.text, cause, "plan"), decision=Decision("not_understood", 0.0)
            )
        answer = from_result(
            turn.text, decision.plan, result, decision.confidence, turn.session, self._settings.max_names
        )
        for correction in reading.corrections:
            answer = with_note(answer, correction)
        return Attempt(answer=answer, decision=decision)

    def decide(self, turn: Turn) -> Decision:
        return self._decided(turn)[0]

    def _decided(self, turn: Turn) -> tuple[Decision, Reading | None]:
        day_first = next((DATE_ORDERS[pick] for pick in reversed(turn.picks) if pick in DATE_ORDERS), None)
        previous = (
            turn.previous
            if turn.previous and turn.history and turn.previous.question == turn.history[-1]
            else None
        )
        deadline = time.monotonic() + self._settings.time_limit
        asking = Asking(turn.as_of, turn.session, deadline, day_first, previous.query if previous else None)
        readings = self.planner.read(turn.text, turn.history, asking)
        if not readings:
            return Decision("not_understood", 0.0), None
        best = readings[0]
        if not self.planner.is_answer(best):
            likely = (own for own in readings if own is best or own.confidence > _WORTH_OFFERING)
            offers = [
                self._offer(turn, own) for own in islice(filter(partial(_runs, turn), likely), MOST_OFFERS)
            ]
            confidence = (
                min(best.confidence, self.planner.threshold / 2) if best.is_guess else best.confidence
            )
            return Decision("not_understood", confidence, choices=tuple(offers), unplaced=best.dropped), None
        if choices := _date_choices(turn, best) or _name_choices(turn, best):
            return Decision("ambiguous", best.confidence, choices=tuple(choices)), None
        # No band of confidence is measured to be right often enough for `is_sure`.
        return Decision("planned", best.confidence, best.plan, unplaced=best.passed_over), best

    def _offer(self, turn: Turn, reading: Reading) -> Choice:
        hint = "; ".join([*reading.corrections, *reading.assumptions]) or "a guess at what is asked"
        return offer(
            turn.text,
            Query("plan", to_text(reading.plan)),
            to_english(reading.plan, _Nouns(self.planner.reader.catalog)),
            hint,
        )

    def _declined(self, turn: Turn, decision: Decision) -> Answer:
        tables = self.planner.reader.catalog.tables
        if len(turn.question.tokens) > MOST_TOKENS:
            cause = f"I did not read the question: it has more than {MOST_TOKENS} words and signs."
        elif decision.unplaced:
            words = listed([f'"{word}"' for word in decision.unplaced], _LISTED, "or")
            cause = f"I did not understand the question: I found no place in the data for {words}."
        else:
            cause = "I could not read the question with enough confidence."
        if not decision.choices:
            names = (
                [own.name for own in tables[0].schema.columns]
                if len(tables) == 1
                else [own.name for own in tables]
            )
            cause += " " + sentence(
                f"The {'columns' if len(tables) == 1 else 'tables'} are: {listed(names, _LISTED)}"
            )
        declined = Answer(
            question=turn.text,
            status="not_understood",
            text=cause,
            confidence=round(decision.confidence, 4),
            route="plan",
            unplaced=list(decision.unplaced),
        )
        return with_offers(declined, decision.choices)

    def examples(self, count: int) -> list[str]:
        """Each is asked first, and kept only if it is read with confidence and has an answer."""
        today = Time.today()
        asking = Asking(today, self._resources.graph.session(today), float("inf"))

        def is_answered(question: str) -> bool:
            with suppress(InputError):
                for best in self.planner.read(question, (), asking)[:1]:
                    is_sure = not best.is_guess and best.confidence >= max(
                        _SURE_EXAMPLE, self.planner.threshold
                    )
                    return is_sure and not namesakes(best.steps) and bool(asking.session.answers(best.plan))
            return False

        return list(
            islice(filter(is_answered, dict.fromkeys(suggestions(self.planner.reader.catalog))), count)
        )


def _runs(turn: Turn, reading: Reading) -> bool:
    """A plan that would be refused, such as a sum of balances over time, is not worth offering."""
    try:
        turn.session.answers(reading.plan)
    except InputError:
        return False
    return True


def _date_choices(turn: Turn, reading: Reading) -> Sequence[Choice]:
    """The two readings of a date such as 03/04/2020, if their answers differ."""
    for value in flattened(reading.steps):
        if isinstance(value, Mention) and value.time and (other := value.time.alternative):
            swapped = replaced(reading.plan, value.time.times, other)
            if turn.session.answers(swapped) != turn.session.answers(reading.plan):
                found = (
                    find_times(value.text, turn.as_of, day_first)[0].times
                    for day_first in DATE_ORDERS.values()
                )
                days = (
                    " to ".join(str(own.time) for own in walk(times) if isinstance(own, n.Date))
                    for times in found
                )
                return [
                    Choice(ref, own, ref.replace("-", " "))
                    for ref, own in zip(DATE_ORDERS, days, strict=True)
                ]
    return []


def _name_choices(turn: Turn, reading: Reading) -> Sequence[Choice]:
    plans = ((own, build(own.steps, reading.wording)) for own in namesakes(reading.steps))
    return [
        offer(turn.text, Query("plan", to_text(built.plan)), own.name, own.hint)
        for own, built in plans
        if built
    ]

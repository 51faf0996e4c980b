"""From a question and those before it to verified readings of the tables."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from agent.routes.planner.tables import network, verifier
from agent.routes.planner.tables.accounting import Account
from agent.routes.planner.tables.actions import Steps
from agent.routes.planner.tables.building import build
from agent.routes.planner.tables.editing import Last, with_inherited
from agent.routes.planner.tables.follow_ups import FollowUp
from agent.routes.planner.tables.linking import Linked
from agent.routes.planner.tables.reader import Reader
from agent.routes.planner.tables.search import search
from agent.routes.planner.tables.wording import Wording
from indices.errors import InputError
from indices.time.value import Time
from retriever.graph import Session
from retriever.plan.nodes import Plan
from retriever.plan.printer import to_text

THRESHOLD = 0.6
"""The confidence from which a reading that guesses nothing is the answer."""
_REPLAYED = 6


@dataclass(frozen=True, slots=True)
class Reading:
    steps: Steps
    wording: Wording
    plan: Plan
    confidence: float
    is_guess: bool = False
    """Whether it drops a word or assumes something, and so can only be offered."""
    assumptions: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    corrections: tuple[str, ...] = ()
    passed_over: tuple[str, ...] = ()
    """The content words that it takes for filler."""


@dataclass(frozen=True, slots=True)
class Asking:
    """What stays the same for all the messages of one turn."""

    as_of: Time
    session: Session
    deadline: float
    day_first: bool | None = None
    shown: str | None = None
    """The plan that the user last saw, as text, where that is known."""


class TablePlanner:
    """Threads may share it."""

    def __init__(self, reader: Reader, threshold: float | None = None) -> None:
        self.reader = reader
        self.threshold = THRESHOLD if threshold is None else threshold

    def is_answer(self, reading: Reading) -> bool:
        return not reading.is_guess and reading.confidence >= self.threshold

    def read(self, text: str, history: Sequence[str], asking: Asking) -> list[Reading]:
        """Best first. The earlier messages are read again only if this one leans on them."""
        linked = self._link(text, asking)
        if linked is None:
            return []
        return self._in_context(
            linked, partial(self._last, history[-_REPLAYED:], asking), bool(history), asking
        )

    def _link(self, text: str, asking: Asking) -> Linked | None:
        return self.reader.link(text, asking.as_of, asking.day_first)

    def _last(self, history: Sequence[str], asking: Asking) -> Last | None:
        """A message that names nothing in the tables is passed over. One that was declined leaves nothing."""
        if not history or time.monotonic() > asking.deadline:
            return None
        earlier = partial(self._last, history[:-1], replace(asking, shown=None))
        try:
            linked = self._link(history[-1], asking)
        except InputError:
            return None
        if linked is None or not (linked.claims.any() or FollowUp(linked).may_lean):
            return earlier()
        readings = self._in_context(linked, earlier, len(history) > 1, asking)
        if asking.shown:
            chosen = next(
                (
                    replace(own, confidence=max(own.confidence, self.threshold))
                    for own in readings
                    if to_text(own.plan) == asking.shown
                ),
                None,
            )
        else:
            chosen = readings[0] if readings and self.is_answer(readings[0]) else None
        if chosen is None:
            return None
        return Last(
            chosen.steps, chosen.wording, chosen.confidence, partial(asking.session.answers, chosen.plan)
        )

    def _in_context(
        self, linked: Linked, recall: Callable[[], Last | None], has_history: bool, asking: Asking
    ) -> list[Reading]:
        follow_up = FollowUp(linked)
        last = recall() if has_history and follow_up.may_lean else None
        if last and (steps := follow_up.edited(last)):
            built = build(steps, last.wording)
            return (
                [
                    Reading(
                        steps, last.wording, built.plan, last.confidence, bool(built.guesses), built.guesses
                    )
                ]
                if built
                else []
            )
        if follow_up.is_fragment:
            return []
        if last and (rewritten := follow_up.rewritten(last)):
            whole = self._link(rewritten.text, asking)
            readings = self.verified(whole, asking) if whole else []
            return [own for reading in readings if (own := _inheriting(reading, rewritten.inherited, last))]
        readings = self.verified(linked, asking)
        if follow_up.pronoun and (
            has_history or (readings and follow_up.has_nobody and len(readings[0].steps) == 1)
        ):
            doubt = f'leaves out "{follow_up.pronoun}"'
            return [replace(own, is_guess=True, assumptions=(doubt, *own.assumptions)) for own in readings]
        return readings

    def verified(self, linked: Linked, asking: Asking) -> list[Reading]:
        def is_in_time() -> bool:
            asking.session.check_stop()
            return time.monotonic() < asking.deadline

        wording, readings = Wording.of(linked.tokens, linked.mentions), []
        candidates = search(network.shipped(), linked, wording, is_in_time)
        accounts = [Account(linked, own) for own in candidates[: verifier.MOST_VERIFIED]]
        for account in accounts:
            readings.append(
                Reading(
                    account.candidate.steps,
                    wording,
                    account.candidate.plan,
                    verifier.confidence(verifier.shipped(), verifier.signals(account, accounts)),
                    account.is_guess,
                    tuple(account.assumptions()),
                    tuple(account.phrases(account.dropped)),
                    tuple(account.corrections()),
                    tuple(account.phrases(account.loose) if account.strangest else ()),
                )
            )
        return sorted(readings, key=lambda own: (not self.is_answer(own), -own.confidence))


def _inheriting(reading: Reading, inherited: Steps, last: Last) -> Reading | None:
    steps = with_inherited(reading.steps, inherited)
    built = build(steps, reading.wording)
    return built and replace(
        reading, steps=steps, plan=built.plan, confidence=min(reading.confidence, last.confidence)
    )

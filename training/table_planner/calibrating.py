"""Fits the verifier to the readings that the scorer gives on sources that it has not seen."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from agent.routes.planner.tables.accounting import Account
from agent.routes.planner.tables.actions import Steps
from agent.routes.planner.tables.building import build
from agent.routes.planner.tables.defaults import with_defaults
from agent.routes.planner.tables.linking import Linked
from agent.routes.planner.tables.network import Network
from agent.routes.planner.tables.search import search
from agent.routes.planner.tables.verifier import MOST_VERIFIED, confidence, signals
from agent.routes.planner.tables.wording import Wording
from indices.errors import InputError
from retriever.local import LocalGraph
from retriever.plan.nodes import Plan
from retriever.relational.session import RelationalSession
from training.table_planner.agreement import Rows, agrees
from training.table_planner.preparing import NOW, Classroom, Job

_MOST_ASKED = 25
_WRITTEN = 15
_LEAST_CHANCE = 0.08
_SHRINKAGE = 2.0


class Verdict(NamedTuple):
    signals: dict[str, float]
    is_right: bool
    is_guess: bool
    is_empty: bool
    summary: str


class Trial(NamedTuple):
    kind: str
    text: str
    verdicts: list[Verdict]


def trials(job: Job, corpus: Path, work: Path, network: Network) -> Iterator[Trial]:
    room = Classroom(job, corpus, work)
    session = LocalGraph(room.index).session(NOW, 2)
    assert isinstance(session, RelationalSession)

    def result(plan: Plan) -> Rows | None:
        try:
            return session.cells(plan)
        except InputError:
            return None

    def tried(kind: str, linked: Linked, wanted: Rows | Plan | None) -> Trial:
        candidates = search(network, linked, Wording.of(linked.tokens, linked.mentions), lambda: True)
        accounts, verdicts = [Account(linked, own) for own in candidates[:MOST_VERIFIED]], []
        sound = [own for own in accounts if not own.is_guess]
        for account in accounts:
            own = account.candidate
            if own.chance < _LEAST_CHANCE and account not in (accounts[0], *sound[:1]):
                continue
            is_right, is_empty = own.plan == wanted, False
            if wanted is not None and not is_right:
                rows, given = result(wanted) if isinstance(wanted, Plan) else wanted, result(own.plan)
                is_empty = not given or all(row[0] is None for row in given)
                is_right = (
                    not is_empty
                    and agrees(rows or [], given or [])
                    and not (isinstance(wanted, Plan) and rows in ([[0]], [["no"]]))
                )
            verdicts.append(
                Verdict(
                    signals(account, accounts),
                    is_right,
                    account.is_guess,
                    is_empty,
                    repr(own.steps),
                )
            )
        return Trial(kind, linked.text, verdicts)

    def near_misses(linked: Linked, steps: Steps) -> Iterator[Trial]:
        if (
            room.random.random() < 0.25
            and (changed := room.near_miss(linked, steps))
            and (made := room.lesson(changed, {}))
        ):
            yield tried("near miss", made[0], None)

    asked = [own for own in job.questions if "doubtful" not in own and own["answers"]]
    for question in room.random.sample(
        asked, min(len(asked), _MOST_ASKED * (2 if job.kind == "spider" else 1))
    ):
        if linked := room.link(question["question"]):
            kind = f"wtq {question['type']}" if job.kind == "wtq" else job.kind
            yield tried(kind, linked, question.get("rows") or [[own] for own in question["answers"]])
    for filled in room.written(_WRITTEN, 2) if job.domain else ():
        if made := room.lesson(filled, {}):
            linked, steps, _ = made
            wording = Wording.of(linked.tokens, linked.mentions)
            built = build(with_defaults(steps, wording), wording)
            if filled.foreign or built is None:
                yield tried("near miss", linked, None)
            elif result(built.plan) is not None:
                yield tried("corpus", linked, built.plan)
                yield from near_misses(linked, steps)


def fit_verifier(found: Sequence[Trial]) -> dict[str, float]:
    verdicts = [verdict for trial in found for verdict in trial.verdicts]
    names = list(verdicts[0].signals)
    values = np.array([[own.signals[name] for name in names] for own in verdicts], float)
    is_right = np.array([own.is_right for own in verdicts], float)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = values @ weights
        total = (np.logaddexp(0, scores) - is_right * scores).sum() + _SHRINKAGE * (weights**2).sum()
        return float(total), values.T @ (expit(scores) - is_right) + 2 * _SHRINKAGE * weights

    weights = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}


def shares(found: Sequence[Trial], weights: Mapping[str, float], threshold: float) -> tuple[float, float]:
    """Of the questions that are answered rightly, and wrongly. An empty result is neither."""
    sound = ([own for own in trial.verdicts if not own.is_guess] for trial in found)
    best = [max(own, key=lambda one: confidence(weights, one.signals)) for own in sound if own]
    given = [own for own in best if not own.is_empty and confidence(weights, own.signals) >= threshold]
    right = sum(own.is_right for own in given)
    return right / len(found), (len(given) - right) / len(found)

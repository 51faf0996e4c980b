"""Fitting the two linear models by L-BFGS, each held near its starting weights."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from training.planner.collecting import Verdict
from training.planner.contests import Contests
from training.planner.priors import sign

Floats = NDArray[np.float64]

_STEPS = 100
_CONFIDENCE_SPREAD = 0.22


def _matrix(rows: Iterable[Iterable[int]], columns: int) -> sparse.csr_array:
    indices: list[int] = []
    bounds = [0]
    for row in rows:
        indices += row
        bounds.append(len(indices))
    return sparse.csr_array((np.ones(len(indices)), indices, bounds), shape=(len(bounds) - 1, columns))


def _minimise(
    loss: Callable[[Floats], tuple[float, Floats]],
    names: Sequence[str],
    prior: Mapping[str, float],
    spread: Floats,
    signs: Sequence[int],
) -> dict[str, float]:
    """The most probable weights, given that each is normal about its prior with its own spread."""
    centre = np.array([prior.get(name, 0.0) for name in names])

    def penalised(offsets: Floats) -> tuple[float, Floats]:
        value, gradient = loss(centre + spread * offsets)
        return value + 0.5 * float(offsets @ offsets), gradient * spread + offsets

    zero = -centre / np.maximum(spread, 1e-9)
    bounds = optimize.Bounds(
        np.where(np.greater(signs, 0), zero, -np.inf), np.where(np.less(signs, 0), zero, np.inf)
    )
    found = optimize.minimize(
        penalised,
        np.zeros(len(names)),
        jac=True,
        method="L-BFGS-B",
        bounds=bounds,
        options={"maxiter": _STEPS},
    )
    return {**prior, **dict(zip(names, (centre + spread * found.x).tolist(), strict=True))}


def fit_ranking(
    contests: Contests, prior: Mapping[str, float], spread: Callable[[str], float]
) -> dict[str, float]:
    """Maximises the probability that a softmax over each question's readings gives to the right ones.

    A signal whose spread is 0 keeps its prior.
    """
    factors = contests.factors
    contested = [readings for readings in contests.readings.values() if len(set(readings.values())) == 2]
    if not contested:
        return dict(prior)
    names = sorted(name for name in set[str]().union(*factors) if spread(name) or name in prior)
    columns = {name: at for at, name in enumerate(names)}
    made_of = _matrix(chain.from_iterable(contested), len(factors))  # (readings, factors)
    signals = _matrix(([columns[s] for s in factor if s in columns] for factor in factors), len(names))
    right = np.array([label for readings in contested for label in readings.values()])
    sizes = np.array([len(readings) for readings in contested])
    starts = np.cumsum(sizes) - sizes

    def softmax(scores: Floats) -> tuple[Floats, Floats]:
        top = np.maximum.reduceat(scores, starts)
        odds = np.exp(scores - np.repeat(top, sizes))
        totals = np.add.reduceat(odds, starts)
        return top + np.log(totals), odds / np.repeat(totals, sizes)

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = made_of @ (signals @ weights)
        (of_all, shares), (of_right, right_shares) = (
            softmax(scores),
            softmax(np.where(right, scores, -np.inf)),
        )
        return float((of_all - of_right).sum()), signals.T @ (made_of.T @ (shares - right_shares))

    return _minimise(loss, names, prior, np.array([spread(name) for name in names]), list(map(sign, names)))


def fit_confidence(verdicts: Sequence[Verdict], prior: Mapping[str, float]) -> dict[str, float]:
    """Logistic regression of whether the best reading was right."""
    judged = [(verdict.signals, verdict.right) for verdict in verdicts if verdict.signals]
    if not judged:
        return dict(prior)
    names = sorted({name for signals, _ in judged for name in signals})
    columns = {name: at for at, name in enumerate(names)}
    matrix = _matrix(([columns[name] for name in signals] for signals, _ in judged), len(names))
    right = np.array([label for _, label in judged], dtype=float)

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits = matrix @ weights
        return float((np.logaddexp(0, logits) - right * logits).sum()), matrix.T @ (
            special.expit(logits) - right
        )

    broad = ("bias", "agreement")
    spread = np.array([_CONFIDENCE_SPREAD * (3 if name.startswith(broad) else 1) for name in names])
    return _minimise(loss, names, prior, spread, [0] * len(names))

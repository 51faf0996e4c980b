"""Fits the verifier. Only whole candidates are marked right or wrong; which claim is at fault is learned."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import optimize, special
from torch import nn
from torch.nn import functional

from agent.verification.learned.network import Network, evidence
from indices.encoder import Vectors

FOLDS = 4
_HIDDEN = 24
_EPOCHS = 7
_BATCH = 128
_RATE = 6e-3
_DECAY = 0.12
_LEAST_GRAPHS = 3
_SIGNAL_DROPOUT = 0.08
_WORD_DROPOUT = 0.3
_VECTOR_DROPOUT = 0.25
_CONTEXT_SCALE = 0.6
_LUCK = 0.4
_WEIGHTS = {"rival": 0.4, "twin": 1.5, "corpus": 1.5, "near miss": 1.2}
"""By source. The others count once."""
_WRONG_IN_CALIBRATION = {"corpus": 2.0, "twin": 2.0, "rival": 0.1}
_NEAR_MISS_IN_CALIBRATION = 0.4


class Sample(NamedTuple):
    graph: str
    source: str
    signals: list[list[str]]
    vectors: NDArray[np.float16]  # (claims, d)
    suspects: list[bool]
    """The claims of which one fails, if the candidate is wrong. Those of an edit's own words are known."""
    prior: float
    is_right: bool
    is_refused: bool


class _Batch(NamedTuple):
    signals: torch.Tensor  # (signals,)
    starts: torch.Tensor  # (claims,)
    vectors: torch.Tensor  # (claims, d)
    owners: torch.Tensor  # (claims,)
    suspects: torch.Tensor  # (claims,)
    right: torch.Tensor  # (samples,)
    weights: torch.Tensor  # (samples,)


class _Member(nn.Module):
    def __init__(self, names: Sequence[str], dimension: int) -> None:
        super().__init__()
        # The last column goes straight to the output.
        self.signals = nn.EmbeddingBag(len(names), _HIDDEN + 1, mode="sum")
        self.context = nn.Linear(dimension, _HIDDEN, bias=False)
        self.output = nn.Linear(_HIDDEN, 1, bias=False)
        nn.init.normal_(self.signals.weight, std=0.03)
        is_word = torch.tensor([": word " in name for name in names])
        is_subject = torch.tensor([":" not in name for name in names])
        self.dropout = torch.where(is_word, _WORD_DROPOUT, _SIGNAL_DROPOUT) * ~is_subject

    def forward(self, batch: _Batch) -> torch.Tensor:
        kept = (torch.rand(len(batch.signals)) >= self.dropout[batch.signals]).float()
        summed = self.signals(batch.signals, batch.starts, per_sample_weights=kept)
        vectors = batch.vectors.float() * (torch.rand(len(batch.vectors), 1) >= _VECTOR_DROPOUT)
        hidden = summed[:, :-1] + _CONTEXT_SCALE * self.context(vectors)
        return self.output(hidden.relu())[:, 0] + summed[:, -1] + 3


def _weight(sample: Sample) -> float:
    """A right reading that leaves many words was partly luck, and says little of each of them."""
    left = sum("left: content True" in own for own in sample.signals) if sample.is_right else 0
    return _WEIGHTS.get(sample.source, 1.0) / (1 + _LUCK * max(left - 1, 0))


def _batch(samples: Sequence[Sample], places: dict[str, int]) -> _Batch:
    rows = [[places[name] for name in own if name in places] for sample in samples for own in sample.signals]
    return _Batch(
        torch.tensor([at for row in rows for at in row]),
        torch.tensor(np.cumsum([0, *map(len, rows[:-1])])),
        torch.from_numpy(np.concatenate([sample.vectors for sample in samples])),
        torch.tensor([at for at, sample in enumerate(samples) for _ in sample.signals]),
        torch.tensor([is_suspect for sample in samples for is_suspect in sample.suspects]),
        torch.tensor([sample.is_right for sample in samples]),
        torch.tensor(list(map(_weight, samples))),
    )


def _loss(log_odds: torch.Tensor, batch: _Batch) -> torch.Tensor:
    holds = torch.zeros(len(batch.right)).index_add(
        0, batch.owners, functional.logsigmoid(log_odds) * batch.suspects
    )
    fails = torch.log(-torch.expm1(holds.clamp(max=-1e-6)))
    return -(torch.where(batch.right, holds, fails) * batch.weights).mean()


def _fit_member(batches: Sequence[_Batch], names: Sequence[str]) -> Network:
    member = _Member(names, batches[0].vectors.shape[1])
    optimizer = torch.optim.AdamW(member.parameters(), _RATE, eps=1e-4, weight_decay=_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.02, _EPOCHS * len(batches))
    for _ in range(_EPOCHS):
        for at in torch.randperm(len(batches)).tolist():
            optimizer.zero_grad()
            _loss(member(batches[at]), batches[at]).backward()
            optimizer.step()
            schedule.step()
    signals = (member.signals.weight * (1 - member.dropout[:, None])).detach().numpy()
    direct = signals[:, -1] + 3 * np.array([":" not in name for name in names], np.float32)
    context = (_CONTEXT_SCALE * member.context.weight.T).detach().numpy()
    output = member.output.weight[0].detach().numpy()
    return Network(names, signals[:, :-1], context, output, direct, np.zeros(0, np.float32))


def _calibrated(samples: Sequence[Sample], found: Vectors) -> Vectors:
    """Logistic regression. Near misses are half of the samples, and count for less, as users ask fewer."""
    right = np.array([sample.is_right for sample in samples])
    wrong = [_WRONG_IN_CALIBRATION.get(sample.source, _NEAR_MISS_IN_CALIBRATION) for sample in samples]
    weights = np.where(right, 1, wrong) * [not sample.is_refused for sample in samples]

    def loss(factors: Vectors) -> tuple[float, Vectors]:
        logits = found @ factors
        value = weights @ (np.logaddexp(0, logits) - right * logits) + factors @ factors / 2
        return float(value), found.T @ (weights * (special.expit(logits) - right)) + factors

    return np.asarray(optimize.minimize(loss, np.zeros(found.shape[1]), jac=True).x, np.float32)


def fit(samples: Sequence[Sample], seed: int) -> tuple[Network, Vectors]:
    """The verifier, and each sample's confidence by the member that did not see its graph."""
    torch.manual_seed(seed)
    graphs: dict[str, set[str]] = defaultdict(set)
    for sample in samples:
        for name in set().union(*sample.signals):
            graphs[name].add(sample.graph)
    names = sorted(name for name, own in graphs.items() if len(own) >= _LEAST_GRAPHS)
    places = {name: at for at, name in enumerate(names)}
    fold_of = {graph: at % FOLDS for at, graph in enumerate(sorted({sample.graph for sample in samples}))}
    shuffled = [samples[at] for at in np.random.default_rng(seed).permutation(len(samples))]
    folds = [[sample for sample in shuffled if fold_of[sample.graph] == fold] for fold in range(FOLDS)]
    batches = [[_batch(own[at : at + _BATCH], places) for at in range(0, len(own), _BATCH)] for own in folds]
    members = [
        _fit_member([batch for other in batches if other is not own for batch in other], names)
        for own in batches
    ]
    found = np.stack(
        [
            evidence(members[fold_of[s.graph]].log_odds(s.signals, s.vectors.astype(np.float32)), s.prior)
            for s in samples
        ]
    )
    calibration = _calibrated(samples, found)
    network = Network(
        names,
        np.hstack([member.signals for member in members]),
        np.hstack([member.context for member in members]),
        np.hstack([member.output for member in members]) / np.float32(FOLDS),
        np.mean([member.direct for member in members], axis=0),
        calibration,
    )
    return network, special.expit(found @ calibration)

"""The verifier's weights: a few small networks, each of which gives the log-odds that a claim holds."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from indices.encoder import Vectors

SHIPPED = Path(__file__).with_name("weights.safetensors")


@dataclass(frozen=True)
class Network:
    """Each member has one hidden layer. Their log-odds are averaged."""

    names: Sequence[str]
    signals: Vectors  # (names, hidden)
    context: Vectors  # (d, hidden)
    output: Vectors  # (hidden,)
    direct: Vectors  # (names,)
    calibration: Vectors  # (evidence,)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.names)}

    def log_odds(self, signals: Sequence[Sequence[str]], vectors: Vectors | None) -> Vectors:
        """For each claim, from its signals and its words' vector, (claims, d). It can do without vectors."""
        rows = [[at for name in own if (at := self._places.get(name)) is not None] for own in signals]
        hidden = np.stack([self.signals[row].sum(axis=0, dtype=np.float32) for row in rows])
        if vectors is not None:
            hidden += vectors @ self.context
        direct = np.array([self.direct[row].sum() for row in rows], np.float32)
        return np.asarray(np.maximum(hidden, 0) @ self.output + direct)

    def save(self, path: Path) -> None:
        halves = {"signals": self.signals.astype(np.float16), "context": self.context.astype(np.float16)}
        arrays = halves | {"output": self.output, "direct": self.direct, "calibration": self.calibration}
        save_file(arrays, path, {"names": json.dumps(list(self.names), ensure_ascii=False)})


@cache
def load(path: Path = SHIPPED) -> Network:
    with safe_open(path, "numpy") as file:
        signals, context, *rest = map(
            file.get_tensor, ("signals", "context", "output", "direct", "calibration")
        )
        return Network(json.loads(file.metadata()["names"]), signals, context.astype(np.float32), *rest)


def evidence(log_odds: Vectors, prior: float) -> Vectors:
    """The confidence is a logistic function of these: that all the claims hold, and the search's estimate."""
    holds = float(np.exp(-np.logaddexp(0, -log_odds).sum()))
    claims, search = (float(np.clip(np.log((p + 1e-9) / (1 - p + 1e-9)), -8, 8)) for p in (holds, prior))
    return np.array([1, claims, min(claims, 0), search, min(search, 0)], np.float32)

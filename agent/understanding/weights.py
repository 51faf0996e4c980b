"""The planner's two linear models: one ranks readings, the other says how far to trust the best."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

from indices.errors import InputError

FEATURES = 1
"""Raised when a signal changes its meaning. Adding a signal needs no new version: its weight is 0."""
FILE = "weights.json"
SHIPPED = Path(__file__).parent
_ZEROS = repeat(0.0)


class Factor(NamedTuple):
    """The signals of one decision in a reading, with their summed weight."""

    score: float
    signals: tuple[str, ...]


def joined(first: Factor, second: Factor) -> Factor:
    return Factor(first.score + second.score, first.signals + second.signals)


@dataclass(frozen=True)
class Weights:
    ranking: Mapping[str, float]
    confidence: Mapping[str, float] = field(default_factory=dict)
    adapted: bool = False
    """Whether they were fitted to one graph, and so can judge signals that hold its words."""

    def factor(self, signals: Iterable[str], wordings: Sequence[str] = ()) -> Factor:
        names = tuple(signals)
        if wordings and self.adapted:
            names += tuple(["@" + wording for wording in wordings])
        return Factor(sum(map(self.ranking.get, names, _ZEROS)), names)

    @classmethod
    def load(cls, folder: Path = SHIPPED) -> Weights:
        try:
            stored = json.loads((folder / FILE).read_bytes())
            version = stored["features"]
            ranking, confidence = (
                {name: float(weight) for name, weight in stored[model].items()}
                for model in ("ranking", "confidence")
            )
            adapted = bool(stored["adapted"])
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"The planner's weights in {folder} cannot be read: {error!r}.") from error
        if version != FEATURES:
            raise InputError(f"The planner in {folder} has features of version {version}, not {FEATURES}.")
        return cls(ranking, confidence, adapted)

    def save(self, folder: Path) -> None:
        def rounded(weights: Mapping[str, float]) -> dict[str, float]:
            return {name: round(weight, 3) for name, weight in sorted(weights.items()) if abs(weight) > 0.004}

        stored = {
            "features": FEATURES,
            "adapted": self.adapted,
            "ranking": rounded(self.ranking),
            "confidence": rounded(self.confidence),
        }
        (folder / FILE).write_text(json.dumps(stored, indent=0, ensure_ascii=False) + "\n", encoding="utf-8")

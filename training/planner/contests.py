"""What the ranking is fitted to: for each question, readings that are right and readings that are not."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

Signals = tuple[str, ...]


class Contest(NamedTuple):
    """The readings that one search found, each as positions in `factors`."""

    graph: Path
    question: tuple[str, ...]
    factors: list[Signals]
    readings: list[list[int]]
    right: list[bool]


class Contests:
    """The readings of all rounds. One that was trained away must stay, or the next fit brings it back."""

    def __init__(self) -> None:
        self.factors: dict[Signals, int] = {}
        self.readings: dict[tuple[Path, tuple[str, ...]], dict[tuple[int, ...], bool]] = {}

    def add(self, found: Iterable[Contest]) -> None:
        for contest in found:
            numbers = [self.factors.setdefault(factor, len(self.factors)) for factor in contest.factors]
            known = self.readings.setdefault((contest.graph, contest.question), {})
            for reading, right in zip(contest.readings, contest.right, strict=True):
                known[tuple(sorted(numbers[at] for at in reading))] = right

    def without(self, graphs: set[Path]) -> Contests:
        rest = Contests()
        rest.factors = self.factors
        rest.readings = {key: readings for key, readings in self.readings.items() if key[0] not in graphs}
        return rest

    def signals_by_graph(self) -> dict[Path, set[str]]:
        numbers: dict[Path, set[int]] = {}
        for (graph, _), readings in self.readings.items():
            numbers.setdefault(graph, set()).update(*readings)
        factors = list(self.factors)
        return {graph: {s for at in used for s in factors[at]} for graph, used in numbers.items()}

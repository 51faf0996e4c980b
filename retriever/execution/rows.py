"""A set of facts while a plan runs: positions in a table, whose columns are gathered when first used."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import numpy as np

from indices.facts.timing import WITH_END, WITH_START, Timing
from retriever.execution.arrays import Ints, Mask, first_of_each
from retriever.plan.nodes import End

if TYPE_CHECKING:
    from indices.facts.table import Facts


def timings(*wanted: Timing) -> Mask:
    """A look-up table: `table.take(column)` tells which facts have one of these timings."""
    return np.isin(np.arange(max(Timing) + 1), wanted)


HAS_START = timings(*WITH_START)
HAS_END = timings(*WITH_END)
IS_ONGOING = timings(Timing.ONGOING, Timing.UNKNOWN_START_ONGOING)
IS_DATED = ~timings(Timing.UNDATED)
_LAST = np.iinfo(np.int64).max


@dataclass(frozen=True, slots=True)
class Seen:
    """Facts that are seen otherwise than they are stored: turned round, or dated by their object.

    `row` is the stored fact, and `twin` the row that stores it the other way round, or else the same row.
    """

    row: Ints
    twin: Ints
    either: Mask
    turned: Mask
    id: Ints
    subject: Ints
    relation: Ints
    object: Ints
    timing: Ints
    start: Ints
    start_precision: Ints
    start_hi: Ints
    end: Ints
    end_precision: Ints
    end_hi: Ints


_COLUMNS = tuple(field.name for field in fields(Seen))


class _Column:
    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, facts: FactRows, owner: type) -> Ints:
        gathered: Ints = getattr(facts.table, self._name).take(facts.at)
        facts.__dict__[self._name] = gathered
        return gathered


class FactRows:
    """With `ordered`, every fact has a start and they come in that order."""

    id = _Column()
    subject = _Column()
    relation = _Column()
    object = _Column()
    timing = _Column()
    start = _Column()
    start_precision = _Column()
    start_hi = _Column()
    end = _Column()
    end_precision = _Column()
    end_hi = _Column()

    def __init__(self, table: Facts | Seen, at: Ints, ordered: bool = False) -> None:
        self.table = table
        self.at = at
        self.ordered = ordered

    @classmethod
    def of(cls, columns: dict[str, Any]) -> FactRows:
        return cls(Seen(**columns), np.arange(len(columns["row"])))

    def __len__(self) -> int:
        return len(self.at)

    def __getitem__(self, chosen: Mask | Ints | slice) -> FactRows:
        """Positions must ascend."""
        return FactRows(self.table, self.at[chosen], self.ordered)

    def rearranged(self, positions: Ints) -> FactRows:
        return FactRows(self.table, self.at[positions])

    @property
    def stored(self) -> bool:
        """Whether the facts are seen just as the index stores them."""
        return not isinstance(self.table, Seen)

    @property
    def row(self) -> Ints:
        return self.table.row[self.at] if isinstance(self.table, Seen) else self.at

    @property
    def twin(self) -> Ints:
        return self.table.twin[self.at] if isinstance(self.table, Seen) else self.at

    @property
    def either(self) -> Mask:
        return self.table.either[self.at] if isinstance(self.table, Seen) else np.zeros(len(self), np.bool_)

    @property
    def turned(self) -> Mask:
        return self.table.turned[self.at] if isinstance(self.table, Seen) else np.zeros(len(self), np.bool_)

    @property
    def view(self) -> Ints:
        """Tells apart the two ways round in which one row can be seen."""
        return 2 * self.row.astype(np.int64) + self.turned

    @property
    def start_or_last(self) -> Ints:
        """A sort key that puts the facts without a start after the others."""
        return self.start if self.ordered else np.where(HAS_START.take(self.timing), self.start, _LAST)

    def columns(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _COLUMNS}

    def at_end(self, end: End) -> Ints:
        return self.subject if end == "subject" else self.object

    def position_of(self, second: int) -> int:
        """How many of these ordered facts start before the second. No column is gathered."""
        return bisect_left(self.at, second, key=self.table.start.item)

    def started(self) -> FactRows:
        return self if self.ordered else self[HAS_START.take(self.timing)]

    def distinct(self) -> FactRows:
        """Each fact once, even if it is seen both ways round."""
        return self if self.stored else self[first_of_each(np.minimum(self.row, self.twin))]

    def chronology(self) -> Ints:
        """The positions by start, then fact id."""
        return np.lexsort((self.id, self.start_or_last))


def concatenate(parts: Sequence[FactRows]) -> FactRows:
    if all(part.stored for part in parts):
        return FactRows(parts[0].table, np.concatenate([part.at for part in parts]))
    return FactRows.of({name: np.concatenate([getattr(part, name) for part in parts]) for name in _COLUMNS})

"""Which stored rows make up one version of a table, in which order, and how far their lines have moved.

Stored rows never change. One row inserted at the top of a file moves all the others down by a line, which
here is one run.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from indices.storage.arrays import Array, spread
from indices.tables.stored import Piece, StoredTable

RUN_COLUMNS = ("block", "first_row", "next_row", "to_position", "to_line")


@dataclass(frozen=True, eq=False)
class Arrangement:
    runs: Array
    """For each run of consecutive stored rows: the first, their number, and what to add to their lines."""

    @classmethod
    def of(cls, rows: Array, shifts: Array | None = None) -> Arrangement:
        shifts = np.zeros(len(rows), np.int64) if shifts is None else shifts
        is_first = np.ones(len(rows), np.bool_)
        is_first[1:] = (np.diff(rows) != 1) | (np.diff(shifts) != 0)
        firsts = np.flatnonzero(is_first)
        lengths = np.diff(firsts, append=len(rows))
        return cls(np.stack([rows[firsts], lengths, shifts[firsts]], axis=1).astype(np.int64))

    @classmethod
    def as_stored(cls, count: int) -> Arrangement:
        return cls(np.array([[0, count, 0]], np.int64)[: min(count, 1)])

    def __len__(self) -> int:
        return int(self.runs[:, 1].sum())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Arrangement) and np.array_equal(self.runs, other.runs)

    @property
    def rows(self) -> Array:
        """The stored number of the row at each position."""
        return spread(self.runs[:, 0], self.runs[:, 0] + self.runs[:, 1])

    @property
    def shifts(self) -> Array:
        return np.repeat(self.runs[:, 2], self.runs[:, 1])

    def only(self, kept: Array) -> Arrangement:
        """`kept` are positions, or a mask over them."""
        return Arrangement.of(self.rows[kept], self.shifts[kept])

    def without(self, rows: Array) -> Arrangement:
        return self.only(~np.isin(self.rows, rows))

    def edited(self, positions: Array, added: int, moves: Array | int = 0) -> Arrangement:
        """The rows at these positions, with their lines moved. Those from `len` on are the `added` rows.

        They get negative numbers, which end at -1, until `stored_from` gives them their own.
        """
        rows = np.concatenate([self.rows, np.arange(-added, 0)])
        shifts = np.concatenate([self.shifts, np.zeros(added, np.int64)])
        return Arrangement.of(rows[positions], shifts[positions] + moves)

    def stored_from(self, first: int) -> Arrangement:
        rows = self.rows
        return Arrangement.of(np.where(rows < 0, rows - rows.min(initial=0) + first, rows), self.shifts)

    def relative_to(self, later: Arrangement) -> Arrangement:
        """This one by the positions of a later one, which takes a run for each difference between them.

        A row that the later one lacks goes by its own number, counted from the later one's end.
        """
        rows, others = self.rows, later.rows
        positions = np.arange(1 + max(rows.max(initial=0), others.max(initial=0))) + len(others)
        positions[others] = np.arange(len(others))
        found = positions[rows]
        return Arrangement.of(found, self.shifts - np.append(later.shifts, 0)[found.clip(max=len(others))])

    def applied_to(self, later: Arrangement) -> Arrangement:
        """The inverse of `relative_to`."""
        found, count = self.rows, len(later)
        at = found.clip(max=count)
        rows = np.where(found < count, np.append(later.rows, 0)[at], found - count)
        return Arrangement.of(rows, self.shifts + np.append(later.shifts, 0)[at])

    @property
    def block_bits(self) -> int:
        """A block is about as long as a run, so that a row is compared with few runs."""
        return (max(len(self), 1) // max(len(self.runs), 1)).bit_length() - 1

    def by_block(self) -> dict[str, Array]:
        """The runs, once for each block of stored rows that they reach into. SQL joins on the block."""
        firsts, lengths, shifts = self.runs.T
        low, high = firsts >> self.block_bits, ((firsts + lengths - 1) >> self.block_bits) + 1
        columns = (firsts, firsts + lengths, np.cumsum(lengths) - lengths - firsts, shifts)
        repeated = (np.repeat(column, high - low) for column in columns)
        return dict(zip(RUN_COLUMNS, (spread(low, high), *repeated), strict=True))


def placed(table: StoredTable, order: Arrangement, pieces: Sequence[Piece]) -> StoredTable:
    """The table with these rows, and with those of all its `pieces` that hold any of them."""
    firsts, lasts = order.runs[:, 0], order.runs[:, 0] + order.runs[:, 1]
    used = [own for own in pieces if ((firsts < own.next_row) & (own.first_row < lasts)).any()] or pieces[-1:]
    is_plain = len(used) == 1 and order == Arrangement.as_stored(used[0].next_row)
    bits = None if is_plain else order.block_bits
    return table.model_copy(update={"rows": len(order), "pieces": tuple(used), "block_bits": bits})

"""Which of some rows a table already holds, and which of its rows they replace."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from indices.errors import InputError
from indices.options import BuildOptions
from indices.reading.problems import shown
from indices.tables.arrangement import Arrangement
from indices.tables.content import RawTable
from indices.tables.encoding import LINE, ROW, SOURCE
from indices.tables.pieces import rows_of
from indices.tables.stored import StoredTable
from indices.updating.doubts import has_rolled_on, places, unclear
from indices.updating.overrides import CLOSED, CORRECTED, overriding
from indices.updating.tables.change import TableChange
from indices.updating.tables.given import OLD, GivenRows, once, paired, unpaired, with_key_checked

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class Comparison:
    """Given rows beside those of a table. The second of two equal rows matches only a second one."""

    def __init__(
        self,
        raws: Sequence[RawTable],
        held: StoredTable,
        order: Arrangement,
        options: BuildOptions,
        cursor: DuckDBPyConnection,
    ) -> None:
        self._rows = rows = GivenRows([(raw, options) for raw in raws], held, cursor)
        if len({own.positions for own in rows.sources}) > 1:
            raise InputError(
                f"The files for the table {shown(held.name)} have different columns. Give one at a time."
            )
        self._table, self._order, self._positions = held, order, rows.sources[0].positions
        new = [at for at in self._positions if at >= len(held.encodings)]
        self._is_partial = len(self._positions) - len(new) < len(held.encodings)
        given, self._held = (
            rows.described(own, self._positions, new) for own in ("given", rows_of(rows.table))
        )
        self._count, self._given = given.height, once(given)

    def adding(self, keep_both: bool = False) -> TableChange:
        """A row with an end closes the open row that it continues, and an open row does not reopen that.

        With `keep_both`, a row corrects none.
        """
        given, held, name = self._given, self._held, self._table.name
        equal = paired(given, held, "whole")
        new, unstated = unpaired(given, held, equal)
        outdated = paired(new.filter("is_open"), unstated.filter("is_closed"), "endless")
        new, unstated = unpaired(new, unstated, outdated)
        closing = paired(new.filter("is_closed"), unstated.filter("is_open"), "endless")
        new, unstated = unpaired(new, unstated, closing)
        correcting = equal.clear() if keep_both else self._corrections(new, unstated, equal)
        new, _ = unpaired(new, unstated, correcting)
        completing = equal.join(given.filter("has_new_cells"), on=ROW, how="semi")
        unheld = new.select(ROW, pl.lit(None, pl.Int64).alias(OLD))
        pairs = pl.concat([closing, correcting, completing, unheld]).sort(ROW)
        if correcting.height:
            cited = _places(given.join(correcting, on=ROW, how="semi"))
            warnings.warn(f"Rows that replace an earlier row of {name}: {cited}.", stacklevel=1)
        for note in (note for own in self._rows.sources for note in own.notes if pairs.height):
            warnings.warn(f"{name}: {note}", stacklevel=1)
        kept = held.join(pairs, left_on=ROW, right_on=OLD, how="anti")
        keys = pl.concat([kept["key"], given.join(pairs, on=ROW, how="semi")["key"]])
        replaced = held.join(pairs, left_on=ROW, right_on=OLD, how="semi")
        digests = [*replaced["whole"], *replaced["all"], *given.join(outdated, on=ROW, how="semi")["whole"]]
        return TableChange(
            with_key_checked(self._rows.table, keys),
            self._with(pairs[OLD]),
            self._rows.merged(pairs, self._positions),
            replaced.height,
            closing.height,
            self._count - pairs.height,
            overrides=overriding(self._table.id, CORRECTED, map(str, digests)),
        )

    def _corrections(self, new: pl.DataFrame, old: pl.DataFrame, equal: pl.DataFrame) -> pl.DataFrame:
        """In a source that is given again, a row that has left while its like has come was edited."""
        schema, edited = self._table.meaning, self._edited_sources(equal)
        is_gone, found = pl.col(SOURCE).is_in(edited), []
        rules = [("identity", pl.lit(True)), ("endless", pl.col("is_closed")), ("unmeasured", is_gone)]
        for digest, is_candidate in rules + [("key", is_gone)] * (not schema.key_repeats):
            is_alone = pl.col(digest).is_not_null() & pl.col(digest).is_unique()
            # What identifies a row must do so among all the rows, and not only among those that are left.
            sides = (self._given, self._held) if digest == "identity" else (new, old.filter(is_candidate))
            alone = [
                own.filter(is_alone).join(rest, on=ROW, how="semi")
                for own, rest in zip(sides, (new, old), strict=True)
            ]
            found.append(paired(alone[0], alone[1], digest))
            new, old = unpaired(new, old, found[-1])
        gone, kept = old.filter(is_gone), equal.join(self._held.filter(is_gone), left_on=OLD, right_on=ROW)
        if has_rolled_on(gone[ROW], kept[OLD], kept[ROW], new[ROW]):
            return pl.concat(found)
        new = new.join(self._held, on="whole", how="anti")
        if schema.key:
            is_like = [
                pl.col("key").is_in(other["key"].implode())
                | pl.col("keyless").is_in(other["keyless"].implode())
                for other in (gone, new)
            ]
            new, gone = new.filter(is_like[0]), gone.filter(is_like[1])
        if new.height and gone.height:
            raise unclear(f"rows of {schema.name}", new.select(SOURCE, LINE), gone.select(SOURCE, LINE))
        return pl.concat(found)

    def _edited_sources(self, equal: pl.DataFrame) -> list[str]:
        """Those that are given again: under their own name with any of their rows, or with most of them."""
        is_repeated = pl.col(ROW).is_in(equal[OLD].implode())
        shares = self._held.group_by(SOURCE).agg(share=is_repeated.mean()).iter_rows()
        named = set(self._given[SOURCE].unique())
        return [source for source, share in shares if share > (0 if source in named else 0.5)]

    def removing(self) -> TableChange:
        """Only a row goes that is equal in every column that is given, and that no other row could be."""
        given, held, name = self._given, self._held, self._table.name
        equal = paired(given.remove(pl.col("has_new_cells")), held, "whole")
        missing, unstated = unpaired(given, held, equal)
        if self._is_partial and (vague := given.join(unstated, on="whole", how="semi")).height:
            raise InputError(
                f"Rows that fit several of {name}, so nothing was removed: {_places(vague)}. "
                "Give all of the table's columns."
            )
        if missing.height:
            warnings.warn(f"Rows that {name} does not hold: {_places(missing)}.", stacklevel=1)
        order = self._order.only(unstated[ROW].to_numpy())
        return TableChange(self._table, order, removed=equal.height, unchanged=self._count - equal.height)

    def closing(self, rows: Sequence[int]) -> TableChange:
        """These rows get the cells of the given row at their position, and are cited as before."""
        pairs = pl.DataFrame({ROW: range(len(rows)), OLD: rows})
        added = self._rows.merged(pairs, self._positions, cited="held")
        closed = overriding(self._table.id, CLOSED, map(str, self._held["all"].gather(list(rows))))
        return TableChange(
            self._rows.table, self._with(pairs[OLD]), added, len(rows), len(rows), overrides=closed
        )

    def _with(self, replaced: pl.Series) -> Arrangement:
        """Each added row takes the place of the one that it replaces, or else goes to the end."""
        count = len(self._order)
        positions, added, is_new = (
            np.arange(count),
            count + np.arange(len(replaced)),
            replaced.is_null().to_numpy(),
        )
        positions[replaced.drop_nulls().to_numpy()] = added[~is_new]
        return self._order.edited(np.concatenate([positions, added[is_new]]), len(replaced))


def _places(rows: pl.DataFrame) -> str:
    return places(rows.select(SOURCE, LINE))

"""Syncing a table that has rows from several sources, or rows that were closed by hand.

Where two sources differ about one row, the one that changed last is right.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import cache

import polars as pl

from indices.index import Index
from indices.tables.content import RawTable
from indices.tables.encoding import LINE, ROW, SOURCE
from indices.tables.pieces import rows_of
from indices.tables.stored import StoredTable
from indices.updating.overrides import CLOSED, CORRECTED, overridden, overriding
from indices.updating.syncing.readings import Reading
from indices.updating.tables.change import TableChange
from indices.updating.tables.given import OLD, GivenRows, once, paired, unpaired, with_key_checked

_OVERRIDDEN, _HELD, _FRESH = range(3)
"""How recently a source came to state a row."""
_UNREAD = -1
"""The `owner` of a row whose source is not compared. Otherwise it is the source's position."""
_COLUMNS = ("given", "held", "owner", "age", "move", SOURCE, LINE, "whole", "all", "key", "slot", "is_closed")


def shared_table(
    index: Index,
    table: StoredTable,
    raws: Sequence[tuple[RawTable, Reading]],
    compares: Callable[[str], bool],
) -> TableChange:
    closed, corrected = (
        [int(own) for own in overridden(index.overrides, table.id, kind)] for kind in (CLOSED, CORRECTED)
    )
    with index.tables.cursor() as cursor:
        rows = GivenRows([(raw, reading.options) for raw, reading in raws], table, cursor)
        every = frozenset(range(len(rows.table.encodings)))
        # An added file may have only some of the columns. Those that the build's file lacks are empty.
        columns = [
            every if reading.is_build else own.positions
            for (_, reading), own in zip(raws, rows.sources, strict=True)
        ]
        held = cache(lambda positions: rows.described(rows_of(rows.table), positions))
        stated = [rows.described(*pair) for pair in zip(rows.selects, columns, strict=True)]
        kept, unheld, still_closed = _matched(
            stated, [held(own) for own in columns], held(every), compares, closed
        )
        candidates = [kept]
        for owner, (new, positions) in enumerate(zip(unheld, columns, strict=True)):
            others = held(positions).join(
                kept.filter(pl.col("owner") != owner), left_on=ROW, right_on="held", how="semi"
            )
            new, _ = unpaired(new, others, paired(new, others, "whole"))
            age = (
                pl.when(_is_among([*closed, *corrected]))
                .then(_OVERRIDDEN)
                .when(pl.col("whole").is_in(held(positions)["whole"].implode()))
                .then(_HELD)
                .otherwise(_FRESH)
            )
            candidates.append(_candidates(new, given=pl.col(ROW), owner=owner, age=age))
        winners, losers = _settled(pl.concat([kept, once(pl.concat([kept.clear(), *candidates[1:]]))]))
        new = winners.filter(pl.col("given").is_not_null()).sort("given")
        added = [
            _cells(rows, stated[at], new.filter(owner=at), held(every), own) for at, own in enumerate(columns)
        ]
    before, old = index.tables.order(table), held(every)
    removed, moved = table.rows - winners.height + new.height, (winners["move"] != 0).any()
    order = before
    if new.height or removed or moved:
        ordered = _in_order(winners, old)
        places = ordered.select(
            pl.coalesce("held", table.rows + pl.col("given").rank("ordinal").cast(pl.Int64) - 1)
        )
        order = before.edited(places.to_series().to_numpy(), new.height, ordered["move"].to_numpy())
    overrides = overriding(table.id, CLOSED, map(str, still_closed))
    overrides |= overriding(table.id, CORRECTED, map(str, [*losers["whole"], *losers["all"]]))
    if (kept["owner"] == _UNREAD).any():
        overrides |= overriding(table.id, CORRECTED, map(str, corrected))
        ends = kept.filter("is_closed", owner=_UNREAD)
        overrides |= overriding(table.id, CLOSED, map(str, closed if ends.height else ()))
    wider = with_key_checked(rows.table, winners["key"])
    is_restated = order != before or wider.meaning != table.meaning
    cells = pl.concat(added) if added else pl.DataFrame()
    return TableChange(wider, order, cells, removed, is_restated=is_restated, overrides=overrides)


def _is_among(digests: Collection[int]) -> pl.Expr:
    return pl.col("whole").is_in(pl.Series(list(digests), dtype=pl.UInt64).implode())


def _candidates(rows: pl.DataFrame, **columns: pl.Expr | int) -> pl.DataFrame:
    """Rows that the table may have, each `given` or `held`. Two sources cannot share a `slot`."""
    values = {"given": None, "held": None, "age": _HELD, "move": 0} | columns
    typed = {
        name: (own if isinstance(own, pl.Expr) else pl.lit(own)).cast(pl.Int64)
        for name, own in values.items()
    }
    return rows.with_columns(**typed, slot=pl.coalesce("identity", "endless")).select(_COLUMNS)


def _matched(
    stated: Sequence[pl.DataFrame],
    held: Sequence[pl.DataFrame],
    whole: pl.DataFrame,
    compares: Callable[[str], bool],
    closed: Collection[int],
) -> tuple[pl.DataFrame, list[pl.DataFrame], list[int]]:
    """The held rows that stay, each source's other rows, and the digests of its rows that stay closed.

    `held` has the table's rows for each source, described by that source's columns.
    """
    unread = [source for source in whole[SOURCE].unique() if not compares(source)]
    kept = _candidates(whole.filter(pl.col(SOURCE).is_in(unread)), held=pl.col(ROW), owner=_UNREAD)
    unheld, still_closed = [], []
    for owner, (given, old) in enumerate(zip(stated, held, strict=True)):
        old = old.join(kept, left_on=ROW, right_on="held", how="anti", maintain_order="left")
        equal = paired(given, old, "whole", SOURCE)
        new, old = unpaired(given, old, equal)
        ended = paired(new.filter(_is_among(closed)), old.filter("is_closed"), "endless", SOURCE)
        unheld.append(unpaired(new, old, ended)[0])
        stated_open = given.join(equal, on=ROW, how="semi").filter(_is_among(closed))
        still_closed += [*new.join(ended, on=ROW, how="semi")["whole"], *stated_open["whole"]]
        lines = (
            pl.concat([equal, ended]).join(given, on=ROW).select(pl.col(OLD).alias(ROW), "whole", now=LINE)
        )
        own = whole.drop("whole").join(lines, on=ROW)
        kept = pl.concat(
            [kept, _candidates(own, held=pl.col(ROW), owner=owner, move=pl.col("now") - pl.col(LINE))]
        )
    return kept, unheld, still_closed


def _settled(rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows that the table gets, and those that give way to another source's."""
    rows = rows.sort("is_closed", "age", "owner")
    is_live = pl.col("age") > _OVERRIDDEN
    # An overridden row comes back once no other source says anything of its key.
    owners = pl.col("owner").filter(is_live)
    has_rival = (
        (owners.min().over("key") != pl.col("owner")) | (owners.max().over("key") != pl.col("owner"))
    ).fill_null(False)
    rows = rows.with_columns(loses=~is_live & has_rival)
    is_contested = (pl.col("owner").n_unique() == pl.len()) & pl.col("given").is_not_null().any()
    contested = rows.filter(~pl.col("loses"), pl.col("slot").is_not_null()).filter(is_contested.over("slot"))
    beaten = contested.filter(~pl.col("slot").is_last_distinct())
    winners = rows.remove(pl.col("loses")).join(beaten, on=["given", "held"], how="anti", nulls_equal=True)
    return winners, pl.concat([rows.filter("loses"), beaten])


def _cells(
    rows: GivenRows, stated: pl.DataFrame, new: pl.DataFrame, held: pl.DataFrame, positions: Collection[int]
) -> pl.DataFrame:
    """A row that lacks columns has the cells of the row that it stands for."""
    known = held.filter(pl.col("identity").is_unique()).select("identity", pl.col(ROW).alias(OLD))
    given = stated.join(new, left_on=ROW, right_on="given", how="semi")
    return rows.merged(given.join(known, on="identity", how="left"), positions)


def _in_order(rows: pl.DataFrame, held: pl.DataFrame) -> pl.DataFrame:
    """Source by source, as they came, and each as its file has them."""
    firsts = held.group_by(SOURCE).agg(first=pl.col(ROW).min())
    place = pl.when(owner=_UNREAD).then("held").otherwise(pl.col(LINE) + pl.col("move"))
    return rows.join(firsts, on=SOURCE, how="left").sort(
        "first", "owner", place, "held", "given", nulls_last=True
    )

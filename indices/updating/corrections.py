"""Which given facts close or correct facts that an index holds.

Given facts are known by `at`, and held ones by `row`. A pairing has these two columns.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from indices.facts.shapes import SAME_FACT
from indices.facts.timing import WITH_START, Timing
from indices.graph import StoredGraph
from indices.history.frames import SAME, TRIPLE
from indices.reading.numbers import is_number
from indices.storage.arrays import Array
from indices.terms import TermKind
from indices.time.value import Precision

START = ["start", "start_precision"]
_TIMES = [name for name in SAME_FACT if name not in TRIPLE]
IS_OPEN = pl.col("timing").is_in([int(Timing.ONGOING), int(Timing.UNKNOWN_END)])
IS_CLOSED = pl.col("timing").is_in([int(Timing.INTERVAL), int(Timing.POINT)])
_HAS_START = pl.col("timing").is_in(list(map(int, WITH_START)))
_ON_A_DAY = (pl.col("timing") == int(Timing.POINT)) & (pl.col("start_precision") >= int(Precision.DAY))
_LEAST_SINGLE = 0.9
"""The share of a relation's facts that are their subject's only value at the time, if values replace."""


@dataclass
class Settling:
    """Given facts that the index lacks, beside held ones that are not given. Each step takes some of both."""

    new: pl.DataFrame
    old: pl.DataFrame
    kinds: Array
    """Of all the terms that the facts use."""

    def __post_init__(self) -> None:
        self.added = self.new
        """The given facts that change something."""
        self.closed = self.corrected = self.old.clear()
        self.doubted = self.new.clear().select("at").join(self.old.clear().select("row"), how="cross")

    def close(self) -> None:
        """A fact with an end closes the open one that it continues, and an open one does not reopen that."""
        outdated = _endings(self.new, self.old)["at"]
        # So that a row without qualifiers is found again once it has closed a fact that had some.
        repeated = self.new.filter(IS_CLOSED, qualifiers="{}").join(self.old, on=SAME_FACT, how="semi")["at"]
        endings = _endings(self.old, _without(self.new, "at", repeated))
        inherited = endings.filter(qualifiers_right="{}").select("at", kept="qualifiers").sort("at", "kept")
        self.added = (
            _without(self.added, "at", pl.concat([outdated, repeated]))
            .join(inherited, on="at", how="left", maintain_order="left")
            .with_columns(qualifiers=pl.coalesce("kept", "qualifiers"))
            .drop("kept")
            .unique(SAME, keep="first", maintain_order=True)
        )
        self.closed = self.old.join(endings, on="row", how="semi")
        self.new = _without(self.new, "at", pl.concat([outdated, repeated, endings["at"]]))
        self.old = _without(self.old, "row", endings["row"])

    def correct_edited(self, sources: Sequence[str]) -> None:
        """These sources are given again. A fact that has left one, while its like has come, was edited."""
        is_gone = pl.col("source").is_in(sources)
        for on in (SAME_FACT, [*TRIPLE, *START], ["subject", "relation", *_TIMES]):
            self._correct(_alone(self.new, self.old.filter(is_gone), on))
        new, gone = masked(self.new, self.kinds), masked(self.old.filter(is_gone), self.kinds)
        for on in (TRIPLE, ["subject", "relation", *START], ["relation", "object", *_TIMES]):
            self._doubt(new, gone, on)

    def correct(self, graph: StoredGraph) -> None:
        """A triple has one end for each start, and most relations have one value at a time."""
        dated = (self.new.filter(_HAS_START), self.old.filter(_HAS_START))
        self._correct(_alone(*dated, [*TRIPLE, *START, "qualifiers"]))
        self._settle_qualifiers()
        single = [at for at, own in enumerate(graph.profile.relations) if own.one_object >= _LEAST_SINGLE]
        values = np.flatnonzero(np.isin(self.kinds, (TermKind.NUMBER, TermKind.TIME)))
        is_value = pl.col("relation").is_in(single) & pl.col("object").is_in(
            pl.Series(values, dtype=pl.Int32).implode()
        )
        on = ["subject", "relation", *START, "qualifiers"]
        # Two amounts on one day may well be two payments.
        self._correct(_alone(self.new.filter(is_value, ~_ON_A_DAY), self.old.filter(is_value), on))
        self._doubt(self.new.filter(is_value), self.old.filter(is_value), on)

    def _settle_qualifiers(self) -> None:
        """More of them complete a fact, and fewer repeat it. Another amount may or may not correct it."""
        pairs = self.new.join(self.old, on=SAME_FACT).select("at", "row", "qualifiers", "qualifiers_right")
        texts = pairs.select("qualifiers", "qualifiers_right").unique()
        verdicts = pl.Series("verdict", [_verdict(*pair) for pair in texts.iter_rows()], pl.String)
        pairs = pairs.join(texts.with_columns(verdicts), on=texts.columns)
        more = pairs.filter(verdict="more")
        self._correct(more.filter(pl.col("at").is_unique(), pl.col("row").is_unique()))
        fewer = pairs.filter(verdict="fewer").join(self.new, on="at", how="semi")["at"]
        self.added, self.new = _without(self.added, "at", fewer), _without(self.new, "at", fewer)
        lasting = self.new.remove(_ON_A_DAY).join(pairs.filter(verdict="amount"), on="at", how="semi")
        self._doubt(lasting, self.old, SAME_FACT)

    def _correct(self, pairs: pl.DataFrame) -> None:
        self.corrected = pl.concat([self.corrected, self.old.join(pairs, on="row", how="semi")])
        self.new, self.old = _without(self.new, "at", pairs["at"]), _without(self.old, "row", pairs["row"])

    def _doubt(self, new: pl.DataFrame, old: pl.DataFrame, on: Sequence[str]) -> None:
        found = new.join(old.unique(on, keep="first", maintain_order=True), on=on).select("at", "row")
        self.doubted = pl.concat([self.doubted, found])


def masked(facts: pl.DataFrame, kinds: Array) -> pl.DataFrame:
    """With one id for all events, since an edit gives an event that has no name of its own another id."""
    ends = {end: facts[end].to_numpy() for end in ("subject", "object")}
    return facts.with_columns(
        pl.Series(end, np.where(kinds[ids] == TermKind.EVENT, -1, ids), pl.Int32) for end, ids in ends.items()
    )


def _without(facts: pl.DataFrame, column: str, values: pl.Series) -> pl.DataFrame:
    return facts.remove(pl.col(column).is_in(values.implode()))


def _alone(new: pl.DataFrame, old: pl.DataFrame, on: Sequence[str]) -> pl.DataFrame:
    """The pairs that agree in these columns, and agree so with no other."""
    is_alone = pl.struct(on).is_unique()
    return new.filter(is_alone).join(old.filter(is_alone), on=on).select("at", "row")


def _endings(open_: pl.DataFrame, closed: pl.DataFrame) -> pl.DataFrame:
    """Pairs with one triple and one start. The qualifiers agree, unless one of the two has none."""
    pairs = open_.filter(IS_OPEN).join(closed.filter(IS_CLOSED), on=[*TRIPLE, *START])
    own, other = pl.col("qualifiers"), pl.col("qualifiers_right")
    return pairs.filter((own == other) | (own == "{}") | (other == "{}"))


def _verdict(given: str, held: str) -> str:
    new, old = json.loads(given), json.loads(held)
    if new.items() > old.items() or new.items() < old.items():
        return "more" if len(new) > len(old) else "fewer"
    differing = [cell for name, cell in new.items() if old.get(name, cell) != cell]
    return "amount" if differing and all(map(is_number, differing)) else "other"

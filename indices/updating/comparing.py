"""Which of some facts an index already holds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from indices.facts.shapes import SAME_FACT
from indices.facts.timing import Timing
from indices.index import Index
from indices.storage.arrays import Array
from indices.storage.segments import FACT_COLUMNS, SegmentContent

_TRIPLE = ["subject", "relation", "object"]
_SAME = [*SAME_FACT, "qualifiers"]
_IS_OPEN = pl.col("timing").is_in([int(Timing.ONGOING), int(Timing.UNKNOWN_END)])
_IS_CLOSED = pl.col("timing").is_in([int(Timing.INTERVAL), int(Timing.POINT)])


@dataclass(frozen=True)
class Difference:
    added: SegmentContent
    removed: Array
    """Rows of the index."""
    closed: int = 0
    """How many of the removed facts come back, among the added, with an end."""
    unchanged: Sequence[int] = ()
    """The positions of the given facts that change nothing."""

    def counts(self) -> dict[str, int]:
        return {
            "added": max(len(self.added.facts["id"]) - self.closed, 0),
            "removed": len(self.removed) - self.closed,
            "closed": self.closed,
            "unchanged": len(self.unchanged),
        }


def _frames(content: SegmentContent, index: Index) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The given facts by their position `at`, and by their `row` the index's facts with the same triples."""
    texts = pl.Series(content.qualifiers, dtype=pl.String).gather(content.facts["qualifiers"])
    given, facts = (
        pl.DataFrame(content.facts).with_columns(qualifiers=texts).with_row_index("at"),
        index.facts,
    )
    rows = facts.match(np.unique(content.facts["subject"]), None, None)
    near = pl.DataFrame({"row": rows} | {name: facts.take(name, rows) for name in _TRIPLE})
    rows = near.join(given, on=_TRIPLE, how="semi")["row"].to_numpy()
    held = pl.DataFrame({"row": rows} | {name: facts.take(name, rows) for name in SAME_FACT})
    positions, every = facts.qualifier_table()
    return given, held.with_columns(qualifiers=pl.Series(every, dtype=pl.String).gather(positions[rows]))


def _only(content: SegmentContent, facts: pl.DataFrame) -> SegmentContent:
    texts = facts["qualifiers"].unique(maintain_order=True)
    facts = facts.with_columns(pl.col("qualifiers").cast(pl.Enum(texts)).to_physical())
    columns = {name: facts[name].to_numpy().astype(kind) for name, kind in FACT_COLUMNS.items()}
    return replace(content, facts=columns, qualifiers=texts.to_list())


def _endings(open_: pl.DataFrame, closed: pl.DataFrame) -> pl.DataFrame:
    """Pairs with one triple and one start. The qualifiers agree, unless one of the two has none."""
    pairs = open_.filter(_IS_OPEN).join(closed.filter(_IS_CLOSED), on=[*_TRIPLE, "start", "start_precision"])
    own, other = pl.col("qualifiers"), pl.col("qualifiers_right")
    return pairs.filter((own == other) | (own == "{}") | (other == "{}"))


def adding(content: SegmentContent, index: Index) -> Difference:
    """A row with an end closes the open fact that it continues, and an open row does not reopen that."""
    given, held = _frames(content, index)
    new = given.join(held, on=_SAME, how="anti", maintain_order="left")
    # A fact that the files themselves state stands beside whatever else they say.
    unstated = held.join(given, on=_SAME, how="anti")
    outdated = _endings(new, unstated)["at"]
    # So that a row without qualifiers is found again once it has closed a fact that had some.
    repeated = new.filter(_IS_CLOSED, qualifiers="{}").join(unstated, on=SAME_FACT, how="semi")["at"]
    endings = _endings(unstated, new.remove(pl.col("at").is_in(repeated.implode())))
    inherited = endings.filter(qualifiers_right="{}").select("at", kept="qualifiers").sort("at", "kept")
    new = (
        new.remove(pl.col("at").is_in(pl.concat([outdated, repeated]).implode()))
        .join(inherited, on="at", how="left", maintain_order="left")
        .with_columns(qualifiers=pl.coalesce("kept", "qualifiers"))
        .unique(_SAME, keep="first", maintain_order=True)
    )
    rows = np.unique(endings["row"].to_numpy())
    unchanged = np.setdiff1d(given["at"].to_numpy(), new["at"].to_numpy()).tolist()
    return Difference(_only(content, new), rows, len(rows), unchanged)


def removing(content: SegmentContent, index: Index) -> Difference:
    """Only an equal fact goes: equal in its times and qualifiers too."""
    given, held = _frames(content, index)
    nothing = replace(
        _only(content, given.clear()), terms=[], relations=[], sources=[], aliases=(), tables=()
    )
    rows = held.join(given, on=_SAME, how="semi")["row"].to_numpy()
    unmatched = given.join(held, on=_SAME, how="anti", maintain_order="left")["at"].to_list()
    return Difference(replace(nothing, rdf=None, quads=b""), rows, unchanged=unmatched)

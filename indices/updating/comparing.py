"""Which of some facts an index already holds."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from indices.facts.shapes import SAME_FACT
from indices.graph import StoredGraph
from indices.history.frames import SAME, given_facts, held_facts, with_facts
from indices.relations import RelationRecord
from indices.storage.arrays import Array, Arrays
from indices.storage.segments import SegmentContent, no_content
from indices.terms import TermRecord
from indices.updating.corrections import Settling, masked
from indices.updating.doubts import has_rolled_on, places, unclear
from indices.updating.overrides import CORRECTED, FACTS, fact_digests, overriding


@dataclass(frozen=True)
class Difference:
    added: SegmentContent
    removed: Array
    """Rows of the index."""
    closed: int = 0
    """How many of the removed facts come back, among the added, with an end."""
    unchanged: Sequence[int] = ()
    """The positions of the given facts that change nothing."""
    overrides: frozenset[str] = frozenset()
    moved: pl.DataFrame | None = None
    """If any fact is now on another line: the `id`, `source`, new `line` and `shift` of all that stay."""
    terms: Mapping[int, TermRecord] = field(default_factory=dict)
    """Known terms whose names change."""
    relations: Mapping[int, RelationRecord] = field(default_factory=dict)
    rdf: Arrays | None = None
    """The whole RDF source as it will be, if it does not follow from the added and removed facts."""

    @property
    def is_idle(self) -> bool:
        has_facts = len(self.added.facts["id"]) or len(self.removed) or self.moved is not None
        return not (has_facts or self.added.aliases or self.terms or self.relations or self.rdf is not None)

    def counts(self) -> dict[str, int]:
        return {
            "added": max(len(self.added.facts["id"]) - self.closed, 0),
            "removed": len(self.removed) - self.closed,
            "closed": self.closed,
            "unchanged": len(self.unchanged),
        }


def _near(given: pl.DataFrame, graph: StoredGraph) -> Array:
    """The rows of the facts that share a subject and a relation with a given one."""
    on, rows = ["subject", "relation"], graph.facts.match(given["subject"].unique().to_numpy(), None, None)
    near = pl.DataFrame({"row": rows} | {name: graph.facts.take(name, rows) for name in on})
    return near.join(given, on=on, how="semi")["row"].to_numpy()


def _edited_sources(given: pl.DataFrame, held: pl.DataFrame, graph: StoredGraph, kinds: Array) -> list[str]:
    """Those that are given again: under their own name with any of their facts, or with most of them."""
    positions, names, _ = graph.facts.places()
    sizes = pl.DataFrame(
        {"source": names, "size": np.bincount(positions, minlength=len(names))},
        {"source": pl.String, "size": pl.Int64},
    )
    stated = held.filter(~graph.facts.derived[held["row"].to_numpy()])
    repeated = (
        masked(stated, kinds).join(masked(given, kinds), on=SAME_FACT, how="semi").group_by("source").len()
    )
    both = repeated.join(sizes.group_by("source").sum(), on="source")
    is_named = pl.col("source").is_in(given["source"].unique().implode())
    return both.filter(is_named | (2 * pl.col("len") > pl.col("size")))["source"].to_list()


def adding(content: SegmentContent, graph: StoredGraph, keep_both: bool) -> Difference:
    """With `keep_both`, a fact may close another but corrects none."""
    given, facts = given_facts(content).with_row_index("at"), graph.facts
    kinds = np.concatenate([graph.terms.kinds, np.array([term.kind for term in content.terms], np.uint8)])

    def with_sources(rows: Array, sources: Sequence[str]) -> pl.DataFrame:
        return held_facts(facts, np.union1d(rows, np.flatnonzero(facts.come_from(sources) & ~facts.derived)))

    held = with_sources(near := _near(given, graph), content.sources)
    edited = [] if keep_both else _edited_sources(given, held, graph, kinds)
    held = held if set(edited) <= set(content.sources) else with_sources(near, edited)
    # A fact that the files themselves state stands beside whatever else they say.
    new = given.join(held, on=SAME, how="anti", maintain_order="left")
    settling = Settling(new, held.join(given, on=SAME, how="anti", maintain_order="left"), kinds)
    settling.close()
    if not keep_both:
        is_edited = pl.col("source").is_in(edited)
        kept = held.filter(is_edited).join(given, on=SAME)
        gone, come = settling.old.filter(is_edited)["line"], settling.new["line"]
        settling.correct_edited([] if has_rolled_on(gone, kept["line"], kept["line_right"], come) else edited)
        settling.correct(graph)
    doubted = settling.doubted.join(settling.new, on="at", how="semi").join(
        settling.old, on="row", how="semi"
    )
    if doubted.height:
        sides = (
            own.join(doubted, on=by, how="semi", maintain_order="left")
            for own, by in ((given, "at"), (held, "row"))
        )
        raise unclear("facts", *(own.select("source", "line") for own in sides))
    if settling.corrected.height:
        cited = places(settling.corrected.select("source", "line"))
        warnings.warn(f"Earlier facts that are replaced by a correction: {cited}.", stacklevel=1)
    replaced = pl.concat([settling.closed, settling.corrected])
    ignored = new.join(settling.added, on="at", how="anti")
    return Difference(
        with_facts(content, settling.added),
        np.sort(replaced["row"].to_numpy()),
        settling.closed.height,
        np.setdiff1d(given["at"].to_numpy(), settling.added["at"].to_numpy()).tolist(),
        overriding(FACTS, CORRECTED, [*fact_digests(replaced), *fact_digests(ignored)]),
    )


def removing(content: SegmentContent, graph: StoredGraph) -> Difference:
    """Only an equal fact goes: equal in its times and qualifiers too."""
    given = given_facts(content).with_row_index("at")
    held = held_facts(graph.facts, _near(given, graph))
    rows = held.join(given, on=SAME, how="semi")["row"].to_numpy()
    unmatched = given.join(held, on=SAME, how="anti", maintain_order="left")["at"].to_list()
    return Difference(no_content(len(graph.terms)), rows, unchanged=unmatched)


def becoming(held: pl.DataFrame, wanted: pl.DataFrame, content: SegmentContent) -> Difference:
    """From all the stated facts to the `wanted` ones, of which those that stay have the `row` of a held one.

    `content` has the new terms and relations.
    """
    kept = wanted.select("row", "source", "line").join(held.select("row", "id", was="line"), on="row")
    kept = kept.with_columns(shift=pl.col("line") - pl.col("was"))
    moved = None
    if (kept["shift"] != 0).any():
        # The way back is stored by line, so facts that have come to share a line are stored anew.
        kept = moved = kept.filter(pl.col("shift") == pl.col("shift").min().over("source", "line"))
    added, removed = (own.join(kept, on="row", how="anti", maintain_order="left") for own in (wanted, held))
    content = with_facts(content, added)
    return Difference(content, removed["row"].to_numpy(), moved=moved)

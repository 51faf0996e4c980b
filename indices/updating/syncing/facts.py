"""The stated facts as their sources are now. Where two sources differ, the one that changed last is right."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from indices.facts.shapes import SAME_FACT
from indices.facts.timing import Timing
from indices.graph import StoredGraph
from indices.history.frames import SAME, TRIPLE, given_facts, no_facts, stated_facts, terms_in
from indices.rdf.layout import Source
from indices.storage.arrays import Array, Arrays
from indices.storage.history import BUILD
from indices.storage.segments import SegmentContent
from indices.updating.comparing import Difference, becoming
from indices.updating.corrections import IS_CLOSED, Settling
from indices.updating.origins import facts_by_source, file_name
from indices.updating.overrides import CLOSED, CORRECTED, FACTS, fact_digests, overridden, overriding
from indices.updating.rdf import joined_sources, pack_lines, quad_lines, updated_source, without
from indices.updating.syncing.readings import Plan, Reading
from indices.updating.syncing.vocabulary import Vocabulary

_BUILT, _UNREAD = 0, -1
"""A fact's `owner` is the position of its reading, from 1 for additions."""


def synced_facts(plan: Plan, readings: Sequence[Reading]) -> Difference | None:
    """None if no source of facts is compared. It has all the overrides of facts."""
    index, readings = plan.index, [own for own in readings if own.facts]
    contents = [own.facts for own in readings if own.facts]
    files = [name for own in contents if own.rdf for name in own.rdf.files]
    if any(map(plan.compares, files)):
        # RDF files are one graph, in which one may name the things of another.
        plan.files.update(map(file_name, files))
    cited = {*facts_by_source(index), *(name for own in contents for name in own.sources)}
    if not (compared := [name for name in cited if plan.compares(name)]):
        return None
    graph = index.graph()
    held, is_compared = stated_facts(graph.facts), pl.col("source").is_in(compared)
    vocabulary, given = _numbered(plan, readings, held)
    given = given.filter(is_compared).with_row_index("at")
    closed, corrected = (overridden(index.overrides, FACTS, kind) for kind in (CLOSED, CORRECTED))
    pairs, new = _matched(given, held.filter(is_compared), closed, corrected)
    built = {name for own in plan.origins if own.reading == BUILD for name in own.files}
    is_built = pl.col("source").is_in([name for name in cited if file_name(name) in built])
    kept = pl.concat(
        [
            held.remove(is_compared).with_columns(owner=pl.when(is_built).then(_BUILT).otherwise(_UNREAD)),
            held.drop("line")
            .join(pairs.select("row", "line", "owner"), on="row")
            .select(*held.columns, "owner"),
        ]
    )
    kinds = np.concatenate(
        [graph.terms.kinds, np.array([own.kind for own in vocabulary.new.terms], np.uint8)]
    )
    wanted, losers = _settled(kept, new, given, graph, kinds)
    overrides = overriding(FACTS, CLOSED, pairs["digest"].drop_nulls())
    overrides |= overriding(FACTS, CORRECTED, fact_digests(losers))
    if len(compared) < len(cited):
        overrides |= overriding(FACTS, CLOSED, closed) | overriding(FACTS, CORRECTED, corrected)
    relations = set(given["relation"].unique())
    terms = set(terms_in(given).tolist())
    difference = replace(
        becoming(held, wanted, replace(vocabulary.new, tables=[])),
        terms={term: own for term, own in vocabulary.terms.items() if term in terms},
        relations={at: own for at, own in vocabulary.relations.items() if at in relations},
        overrides=overrides,
    )
    if not any(map(plan.compares, (*files, *graph.rdf.source.files))):
        return difference
    # Those that their source states, and that do not hold as it states them.
    overruled = given.filter(pl.col("source").is_in(files)).join(wanted, on=SAME, how="anti")
    rdf = _rdf(plan, graph, contents, difference, wanted, overruled)
    is_same = rdf and graph.has_rdf and rdf["rdf"].tobytes() == graph.rdf.source.model_dump_json().encode()
    if (
        is_same
        and difference.is_idle
        and set(quad_lines(rdf["rdf.quads"].tobytes())) == set(quad_lines(graph.rdf.packed_quads))
    ):
        return difference
    return replace(difference, rdf=rdf)


def _numbered(plan: Plan, readings: Sequence[Reading], held: pl.DataFrame) -> tuple[Vocabulary, pl.DataFrame]:
    facts = plan.index.facts
    has_aliases = any(own.reading != BUILD and "labels" in own.options for own in plan.origins)
    vocabulary, frames = Vocabulary(plan.index, has_aliases), [no_facts().with_columns(owner=0)]
    tabled = np.union1d(facts.subject[facts.derived], facts.object[facts.derived])
    for position, reading in enumerate(readings, 1):
        assert reading.facts
        others = (
            held.clear() if reading.is_build else held.remove(pl.col("source").is_in(reading.facts.sources))
        )
        foreign = set(np.concatenate([tabled, terms_in(others), *map(terms_in, frames)]).tolist())
        vocabulary.extend()
        content = vocabulary.numbered(reading.facts, reading.is_build, foreign, bool(reading.options.labels))
        frames.append(given_facts(content).with_columns(owner=_BUILT if reading.is_build else position))
    return vocabulary, pl.concat(frames)


def _matched(
    given: pl.DataFrame, held: pl.DataFrame, closed: Collection[str], corrected: Collection[str]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Pairs of a given fact and the `row` of the held one that it stands for, and the other given facts.

    A pair has a `digest` if its fact was closed by hand. The others are marked if they are `overridden`.
    """
    equal = given.join(held.select(*SAME, "source", "row"), on=[*SAME, "source"], maintain_order="left")
    new, old = (
        given.join(equal, on="at", how="anti", maintain_order="left"),
        held.join(equal, on="row", how="anti"),
    )
    new = new.with_columns(fact_digests(new) if closed or corrected else pl.lit("").alias("digest"))
    is_ended = (pl.col("start") == pl.col("start_right")) | (
        pl.col("timing") == int(Timing.UNKNOWN_START_ONGOING)
    )
    ended = (
        new.filter(pl.col("digest").is_in(closed))
        .join(old, on=[*TRIPLE, "qualifiers", "source"])
        .filter(is_ended)
    )
    # An added row with an end and no qualifiers took those of the fact that it closed.
    bare = new.filter(IS_CLOSED, pl.col("owner") != _BUILT, qualifiers="{}").join(
        old, on=[*SAME_FACT, "source"]
    )
    columns = ("at", "row", "line", "owner")
    pairs = pl.concat(
        [equal.select(columns), ended.select(*columns, "digest"), bare.select(columns)], how="diagonal"
    )
    pairs = pairs.unique("row", keep="first", maintain_order=True)
    new = new.join(pairs, on="at", how="anti", maintain_order="left")
    return pairs, new.with_columns(overridden=pl.col("digest").is_in([*closed, *corrected])).drop("digest")


def _settled(
    kept: pl.DataFrame, new: pl.DataFrame, given: pl.DataFrame, graph: StoredGraph, kinds: Array
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """All the facts that the index gets, and those that give way to another source's."""
    new = new.join(kept, on=SAME, how="anti", maintain_order="left").unique(
        SAME, keep="first", maintain_order=True
    )
    wanted, losers = kept.rename({"row": "held"}), [kept.select(SAME).clear()]
    for (owner,), own in new.remove(pl.col("overridden")).group_by("owner", maintain_order=True):
        wanted = wanted.with_row_index("row")
        others = wanted.filter(pl.col("owner") != owner).join(own, on=["subject", "relation"], how="semi")
        settling = Settling(own, others.join(given.filter(owner=owner), on=SAME, how="anti"), kinds)
        if others.height:
            settling.close()
            settling.correct(graph)
        replaced = pl.concat([settling.closed, settling.corrected])
        losers += [replaced.select(SAME), own.join(settling.added, on="at", how="anti").select(SAME)]
        wanted = wanted.join(replaced, on="row", how="anti", maintain_order="left").drop("row")
        wanted = pl.concat([wanted, settling.added.drop("at", "overridden")], how="diagonal")
    # An overridden fact comes back once no other source says anything of its subject and relation.
    stale = new.filter("overridden")
    rivals = stale.join(wanted, on=["subject", "relation"]).filter(pl.col("owner") != pl.col("owner_right"))
    losers.append(stale.join(rivals, on="at", how="semi").select(SAME))
    back = stale.join(rivals, on="at", how="anti", maintain_order="left").drop("at", "overridden")
    return pl.concat([wanted, back], how="diagonal").rename({"held": "row"}), pl.concat(losers)


def _rdf(
    plan: Plan,
    graph: StoredGraph,
    contents: Sequence[SegmentContent],
    difference: Difference,
    wanted: pl.DataFrame,
    overruled: pl.DataFrame,
) -> Arrays:
    """The triples of the RDF files, and the way in which they write each relation."""
    keys = [
        *map(graph.relations.key, range(len(graph.relations))),
        *(own.key for own in difference.added.relations),
    ]
    source, lines = Source(blanks=graph.rdf.source.blanks), dict[str, None]()
    for content in contents:
        if content.rdf:
            source = joined_sources(source, content.rdf, source.layouts.keys() & content.rdf.layouts.keys())
            lines |= dict.fromkeys(quad_lines(content.quads))
    if overruled.height:
        holding = set(wanted.join(overruled, on=TRIPLE, how="semi").select(TRIPLE).iter_rows())
        touched = set(overruled.select(TRIPLE).iter_rows())
        lines = dict.fromkeys(without(graph, list(lines), touched, lambda ids: ids not in holding))
    if not all(map(plan.compares, graph.rdf.source.files)):
        # Quads do not say which file they are from, so those of a file that cannot be read stay with all.
        quads = pack_lines(source, lines)["rdf.quads"].tobytes()
        return updated_source(graph, replace(difference.added, rdf=source, quads=quads), difference.removed)
    others = pl.concat(
        [wanted.remove(pl.col("source").is_in(source.files))["relation"], overruled["relation"]]
    )
    restated = {keys[at] for at in (*others.unique(), *np.unique(graph.facts.relation[graph.facts.derived]))}
    return pack_lines(joined_sources(source, Source(), restated), lines) if source.files else {}

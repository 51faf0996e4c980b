"""All that an index holds of one thing, in any of its versions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl
import pyoxigraph as ox

from indices.errors import InputError
from indices.glossary import Entry, read_glossary
from indices.graph import StoredGraph
from indices.history.frames import stated_facts, terms_in
from indices.history.listing import terms_named
from indices.history.past import Past
from indices.rdf.parsing import term_of
from indices.rdf.statements import Claims
from indices.rdf.triples import Literal, Node, Triple, is_blank
from indices.terms import TermKind
from indices.text import identifier_name, name_key
from indices.updating.erasing.mentions import Mentions
from indices.updating.erasing.rows import AllRows, Key
from indices.updating.rdf import as_graph, quad_lines, triples_of

_LISTED = 10


@dataclass(frozen=True)
class Erasure:
    """By default, of nothing."""

    mentions: Mentions = field(default_factory=Mentions)
    terms: frozenset[int] = frozenset()
    """Their facts go."""
    facts: int = 0
    """How many those are."""
    rows: dict[int, set[int]] = field(default_factory=dict)
    cells: dict[int, dict[tuple[int, int], str | None]] = field(default_factory=dict)
    """As `AllRows.erased` gives them."""
    labels: frozenset[str] = frozenset()
    """The ids whose names go."""
    quads: dict[str, str | None] = field(default_factory=dict)
    """What becomes of the lines of N-Quads that change."""
    taught: frozenset[Entry] = frozenset()

    def counts(self) -> dict[str, int]:
        kept = (row for id, own in self.cells.items() for row, _ in own if row not in self.rows.get(id, ()))
        return {
            "facts": self.facts,
            "rows": sum(map(len, self.rows.values())),
            "cells": len(list(kept)),
            "phrases": len(self.taught),
        }


def involving(terms: Collection[int]) -> pl.Expr:
    return pl.col("subject").is_in(list(terms)) | pl.col("object").is_in(list(terms))


def erasure_of(pasts: Sequence[Past], name: str, every: bool) -> Erasure:
    """`pasts` are all the versions, latest first. With `every`, a name that several things have means all."""
    first, graph = pasts[-1], pasts[0].index.stored_graph
    facts = pl.concat([stated_facts(graph.facts).drop("row"), *(step.facts for _, step, _ in first.later)])
    used, rows, labels = set(terms_in(facts).tolist()), AllRows(pasts), [past.labels for past in pasts]

    def bearers(name: str) -> set[int | str | Key]:
        """Terms, ids of `--labels`, and keys."""
        things = (term for term in terms_named(first, name) if graph.terms.kind(term) <= TermKind.EVENT)
        ids = {
            id for own in labels for id, names in own.items() if name_key(name) in map(name_key, (id, *names))
        }
        return {*used.intersection(things), *ids, *(key for own in (name, *ids) for key in rows.bearers(own))}

    found = bearers(name)
    if _most_alike(found) > 1 and not every:
        listed = sorted({graph.terms.key(own) if isinstance(own, int) else str(own) for own in found})
        raise InputError(
            f"{name!r:.60} is the name of several things. Give one of their ids, or pass --all: "
            f"{', '.join(listed[:_LISTED])}."
        )
    names = set[str]() if found else {name}
    for spelling in sorted(set(_names(found, first, rows, labels))):
        # A name that another thing has too stays with that one.
        if _most_alike(wider := found | bearers(spelling)) <= _most_alike(found):
            found, names = wider, names | {spelling}
    mentions = Mentions(names)
    texts = (
        term for own in names for term in terms_named(first, own) if graph.terms.kind(term) == TermKind.TEXT
    )
    terms = _with_events({*(own for own in found if isinstance(own, int)), *texts}, facts, graph)
    ids_of_labels = frozenset(own for own in found if isinstance(own, str))
    gone, cells = rows.erased([own for own in found if isinstance(own, Key)], mentions, ids_of_labels)
    lines = {*quad_lines(graph.rdf.packed_quads)}.union(*(step.earlier.quads for _, step, _ in first.later))
    kept = (
        {graph.rdf.node(term) for term in terms_in(facts.remove(involving(terms))).tolist()}
        if lines
        else set()
    )
    quads = _quads(sorted(lines), set(map(graph.rdf.node, terms)), kept, mentions)
    ids = {graph.terms.key(own) if isinstance(own, int) else str(own) for own in found}
    taught = _taught(read_glossary(first.index.parts), mentions, ids)
    erasure = Erasure(
        mentions, terms, facts.filter(involving(terms)).height, gone, cells, ids_of_labels, quads, taught
    )
    texts_held = (*map(graph.terms.name, range(len(graph.terms))), *facts["qualifiers"].unique())
    is_held = found or taught or gone or cells or quads or terms or terms_named(first, name)
    if not is_held and all(mentions.redacted(text) == text for text in texts_held):
        raise InputError(f"No version of the index has anything named {name!r:.60}.")
    return erasure


def _most_alike(found: Collection[int | str | Key]) -> int:
    """One thing may be a term, an id of `--labels` and a key of each table, but not two of a sort."""
    return max(Counter(own[:2] if isinstance(own, Key) else type(own) for own in found).values(), default=0)


def _names(
    found: Collection[int | str | Key],
    first: Past,
    rows: AllRows,
    labels: Sequence[dict[str, tuple[str, ...]]],
) -> Iterator[str]:
    """All that the things are or were called, but for aliases of one word, which may be anyone's."""
    terms = first.index.stored_graph.all_terms
    records = [terms.record(own) for own in found if isinstance(own, int)]
    records += (own for _, step, _ in first.later for id, own in step.earlier.terms.items() if id in found)
    known = [(own.name, *own.aliases) for own in records]
    known += (own[id] for own in labels for id in found if isinstance(id, str) and id in own)
    for name, *aliases in known:
        yield from (name, *(alias for alias in aliases if " " in identifier_name(alias)))
    keys = [own for own in found if isinstance(own, Key)]
    yield from rows.labels(keys)
    yield from (text for key in keys if not (text := " ".join(key.values)).replace(" ", "").isdigit())


def _taught(entries: Sequence[Entry], mentions: Mentions, ids: Collection[str]) -> frozenset[Entry]:
    """The entries that name it, and those that use a name that it was taught to have."""

    def naming(own: Mentions) -> list[Entry]:
        return [
            entry
            for entry in entries
            if any(own.is_name(text) or own.redacted(text) != text for text in (entry.words, entry.meaning))
            or any(entry.meaning == id or f'"{id}"' in entry.meaning for id in ids)
        ]

    nicknames = (entry.words for entry in naming(mentions) if entry.kind == "name")
    return frozenset(naming(Mentions([*mentions.names, *nicknames])))


def _with_events(terms: set[int], facts: pl.DataFrame, graph: StoredGraph) -> frozenset[int]:
    """With the events that they took part in, and the blank nodes that hang from those."""
    reached = terms_in(facts.filter(involving(terms)))
    while new := set(reached[graph.terms.kinds[reached] == TermKind.EVENT].tolist()) - terms:
        terms |= new
        others = facts.remove(pl.col("subject").is_in(list(terms)))["object"].to_numpy()
        reached = np.setdiff1d(facts.filter(pl.col("subject").is_in(list(new)))["object"].to_numpy(), others)
    return frozenset(terms)


def _quads(
    lines: Sequence[str], nodes: set[Node], kept: set[Node], mentions: Mentions
) -> dict[str, str | None]:
    """`nodes` are those to erase, and `kept` those that still have facts."""
    graph = as_graph(triples := triples_of(lines))

    def holds(node: Node) -> bool:
        return any(map(holds, node[::2])) if isinstance(node, Triple) else node in nodes

    claims = (claim for own in Claims(graph).by_relation.values() for claim in own)
    nodes |= {claim.node for claim in claims if claim.node and holds(claim.triple)}
    # What only they lead to, such as the interval of a statement.
    while True:
        ends = [(triple.object, holds(triple)) for triple in graph if is_blank(triple.object)]
        if not (
            orphans := {end for end, goes in ends if goes}
            - {end for end, goes in ends if not goes}
            - kept
            - nodes
        ):
            break
        nodes |= orphans
    changed: dict[str, str | None] = {}
    for line, triple, quad in zip(
        lines, triples, ox.parse("\n".join(lines), ox.RdfFormat.N_QUADS), strict=True
    ):
        assert isinstance(triple, Triple)
        graph_name = quad.graph_name
        if holds(triple):
            changed[line] = None
        elif isinstance(graph_name, ox.NamedNode) and graph_name.value in nodes:
            changed[line] = f"{quad.triple} ."
        elif (
            isinstance(text := triple.object, Literal)
            and (new := mentions.redacted(text.value)) != text.value
        ):
            changed[line] = (
                f"{ox.Quad(quad.subject, quad.predicate, term_of(text._replace(value=new)), graph_name)} ."
            )
    return changed

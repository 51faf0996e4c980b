"""What is stored of a graph at an endpoint: its names, its profile and how it writes times."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from indices.encoder import Encoder
from indices.facts.orders import pack_facts
from indices.facts.shapes import Clock, Shape, measure_shape
from indices.facts.table import Facts
from indices.facts.timing import Timing
from indices.names import Names
from indices.options import BuildOptions
from indices.profiling import Sampled, measure_profile
from indices.progress import Progress
from indices.rdf.content import Reading
from indices.rdf.dating import DatedEnds
from indices.rdf.iris import key_of, wikibase_property
from indices.rdf.layout import STATEMENTS, Layout
from indices.rdf.triples import Literal, Node, Triples
from indices.rdf.wikibase import is_unknown
from indices.reading.graph import labels_for
from indices.relations import Relations
from indices.storage.arrays import Arrays, pack_strings
from indices.storage.segments import SegmentContent, pack_segment, pack_source
from indices.terms import TermKind, Terms
from indices.time.value import Precision

_DATES = Clock(precisions=frozenset((Precision.YEAR, Precision.MONTH, Precision.DAY)), usual=False)
_COARSE = Clock(precisions=frozenset((Precision.CENTURY, Precision.DECADE)))


class Census(NamedTuple):
    """The sizes of a relation, and the number of facts of each subject and of each object that has a name."""

    facts: int
    subjects: int
    objects: int
    ends: tuple[Mapping[Node, int], Mapping[Node, int]]
    dated: DatedEnds
    drawn: tuple[Sequence[str], Sequence[str]]
    """Subjects and objects, drawn by their number of facts."""


class Survey(NamedTuple):
    """`censuses` has the predicates of which `triples` holds only some facts."""

    triples: Triples
    censuses: Mapping[str, Census]
    is_whole: bool


def outline(
    survey: Survey, url: str, rows_seen: int, options: BuildOptions, encoder: Encoder, progress: Progress
) -> tuple[Arrays, Arrays]:
    """A segment without facts, and the profile."""
    labels = labels_for(survey.triples, Path(options.labels), options.encoding) if options.labels else {}
    reading = Reading(
        survey.triples, options, labels, {p: census.dated for p, census in survey.censuses.items()}
    )
    content = reading.content()
    keys = {record.key: relation for relation, record in enumerate(content.relations)}
    censuses = {keys[key_of(p)]: census for p, census in survey.censuses.items() if key_of(p) in keys}
    standing = _standing(reading, content, censuses)
    # Packing empties the columns that it is given, and they are needed again below.
    packed = replace(content, terms=list(reading.terms), facts=dict(content.facts))
    segment = pack_segment(packed, encoder, progress)
    progress("Profiling", 0, None)
    names, facts = Names([segment]), Facts([segment], [])
    terms = Terms([segment], names)
    roles, owners = np.array(list(standing), np.int32).T
    counts = sparse.csr_array((list(standing.values()), (roles, owners)), shape=(2 * len(keys), len(terms)))
    sampled = {
        relation: Sampled(*own[:3], ([*map(reading.node, own.drawn[0])], [*map(reading.node, own.drawn[1])]))
        for relation, own in censuses.items()
    }
    profile = measure_profile(facts, terms, Relations([segment]), names, encoder, counts, sampled)
    by_term = counts.tocsc()
    profile |= {
        "roles.offsets": by_term.indptr.astype(np.int64),
        "roles.roles": by_term.indices.astype(np.int32),
        "roles.facts": by_term.data.astype(np.int64),
    }
    assert content.rdf
    layouts, shapes = dict(content.rdf.layouts), {}
    for key, relation in keys.items():
        shapes[key] = measure_shape(facts, terms, relation)
        if not survey.is_whole:
            layouts[key] = _cautious(
                key, layouts[key], any(own.link in STATEMENTS for own in layouts.values())
            )
        if relation in censuses:
            shapes[key] |= _unseen(shapes[key], layouts[key])
    remote = {"endpoint": url, "rows_seen": rows_seen, "layouts": layouts, "shapes": shapes}
    segment |= pack_facts({name: column[:0] for name, column in content.facts.items()})
    segment |= pack_strings("qualifiers", ["{}"]) | pack_source(content.rdf.model_copy(update=remote))
    return segment, profile


def _standing(
    reading: Reading, content: SegmentContent, censuses: Mapping[int, Census]
) -> dict[tuple[int, int], int]:
    """The facts of each role and term. What only a census names becomes a term of `reading`."""
    standing: dict[tuple[int, int], int] = {}
    for side, end in enumerate(("subject", "object")):
        roles = (2 * content.facts["relation"] + side).tolist()
        standing |= Counter(zip(roles, content.facts[end].tolist(), strict=True))
        for relation, census in censuses.items():
            record = content.relations[relation]
            for node, count in census.ends[side].items():
                if wikibase_property(record.key) and is_unknown(node):
                    continue
                if not isinstance(node, Literal):
                    standing[2 * relation + side, reading.node(node)] = count
                elif record.value_kind not in (TermKind.NUMBER, TermKind.TIME):
                    standing[2 * relation + side, reading.text(node, record.key)] = count
    return standing


def _cautious(key: str, layout: Layout, has_statements: bool) -> Layout:
    """A sample cannot show that no statement uses a predicate, nor that no rank or value is unusual."""
    ranks = dict.fromkeys(("deprecated", "ranked"), layout.link == "wikibase")
    unknown = wikibase_property(key) is not None
    return layout.model_copy(update={**ranks, "unknown": unknown, "shadowed": has_statements})


def _unseen(shape: Shape, layout: Layout) -> Shape:
    """What the facts outside a sample may hold."""
    clock = _DATES | _COARSE if layout.precise else _DATES
    is_dated = layout.link == "exported" or layout.time or layout.start or layout.end
    if layout.link == "exported":
        clock = Clock(precisions=frozenset(Precision), usual=False)
    return Shape(
        kinds=frozenset([TermKind.ENTITY] if layout.unknown else ()),
        timings=frozenset(Timing if is_dated else ()),
        times=clock if is_dated else Clock(),
        values=clock if TermKind.TIME in shape.kinds else Clock(),
        repeats=shape.qualified,
    )

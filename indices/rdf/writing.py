"""An index as RDF: the source's triples, or a table's plain ones, and a statement for each dated fact."""

from __future__ import annotations

from collections.abc import Iterator
from typing import IO, TYPE_CHECKING
from urllib.parse import quote

import numpy as np
import pyoxigraph as ox

from indices.facts.shapes import repeat_numbers
from indices.facts.timing import WITH_END, WITH_START, Timing
from indices.rdf import iris
from indices.rdf.packed import bounds
from indices.rdf.parsing import term_of
from indices.rdf.statements import QUALIFIER
from indices.rdf.values import time_literal
from indices.terms import TermKind
from indices.time.value import Precision, Time

if TYPE_CHECKING:
    from indices.index import Index

MODEL = 1
"""Counts up whenever the same index would be written otherwise."""
FACT = f"{iris.TK}fact:"
_LABEL, _ALIAS = f"<{iris.RDFS}label>", f"<{iris.SKOS}altLabel>"
_ONGOING = (Timing.ONGOING, Timing.UNKNOWN_START_ONGOING)
_ROWS_AT_ONCE = 50_000
_COLUMNS = (
    "id",
    "subject",
    "relation",
    "object",
    "timing",
    "start",
    "start_precision",
    "end",
    "end_precision",
)


def write_rdf(index: Index, file: IO[bytes], syntax: ox.RdfFormat) -> None:
    ox.serialize((quad.triple for quad in _quads(index)), file, syntax, prefixes=_prefixes(index))


def store_quads(index: Index) -> Iterator[ox.Quad]:
    """An export as the default graph, and the source's named graphs beside it."""
    for quad in _quads(index):
        yield quad
        if not isinstance(quad.graph_name, ox.DefaultGraph):
            yield ox.Quad(quad.subject, quad.predicate, quad.object)


def _prefixes(index: Index) -> dict[str, str]:
    usual = {name: iris.PREFIXES[name] for name in ("rdf", "rdfs", "xsd", "skos", "tk", "entity", "relation")}
    return usual | index.rdf.source.prefixes


def _quads(index: Index) -> Iterator[ox.Quad]:
    labelled = set()
    for quad in ox.parse(index.rdf.quads(), ox.RdfFormat.N_QUADS):
        if quad.predicate.value == _LABEL[1:-1]:
            labelled.add(str(quad.subject))
        yield quad
    writer = Additions(index)
    for lines in (writer.names(labelled), *writer.facts()):
        yield from ox.parse("".join(lines), ox.RdfFormat.N_TRIPLES)


class Additions:
    """What an export adds to the source's own triples, as lines of N-Triples."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._terms = [str(term_of(index.rdf.node(term))) for term in range(len(index.terms))]
        self._predicates = [f"<{index.rdf.predicate(relation)}>" for relation in range(len(index.relations))]
        self._spans: dict[tuple[int, ...], str] = {}

    def names(self, labelled: set[str] | None = None) -> Iterator[str]:
        """Of what came from tables and, given those that have a label, of all the others."""
        terms, relations, rdf = self._index.terms, self._index.relations, self._index.rdf
        facts, from_tables = self._index.facts, ~self._index.facts.come_from(rdf.source.files)
        tabled = set(np.union1d(facts.subject[from_tables], facts.object[from_tables]).tolist())
        for term in np.union1d(facts.subject, facts.object).tolist():
            node, kind = self._terms[term], terms.kind(term)
            wanted = term in tabled if labelled is None else node not in labelled
            if wanted and (kind == TermKind.ENTITY or (kind == TermKind.EVENT and term in tabled)):
                yield from _named(node, terms.name(term), terms.aliases(term) if term in tabled else ())
        for relation, predicate in enumerate(self._predicates):
            if rdf.layout(relation) is None and predicate not in (labelled or ()):
                yield from _named(predicate, relations.name(relation), relations.aliases(relation))

    def facts(self) -> Iterator[Iterator[str]]:
        """In batches, in the order of the facts' ids."""
        facts, rdf = self._index.facts, self._index.rdf
        order = np.argsort(facts.id)
        repeats = np.ones(len(order), np.int64)
        for relation in filter(lambda own: rdf.shape(own).repeats, range(len(self._predicates))):
            rows = facts.match(None, [relation], None)
            repeats[rows] = repeat_numbers(facts, rows)
        triples = np.stack([facts.subject, facts.relation, facts.object])[:, order]
        is_new = np.zeros(len(order), np.bool_)
        is_new[order[np.unique(triples, axis=1, return_index=True)[1]]] = True
        is_new &= ~facts.come_from(rdf.source.files)
        for first in range(0, len(order), _ROWS_AT_ONCE):
            rows = order[first : first + _ROWS_AT_ONCE]
            yield self._lines(rows, repeats[rows].tolist(), is_new[rows].tolist())

    def _lines(self, rows: np.ndarray, repeats: list[int], are_new: list[bool]) -> Iterator[str]:
        index, tk = self._index, f"<{iris.TK}"
        stated = [index.rdf.is_stated(relation) for relation in range(len(self._predicates))]
        columns = zip(*(getattr(index.facts, name)[rows].tolist() for name in _COLUMNS), strict=True)
        for row, repeat, is_new, (id, s, relation, o, *when) in zip(
            rows, repeats, are_new, columns, strict=True
        ):
            subject, predicate, object_ = self._terms[s], self._predicates[relation], self._terms[o]
            if is_new:
                yield f"{subject} {predicate} {object_} .\n"
            if not stated[relation]:
                continue
            fact, shape = f"<{FACT}{id}>", index.rdf.shape(relation)
            yield f"{fact} {tk}subject> {subject} .\n{fact} {tk}relation> {predicate} .\n"
            yield f"{fact} {tk}object> {object_} .\n"
            yield from self._span(f"{fact} {tk}time>", tuple(when))
            if TermKind.TIME in shape.kinds and index.terms.kind(o) == TermKind.TIME:
                time = index.terms.time(o)
                yield from self._span(
                    f"{fact} {tk}objectTime>", (Timing.POINT, *(time.lo, time.precision) * 2)
                )
            if repeat > 1:
                yield f"{fact} {tk}repeat> {ox.Literal(repeat)} .\n"
            for name, value in index.facts.qualifiers(row).items() if shape.qualified else ():
                yield f"{fact} <{QUALIFIER}{quote(name, safe='')}> {ox.Literal(value)} .\n"

    def _span(self, opening: str, when: tuple[int, ...]) -> Iterator[str]:
        """Facts that held at the same time share its node, which is described when it is first used."""
        lines = []
        if when not in self._spans:
            timing = Timing(when[0])
            ends = {
                "start": Time(when[1], Precision(when[2])) if timing in WITH_START else None,
                "end": Time(when[3], Precision(when[4])) if timing in WITH_END else None,
            }
            start, end = (str(time or "") for time in ends.values())
            text = start if timing == Timing.POINT else f"{start}/{'..' if timing in _ONGOING else end}"
            node = self._spans[when] = f"<{iris.TK}time:{text}>"
            values = {"ongoing": ox.Literal(True)} if timing in _ONGOING else {}
            for name, time in ends.items():
                if time:
                    first, last = map(ox.Literal, bounds(time))
                    values |= {name: term_of(time_literal(time)), f"{name}Min": first, f"{name}Max": last}
                    values[f"{name}Precision"] = ox.Literal(int(time.precision))
            lines = [f"{node} <{iris.TK}{name}> {value} .\n" for name, value in values.items()]
        yield f"{opening} {self._spans[when]} .\n"
        yield from lines


def _named(node: str, name: str, aliases: tuple[str, ...]) -> Iterator[str]:
    yield f"{node} {_LABEL} {ox.Literal(name)} .\n"
    yield from (f"{node} {_ALIAS} {ox.Literal(alias)} .\n" for alias in aliases)

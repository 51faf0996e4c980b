"""Facts in the vocabulary of their RDF source. Times are read from their text, as the index read them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from indices.facts.shapes import Clock, Shape
from indices.facts.timing import WITH_START, Timing
from indices.rdf import wikibase
from indices.rdf.layout import STATEMENTS, Layout
from indices.rdf.packed import YEAR
from indices.rdf.statements import MARKS
from indices.rdf.values import TIME_TYPES
from indices.rdf.wikibase import AMOUNT, DEPRECATED, PRECISION, PREFERRED, RANK, value_predicate
from indices.terms import TermKind
from indices.time.value import Precision
from retriever.sparql.compiling.blocks import Block
from retriever.sparql.compiling.calendar import Edge, period
from retriever.sparql.compiling.expressions import FALSE, TRUE, Expr, bound, call, choose, of, text
from retriever.sparql.compiling.rows import Period, Row
from retriever.sparql.compiling.spelling import Spelling
from retriever.sparql.compiling.subqueries import united

_AFTER_THE_YEAR = r"^[-+]?[0-9]+|[-+][0-9]{2}:[0-9]{2}$|[.][0-9]+|[^0-9]"
"""What to strike out of a time, to leave the digits from its month to its second."""
_DIGITS = {Precision.YEAR: 0, Precision.MONTH: 2, Precision.DAY: 4}


@dataclass(frozen=True, slots=True)
class _Time:
    """A time that is `given` may still be unknown, as a blank node is."""

    given: Expr = FALSE
    known: Expr = FALSE
    edge: Edge = field(default_factory=Edge)


def triple(block: Block, spelling: Spelling, row: Row, shadowed: bool) -> None:
    block.add(f"{row.subject} {row.relation} {row.object} .")
    if shadowed and not row.subject.is_constant:
        block.add(f"FILTER NOT EXISTS {{ {row.subject} {spelling.path(MARKS)} [] }}")


def is_unknown(node: Expr) -> Expr:
    """As `wikibase.is_unknown`."""
    return call("isBlank", node) | (
        call("isIRI", node) & call("CONTAINS", call("STR", node), wikibase.SKOLEM)
    )


class Sourced:
    """The pattern of relations that are written alike. Those of Wikibase come one by one."""

    def __init__(self, spelling: Spelling, predicate: str, layout: Layout, shape: Shape) -> None:
        self._spelling, self._predicate, self._layout, self._shape = spelling, predicate, layout, shape

    def facts(self, block: Block, row: Row) -> Row:
        layout = self._layout
        if layout.link not in STATEMENTS:
            triple(block, self._spelling, row, layout.shadowed)
            if layout.link in ("subject", "object"):
                row = self._dated(block, row, row.subject if layout.link == "subject" else row.object)
            return self._valued(block, row, None)
        stated = block.child()
        node = self._statement(stated, row, layout.normalised)
        found = self._valued(stated, self._dated(stated, row, node), node)
        if self._shape.repeats:
            found = replace(found, repeat=stated.bind(block.variable("repeat"), node))
        if not layout.bare:
            return united(block, [(stated, found)])
        plain, absent = block.child(), block.child()
        triple(plain, self._spelling, row, layout.shadowed)
        self._statement(absent, row)
        plain.filter(~absent.exists())
        if layout.unknown and layout.link == "wikibase":
            self._statement(other := block.child(), replace(row, object=block.variable("other")))
            plain.filter(~(is_unknown(row.object) & other.exists()))
        undated = replace(row, stamp=_stamp(Period()))
        return united(block, [(stated, found), (plain, self._valued(plain, undated, None))])

    def _statement(self, block: Block, row: Row, normalised: bool = False) -> Expr:
        node, iri = block.variable("statement"), self._spelling.iri
        subject, object_, relation = row.triple
        if self._layout.link == "reified":
            block.add(f"{node} rdf:subject {subject} ; rdf:object {object_} ; rdf:predicate {relation} .")
        elif self._layout.link == "annotated":
            block.add(f"{node} rdf:reifies <<( {subject} {relation} {object_} )>> .")
        else:
            link, value = (
                f"{subject} {self._wikibase('')} {node} .",
                f"{node} {self._wikibase('statement/')} {object_} .",
            )
            if normalised:
                amount = f"{node} {self._wikibase('statement/value-normalized/')}/{iri(AMOUNT)}"
                value = f"{{ {amount} {object_} }} UNION {{ {value} FILTER NOT EXISTS {{ {amount} [] }} }}"
            block.add(link, value)
            if self._layout.deprecated:
                block.add(f"FILTER NOT EXISTS {{ {node} {iri(RANK)} {iri(DEPRECATED)} }}")
        return node

    def _wikibase(self, kind: str) -> Expr:
        return self._spelling.iri(self._predicate.replace("/direct/", f"/{kind}"))

    def _outranked(self, block: Block, subject: Expr, node: Expr) -> Expr:
        if not self._layout.ranked:
            return FALSE
        preferred = " ".join(self._spelling.iri(own).text for own in (RANK, PREFERRED))
        test = (
            f"EXISTS {{ {subject} {self._wikibase('')}/{preferred} }} && NOT EXISTS {{ {node} {preferred} }}"
        )
        return block.named("outranked", Expr(test, "&&"))

    def _dated(self, block: Block, row: Row, holder: Expr) -> Row:
        layout, timings = self._layout, self._shape.timings
        always = timings <= set(WITH_START) and not (layout.time and layout.start)
        point = self._time(block, holder, "time", layout.time, always and not layout.bare)
        start = self._time(block, holder, "start", layout.start, always and not layout.bare)
        end = self._time(block, holder, "end", layout.end, always=False)
        first = start.edge.where(block, start.given, point.edge)
        started = choose(start.given, start.known, point.known)
        is_point = started & (~start.given | of(layout.open_end == Timing.POINT))
        outranked = self._outranked(block, row.subject, holder)
        block.filter(~outranked | started | end.known)
        found = Period.of(
            timings,
            first,
            end.edge.where(block, end.given, first if is_point != FALSE else Edge()),
            started,
            choose(end.given, end.known, is_point),
            start.known & ~end.given & ~outranked & of(layout.open_end == Timing.ONGOING),
        )
        return replace(row, period=found, stamp=block.let("stamp", _stamp(found)))

    def _time(
        self, block: Block, holder: Expr, name: str, predicates: tuple[str, ...], always: bool
    ) -> _Time:
        if not predicates:
            return _Time()
        literal = block.variable(name)
        pattern = f"{holder} {self._spelling.path(predicates)} {literal} ."
        block.offer(literal, pattern if always else f"OPTIONAL {{ {pattern} }}")
        edge = _read(block, literal, self._code(block, holder, predicates), name, self._shape.times)
        return _Time(TRUE if always else bound(literal), bound(edge.min), edge)

    def _code(self, block: Block, node: Expr | None, predicates: tuple[str, ...]) -> Expr | None:
        """Wikibase's number for the precision of a time."""
        leading = [found for found in map(value_predicate, predicates) if found]
        if node is None or not leading or not self._layout.precise:
            return None
        code, path = block.variable("code"), f"{self._spelling.path(leading)}/{self._spelling.iri(PRECISION)}"
        block.offer(code, f"OPTIONAL {{ {node} {path} {code} }}")
        return block.let("code", call("COALESCE", call("xsd:integer", code), 99))

    def _valued(self, block: Block, row: Row, node: Expr | None) -> Row:
        kinds = self._shape.kinds
        if TermKind.TIME not in kinds:
            return row
        code = self._code(block, node, (self._predicate,))
        value = _read(block, row.object, code, "value", self._shape.values)
        is_time = TRUE if len(kinds) == 1 else bound(value.min)
        if kinds & {TermKind.NUMBER, TermKind.TEXT}:
            is_time &= call("DATATYPE", row.object).among(map(self._spelling.iri, TIME_TYPES))
        return replace(row, is_time=is_time, value=value)


def _read(block: Block, literal: Expr, code: Expr | None, name: str, clock: Clock) -> Edge:
    """Its `min` is unbound for what is no time."""
    written = call("STR", literal)
    year = call("xsd:integer", call("REPLACE", written, "^[+]?(-?[0-9]+).*", "$1"))
    digits = block.let(f"{name}Digits", call("REPLACE", written, _AFTER_THE_YEAR, ""))
    length = call("STRLEN", digits)
    rest = call("xsd:integer", call("CONCAT", digits, call("SUBSTR", "0101000000", length + 1)))
    if code and (Precision.CENTURY in clock.precisions or not clock.usual):
        # As `wikibase.at_precision`.
        year = block.let(f"{name}Year", year)
        is_late = code.equals(wikibase.CENTURY_CODE) & (year > 0)
        year -= choose(is_late | (code.equals(wikibase.DECADE_CODE) & (year < 0)), 1, 0)
    second = year * YEAR + rest
    precision = of(int(max(clock.precisions, default=Precision.DAY)))
    for unit in sorted(clock.precisions - {max(clock.precisions)} if clock.precisions else (), reverse=True):
        coded = [code.equals(key) for key, own in wikibase.PRECISIONS.items() if own == unit and code]
        is_written = length.equals(_DIGITS[unit]) if unit in _DIGITS else FALSE
        precision = choose(is_written | (coded[0] if coded else FALSE), int(unit), precision)
    if code:
        second = choose(code >= wikibase.CENTURY_CODE, second, block.variable("unknown"))
    return period(block, block.let(f"{name}Min", second), precision, clock, aligned=code is None)


def _stamp(found: Period) -> Expr:
    def side(known: Expr, edge: Edge, otherwise: Expr) -> Expr:
        return choose(known, call("CONCAT", call("STR", edge.min), "-", call("STR", edge.max)), otherwise)

    end = side(found.ended, found.end, choose(found.ongoing, text(".."), text("")))
    return call("CONCAT", side(found.started, found.start, text("")), "/", end)

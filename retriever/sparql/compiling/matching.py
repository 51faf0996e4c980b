"""The pattern of some relations' facts: in the source's own words where they serve, or else an export's."""

from __future__ import annotations

from collections.abc import Hashable, Sequence, Set
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING

from indices.facts.shapes import Shape
from indices.facts.timing import WITH_END, WITH_START, Timing
from indices.rdf.layout import STATEMENTS, Layout
from indices.terms import TermKind
from retriever.graph import NotExpressibleError
from retriever.sparql.compiling import exported, sourced
from retriever.sparql.compiling.blocks import Block, Lines
from retriever.sparql.compiling.calendar import Edge
from retriever.sparql.compiling.expressions import TRUE, Expr, bound, call, of
from retriever.sparql.compiling.rows import ONGOING, Period, Row, among
from retriever.sparql.compiling.subqueries import united

if TYPE_CHECKING:
    from retriever.sparql.compiling.compiler import Compiler

_EXPORTED, _UNREADABLE, _SOURCED = "exported", "unreadable", "sourced"


def match(
    c: Compiler, block: Block, subject: Expr, relations: Sequence[int], object_: Expr, either: bool = False
) -> Row:
    groups: dict[Hashable, list[int]] = {}
    for relation in relations:
        groups.setdefault(_likeness(c, relation), []).append(relation)
    predicate = c.spelling.relation(relations[0]) if len(relations) == 1 else block.variable("relation")
    branches = []
    for group in groups.values():
        branches.append((inner := block.child(), _facts(c, inner, Row(subject, predicate, object_), group)))
        if either:
            inner = block.child()
            branches.append((inner, _facts(c, inner, Row(object_, predicate, subject), group).turned()))
    row = united(block, branches)
    return replace(row, stored=row.period, either=of(either), linked=of(either))


def _form(c: Compiler, relation: int) -> str:
    rdf = c.graph.rdf
    layout, shape, is_remote = rdf.layout(relation), rdf.shape(relation), bool(rdf.source.endpoint)
    if not rdf.is_stated(relation) and not (is_remote and layout and layout.link in STATEMENTS):
        return _SOURCED
    if layout is None or layout.link == "exported":
        return _EXPORTED
    is_readable = layout.link is not None and layout.iso and layout.tidy
    if is_remote:
        return _SOURCED if is_readable else _UNREADABLE
    is_exact = layout.link != "annotated" and not (shape.repeats and c.counts_facts)
    return _SOURCED if is_readable and is_exact else _EXPORTED


def _layout(c: Compiler, relation: int) -> Layout:
    """A relation of which an export has only triples needs no more than those."""
    layout = c.graph.rdf.layout(relation) or Layout()
    if c.graph.rdf.is_stated(relation) or (c.graph.rdf.source.endpoint and layout.link in STATEMENTS):
        return layout
    return Layout(shadowed=layout.shadowed, untyped=layout.untyped)


def _likeness(c: Compiler, relation: int) -> Hashable:
    """Equal for relations that one pattern can find."""
    form, layout, shape = _form(c, relation), _layout(c, relation), c.graph.rdf.shape(relation)
    if form == _EXPORTED:
        return TermKind.NUMBER in shape.kinds, layout.untyped
    is_plain = layout.link == "plain" and shape.kinds <= {TermKind.ENTITY, TermKind.EVENT, TermKind.TEXT}
    is_alone = layout.link == "wikibase" or form == _UNREADABLE
    return form, layout, None if is_plain else shape, is_alone and relation


def _facts(c: Compiler, block: Block, row: Row, group: list[int]) -> Row:
    rdf, form = c.graph.rdf, _form(c, group[0])
    layouts = [_layout(c, relation) for relation in group]
    shape = reduce(or_, map(rdf.shape, group))
    full, plain = block.child(), block.child()
    is_every = form == _EXPORTED and 1 < len(group) == len(c.graph.relations)
    if not row.relation.is_constant and not is_every:
        _restrict(block, row, [c.spelling.relation(relation) for relation in group])
    if form == _EXPORTED:
        found = exported.statement(full, row, shape)
    elif form == _SOURCED:
        found = sourced.Sourced(c.spelling, rdf.predicate(group[0]), layouts[0], shape).facts(full, row)
    else:
        found = _unreadable(c, full, row, group[0], shape)
    sourced.triple(plain, c.spelling, row, any(layout.shadowed for layout in layouts))
    has_triples = not is_every and all(layout.asserted for layout in layouts)

    def lines(used: Set[str]) -> Lines:
        """Statements are visited only for what the plain triples do not tell."""
        written = full.lines(used)
        return plain.lines() if has_triples and written == full.lines() else written

    block.defer(lines)
    return _numbered(block, found, shape, layouts[0].untyped)


def _restrict(block: Block, row: Row, predicates: list[Expr]) -> None:
    if len(predicates) > 1 and (row.subject.is_constant or row.object.is_constant):
        block.filter(row.relation.among(predicates))
    else:
        block.values(row.relation, predicates)


def _numbered(block: Block, row: Row, shape: Shape, untyped: bool) -> Row:
    if TermKind.NUMBER not in shape.kinds:
        return row
    number = block.let("number", call("xsd:decimal", row.object)) if untyped else row.object
    is_number = bound(number) if untyped else call("isNumeric", number)
    return replace(row, number=number, is_number=TRUE if len(shape.kinds) == 1 else is_number)


def _unreadable(c: Compiler, block: Block, row: Row, relation: int, shape: Shape) -> Row:
    """The triples can be found, and any use of their times is refused."""
    layout, time = _layout(c, relation), block.variable("time")
    cause = "in several ways" if layout.link is None else "as text that SPARQL cannot read as periods"

    def refuse(used: Set[str]) -> Lines:
        if time.text in used or not layout.asserted:
            raise NotExpressibleError(
                f"The endpoint writes the times of {c.graph.relations.name(relation)!r} {cause}. "
                "Index a dump of the graph to ask this."
            )
        return []

    block.defer(refuse)
    sourced.triple(block, c.spelling, row, layout.shadowed)
    edge = Edge(time, time, time, shape.times | shape.values)
    flags = (among(shape.timings, wanted, time) for wanted in (WITH_START, WITH_END, ONGOING, [Timing.POINT]))
    is_time = time & of(TermKind.TIME in shape.kinds)
    stamp = row.stamp if shape.timings <= {Timing.UNDATED} else time
    return replace(row, stamp=stamp, period=Period(edge, edge, *flags), is_time=is_time, value=edge)

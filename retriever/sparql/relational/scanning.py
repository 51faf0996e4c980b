"""The rows of some facts, or of a class's members."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial, reduce
from operator import or_
from typing import TYPE_CHECKING

from indices.facts.shapes import Shape
from indices.facts.timing import WITH_END, WITH_START, Timing
from indices.tables.derived import free_names
from indices.terms import TermKind
from retriever.execution.resolving import relation_id
from retriever.plan import nodes as n
from retriever.plan.walk import children
from retriever.sparql.compiling import calendar, matching
from retriever.sparql.compiling.blocks import Block
from retriever.sparql.compiling.expressions import Expr, call, text
from retriever.sparql.compiling.rows import Row
from retriever.sparql.relational import times
from retriever.sparql.relational.catalog import FACT_COLUMNS
from retriever.sparql.relational.relation import Field, Relation, distinct
from retriever.sparql.relational.values import Value, Vocabulary, as_decimal, only_if, unsaid

if TYPE_CHECKING:
    from retriever.sparql.relational.compiler import Compiler

THINGS = {TermKind.ENTITY, TermKind.EVENT}
_FACTS = "facts"


def scan_facts(c: Compiler, plan: n.Facts) -> Relation:
    inner, block, origins = c.block(), c.block(), frozenset([c.next_origin()])
    relations = sorted(set(_relations(c, plan)))
    shape = reduce(or_, map(c.graph.rdf.shape, relations), Shape())
    row = c.facts.facts(inner, plan)
    c.scanned.append(plan)
    subject = _thing(c, row.subject, c.catalog.at_end(relations, "subject"))
    object_ = _object(c, inner, row, shape, c.catalog.at_end(relations, "object"))
    period, is_open = row.period, bool(shape.timings - {*WITH_END, Timing.UNDATED})
    start, end = (
        times.of_edge(inner, period.start, period.started),
        times.of_edge(inner, period.end, period.ended),
    )
    columns = [
        subject,
        _relation(c, inner, row, relations),
        object_,
        replace(start, is_total=shape.timings <= set(WITH_START)),
        replace(end, never_shown="open ends" * is_open),
        _id(c, subject),
        _id(c, object_),
        _number(c, inner, row),
        times.of_edge(inner, row.value, row.is_time),
    ]
    values = [
        replace(value, expr=inner.let(name, value.expr), name=name, origins=origins)
        for name, value in zip(FACT_COLUMNS, columns, strict=True)
    ]
    distinct(block, inner, row.view, [variable for value in values for variable in value.variables])
    fields = [Field.of(value, _FACTS) for value in values]
    fields += [
        Field.refused(name, _FACTS, f"the qualifiers of facts, such as [{name}]")
        for name in c.catalog.qualifiers()
    ]
    is_moment = shape.timings <= {Timing.POINT, Timing.UNDATED}
    return Relation(block, tuple(fields), start=fields[FACT_COLUMNS.index("start")], is_moment=is_moment)


def _relations(c: Compiler, plan: n.Plan) -> Iterator[int]:
    """Those of the plan's own facts, and not of the facts that they were chosen by."""
    if isinstance(plan, n.Dated) or (isinstance(plan, n.Match) and plan.either):
        raise unsaid("the rows of facts that are `linked` or `dated`")
    if isinstance(plan, n.Match):
        yield from [relation_id(c.graph, ref) for ref in plan.relations] or range(len(c.graph.relations))
    for child in children(plan):
        if isinstance(child, n.Facts):
            yield from _relations(c, child)


def _thing(c: Compiler, node: Expr, vocabulary: Vocabulary) -> Value:
    vocabulary = replace(vocabulary, write=c.spelling.term)
    return Value(node, "text", vocabulary=vocabulary, is_node=True, is_term=True, is_total=True)


def _id(c: Compiler, value: Value) -> Value:
    if not value.is_node or value.vocabulary is None:
        what = "ids that are no IRIs"
        return replace(value, only_shown=what, never_shown=what)
    return replace(value, vocabulary=c.catalog.by_id(value.vocabulary), is_term=False, is_id=True)


def _object(c: Compiler, block: Block, row: Row, shape: Shape, vocabulary: Vocabulary) -> Value:
    """The column is text, also where the objects are numbers or times."""
    if shape.kinds <= THINGS:
        return _thing(c, row.object, vocabulary)
    if shape.kinds == {TermKind.TEXT}:
        vocabulary = replace(vocabulary, is_whole=c.catalog.has_all_texts)
        return Value(call("STR", row.object), "text", vocabulary=vocabulary, is_term=True, is_total=True)
    what = "numbers or times as text; [number] and [time] have their values"
    if shape.kinds == {TermKind.TIME}:
        return Value(calendar.iso(block, row.value), "text", is_total=True, only_shown=what)
    return Value(row.object, "text", is_node=True, is_total=True, only_shown=what)


def _relation(c: Compiler, block: Block, row: Row, relations: Sequence[int]) -> Value:
    ref, name = c.graph.relations.ref, block.variable("relationName")
    pairs = " ".join(f"({c.spelling.relation(relation)} {text(ref(relation))})" for relation in relations)
    if row.relation.is_constant:
        block.bind(name, text(ref(relations[0])))
    else:
        block.offer(name, f"VALUES ({row.relation} {name}) {{ {pairs} }}")
    vocabulary = Vocabulary(
        lambda: {relation: ref(relation) for relation in relations},
        lambda relation: text(ref(relation)),
        lambda words: words in map(ref, range(len(c.graph.relations))),
    )
    return Value(name, "text", vocabulary=vocabulary, is_total=True)


def _number(c: Compiler, block: Block, row: Row) -> Value:
    """The index adds up what an RDF source writes as doubles as exactly as its decimals."""
    number = as_decimal(row.number) if c.graph.rdf.source.layouts else row.number
    return Value(only_if(block, row.is_number, number), "number", is_total=bool(row.is_number.value))


def scan_members(c: Compiler, class_name: str) -> Relation:
    inner, block, origins = c.block(), c.block(), frozenset([c.next_origin()])
    members, table = c.catalog.members(class_name)
    c.facts.terms(inner, members, member := block.variable("member"), whole=True)
    distinct(block, inner, [member])
    name = replace(_thing(c, member, c.catalog.named(members)), name="name", origins=origins, is_unique=True)
    fields = [Field.of(replace(_id(c, name), name="id"), table), Field.of(name, table)]
    relations = c.catalog.properties(members)
    headings = free_names(map(c.graph.relations.ref, relations), ("id", "name"), "property")
    for relation, heading in zip(relations, headings, strict=True):
        like = Value(member, "text", heading, origins=origins)
        field = Field(heading, cache(partial(_property, c, block, members, relation, like)), table)
        fields += _with_ids(c, field) if c.catalog.has_namesakes(members, relation) else [field]
    return Relation(block, tuple(fields))


def _with_ids(c: Compiler, field: Field) -> list[Field]:
    name = f"{field.name}_id"
    return [
        replace(field, load=lambda: replace(field.load(), is_term=True)),
        Field(name, lambda: replace(_id(c, field.load()), name=name), field.qualifier),
    ]


def _property(c: Compiler, block: Block, members: n.Terms, relation: int, member: Value) -> Value:
    """`member` is the subject, with the name and origins that the column is to have."""
    inner, kinds = block.child(), c.graph.rdf.shape(relation).kinds
    kind = c.graph.relations.value_kind(relation)
    if not (kinds <= THINGS if kind in THINGS else kinds == {kind}):
        raise unsaid(f"the cells of {member.called}, which has values of several kinds")
    row = matching.match(c.facts, inner, member.expr, [relation], block.variable("property"))
    if kind == TermKind.NUMBER:
        value = _number(c, inner, row)
    elif kind == TermKind.TIME:
        value = times.of_edge(inner, row.value, row.is_time)
    else:
        value = _object(c, inner, row, c.graph.rdf.shape(relation), c.catalog.of_property(members, relation))
    value = replace(value, expr=inner.named("value", value.expr), is_total=False, is_term=False)
    distinct(block, inner, [member.expr, *value.variables], opening="OPTIONAL ")
    return replace(value, name=member.name, origins=member.origins)

"""The rows of a table, as the nodes of its graph view."""

from __future__ import annotations

from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING

from indices.facts.shapes import Clock
from indices.tables.stored import StoredTable
from indices.terms import TermKind
from retriever.sparql.compiling import matching
from retriever.sparql.compiling.blocks import Block
from retriever.sparql.compiling.expressions import Expr, call, of, text
from retriever.sparql.relational.holding import Held, HeldTable, held_table
from retriever.sparql.relational.relation import Base, Field, Relation, nest
from retriever.sparql.relational.values import Value, Vocabulary, unsaid

if TYPE_CHECKING:
    from retriever.sparql.relational.compiler import Compiler


def scan_table(c: Compiler, name: str) -> Relation:
    index = c.catalog.index
    if index is None or (table := index.tables.find(name)) is None:
        raise unsaid(f"the table {name[:100]!r}. It can say (rows FACTS) and (members CLASS)")
    held, block, origin = held_table(index, table), c.block(), c.next_origin()
    if held.typing is None:
        raise unsaid(f"the table {table.name!r}, whose rows are not known to be one node each")
    node, meaning = block.variable("row"), table.meaning
    block.add(f"{node} {c.spelling.relation(held.typing.relation)} {c.spelling.term(held.typing.kind)} .")
    fields = {
        column.name: Field(
            column.name,
            cache(partial(_cells, c, block, node, held, table, at, origin)),
            table.name,
            base=Base(table, column.name, origin),
        )
        for at, column in enumerate(meaning.columns)
    }
    ends = [name for name in (meaning.time, meaning.start, meaning.end) if name][-2:]
    is_timed = bool(ends) and all(meaning.column(name).type == "time" for name in ends)
    start = fields[ends[0]] if is_timed else None
    return Relation(block, tuple(fields.values()), start=start, is_moment=len(ends) == 1)


def _cells(
    c: Compiler, block: Block, node: Expr, held: HeldTable, table: StoredTable, position: int, origin: int
) -> Value:
    column, inner = table.meaning.columns[position], block.child()
    if (found := held.column(position)) is None:
        raise unsaid(f"the column [{column.name}], since the graph view does not hold each cell as it is")
    value = Value(
        node,
        column.type,
        column.name,
        is_id=column.role == "identifier",
        is_total=found.is_total,
        is_unique=found.is_unique,
        is_canonical=True,
        has_level=column.over_time == "level",
        units=frozenset(filter(None, [column.unit])),
        origins=frozenset([origin]),
    )
    row = None
    for relation in found.path:
        row = matching.match(c.facts, inner, node, [relation], node := block.variable("cell"))
    if (precision := table.encodings[position].precision) is not None and column.type == "time":
        if row is None:
            assert held.typing is not None
            kind = c.spelling.term(held.typing.kind)
            period = matching.match(c.facts, inner, node, [held.typing.relation], kind).period
            edge = period.start if found.edge == "start" else period.end
        else:
            edge = row.value
        clock = Clock(precisions=frozenset([precision]), usual=edge.clock.usual)
        value = replace(value, expr=edge.min, precision=of(int(precision)), clock=clock)
    elif column.type == "text":
        value = replace(value, expr=_name(c, inner, node, found), vocabulary=_vocabulary(c, found))
    else:
        value = replace(value, expr=node)
    if found.is_total:
        block.union([inner])
    else:
        nest(block, inner, "OPTIONAL ")
    return value


def _name(c: Compiler, block: Block, node: Expr, held: Held) -> Expr:
    """An export gives each thing of a table one label, which is its name."""
    if c.graph.terms.kind(held.terms[0]) == TermKind.TEXT:
        return block.named("text", call("STR", node))
    block.add(f"{node} rdfs:label {(label := block.variable('text'))} .")
    return label


def _vocabulary(c: Compiler, held: Held) -> Vocabulary:
    name = c.graph.terms.name
    spellings = cache(lambda: {term: name(term) for term in held.terms})
    return Vocabulary(spellings, lambda term: text(name(term)), lambda words: words in spellings().values())

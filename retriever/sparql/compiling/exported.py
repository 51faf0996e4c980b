"""Facts as an export states them, with the integer bounds of their times."""

from __future__ import annotations

from dataclasses import replace

from indices.facts.shapes import Clock, Shape
from indices.facts.timing import WITH_END, WITH_START
from indices.terms import TermKind
from retriever.sparql.compiling.blocks import Block
from retriever.sparql.compiling.calendar import Edge
from retriever.sparql.compiling.expressions import TRUE, ZERO, Expr, bound, call, of
from retriever.sparql.compiling.rows import Period, Row


def statement(block: Block, row: Row, shape: Shape) -> Row:
    fact = block.variable("fact")
    parts = sorted(zip(("subject", "object", "relation"), row.triple, strict=True), key=_is_unknown)
    block.add(f"{fact} {' ; '.join(f'tk:{name} {value}' for name, value in parts)} .")
    time = _property(block, fact, "time", "time", always=True)
    start, end = (
        _edge(block, time, side, side, shape.times, always=shape.timings <= set(timings))
        for side, timings in (("start", WITH_START), ("end", WITH_END))
    )
    ongoing = _property(block, time, "ongoing", "ongoing", always=False)
    period = Period.of(shape.timings, start, end, bound(start.min), bound(end.min), bound(ongoing))
    repeat = call("COALESCE", _property(block, fact, "repeat", "repeat", always=False), 0)
    row = replace(row, stamp=time, repeat=repeat if shape.repeats else ZERO, period=period)
    if TermKind.TIME not in shape.kinds:
        return row
    always = len(shape.kinds) == 1
    value = _edge(block, fact, "objectTime/tk:start", "value", shape.values, always)
    return replace(row, is_time=TRUE if always else bound(value.min), value=value)


def _is_unknown(part: tuple[str, Expr]) -> bool:
    """An engine without statistics begins with the first pattern, so the most telling goes there."""
    return not part[1].is_constant


def _property(block: Block, node: Expr, path: str, name: str, always: bool) -> Expr:
    variable = block.variable(name)
    pattern = f"{node} tk:{path} {variable} ."
    return block.offer(variable, pattern if always else f"OPTIONAL {{ {pattern} }}")


def _edge(block: Block, node: Expr, path: str, name: str, clock: Clock, always: bool) -> Edge:
    first, last, precision = (
        _property(block, node, path + part, name + part, always) for part in ("Min", "Max", "Precision")
    )
    return Edge(
        first, last, of(int(min(clock.precisions))) if len(clock.precisions) == 1 else precision, clock
    )

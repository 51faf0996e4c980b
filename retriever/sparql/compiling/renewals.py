"""Leaving out the stints inside an unbroken run. `retriever.execution.renewals` is the model."""

from __future__ import annotations

from typing import TYPE_CHECKING

from indices.time.value import DAY, Precision
from retriever.plan import nodes as n
from retriever.sparql.compiling import sets
from retriever.sparql.compiling.blocks import Block
from retriever.sparql.compiling.calendar import seconds
from retriever.sparql.compiling.expressions import Expr
from retriever.sparql.compiling.rows import Period, Row

if TYPE_CHECKING:
    from retriever.sparql.compiling.compiler import Compiler
    from retriever.sparql.compiling.facts import Ends


def without_renewals(c: Compiler, block: Block, row: Row, plan: n.Unbroken) -> Row:
    pairs = block.child()
    one = c.facts(pairs, plan.facts).lasting(pairs)
    ends: Ends = {"subject": one.subject, "object": one.object}
    shared = {end: value for end, value in ends.items() if value.is_variable}
    other = c.facts(pairs, plan.facts, shared).lasting(pairs)
    for mine, theirs in zip(one.triple, other.triple, strict=True):
        pairs.filter(mine.same(theirs))
    own, its = one.period, other.period
    if plan.end == "opening":
        pairs.filter((its.start.min < own.start.min) & _reaches(pairs, its, own))
    else:
        pairs.filter(~own.ongoing & (its.ongoing | (its.end.max > own.end.max)) & _reaches(pairs, own, its))
    sets.without(block, row, pairs, one)
    return row


def _reaches(block: Block, earlier: Period, later: Period) -> Expr:
    """Whether the later stint starts before the earlier is over, or on the morning after its last day."""
    end, start = earlier.end, later.start
    found = earlier.ongoing | (end.max >= start.min)
    if Precision.DAY not in end.clock.precisions:
        return found
    clock = end.clock | start.clock
    apart = seconds(block, start.min, clock) - seconds(block, end.min, clock)
    return found | (end.precision.equals(int(Precision.DAY)) & (apart <= DAY))

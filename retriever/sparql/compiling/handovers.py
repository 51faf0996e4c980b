"""Whether a stint's last day belongs to what starts on it. `retriever.execution.handovers` is the model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from indices.facts.timing import Timing
from indices.time.value import Precision
from retriever.execution.doubts import relations_in
from retriever.execution.handovers import STINT_STARTS, VALUE_KINDS
from retriever.plan import nodes as n
from retriever.sparql.compiling import matching
from retriever.sparql.compiling.blocks import Block
from retriever.sparql.compiling.calendar import Edge
from retriever.sparql.compiling.expressions import FALSE, TRUE, Expr, choose
from retriever.sparql.compiling.rows import Period, Row

if TYPE_CHECKING:
    from retriever.sparql.compiling.compiler import Compiler


def starts_a_stint(period: Period) -> Expr:
    return period.started & ~period.point


def may_yield(period: Period, start: Edge) -> Expr:
    """Whether the period is a stint that ends on a day, or at a finer time, and `start` may be as fine."""
    ends, starts = (
        [own for own in edge.clock.precisions if own >= Precision.DAY] for edge in (period.end, start)
    )
    if not ends or not starts or max(starts) < min(ends):
        return FALSE
    is_fine = (
        TRUE if len(ends) == len(period.end.clock.precisions) else period.end.precision >= int(min(ends))
    )
    return period.ended & ~period.point & is_fine


def yields(end: Edge, has_successor: Expr, start: Edge, is_stint: Expr) -> Expr:
    """For the end of a stint that `may_yield`, and a start that is not after it: whether they do not meet."""
    within = (start.min >= end.min) & (start.precision >= end.precision)
    return within & ((is_stint & start.precision.equals(end.precision)) | has_successor)


def has_successor(c: Compiler, block: Block, row: Row, plan: n.Facts) -> Expr:
    """Of a row of the plan that is a stint with an end."""
    timings = {at: c.graph.rdf.shape(at).timings for at in relations_in(c.graph, plan)}
    relations = [
        at
        for at, own in timings.items()
        if own.intersection(STINT_STARTS)
        and own & {Timing.INTERVAL, Timing.UNKNOWN_START}
        and (not row.relation.is_constant or c.spelling.relation(at) == row.relation)
    ]
    if not relations:
        return FALSE
    subject = block.let("subject", choose(row.is_turned, row.object, row.subject))
    object_ = block.let("object", choose(row.is_turned, row.subject, row.object))
    day = row.period.end

    def other(among: Sequence[int], one: Expr | None, two: Expr | None) -> tuple[Block, Row]:
        inner = block.child()
        found = matching.match(
            c, inner, one or inner.variable("other"), among, two or inner.variable("other")
        )
        inner.filter(found.relation.same(row.relation) & starts_a_stint(found.period))
        return inner, found

    def following(among: Sequence[int], one: Expr | None, two: Expr | None) -> tuple[Block, Row]:
        inner, found = other(among, one, two)
        inner.filter(found.period.start.min.equals(day.min) & found.period.start.max.equals(day.max))
        return inner, found

    def continuing(among: Sequence[int], one: Expr | None, two: Expr | None) -> tuple[Block, Row]:
        inner, found = other(among, one, two)
        own = found.period
        inner.filter((own.start.max < day.min) & (own.ongoing | (own.ended & (own.end.min > day.max))))
        return inner, found

    (follows, successor), (continues, third) = (
        find(relations, subject, None) for find in (following, continuing)
    )
    # Where the same fact is renewed, the subject's other objects do not matter.
    continues.filter(~successor.object.same(object_) | third.object.same(object_))
    follows.filter(~continues.exists())
    by_subject = follows.exists()
    if not (held := [at for at in relations if c.graph.relations.value_kind(at) not in VALUE_KINDS]):
        return by_subject
    follows, continues = (find(held, None, object_)[0] for find in (following, continuing))
    return by_subject | (follows.exists() & ~continues.exists())

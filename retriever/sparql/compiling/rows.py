"""What a row of a pattern knows of its fact, as expressions."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from indices.facts.timing import WITH_END, WITH_START, Timing
from retriever.plan.nodes import End
from retriever.sparql.compiling.blocks import Block
from retriever.sparql.compiling.calendar import Edge
from retriever.sparql.compiling.expressions import FALSE, TRUE, ZERO, Expr, call, choose, of

ONGOING = (Timing.ONGOING, Timing.UNKNOWN_START_ONGOING)


def among(timings: frozenset[Timing], wanted: Iterable[Timing], test: Expr) -> Expr:
    """The test, unless the timings that occur settle it."""
    found = timings.intersection(wanted)
    return FALSE if not found else TRUE if found == timings else test


@dataclass(frozen=True, slots=True)
class Period:
    """`start` means something only in a row that is `started`, and `end` in one that is `ended`."""

    start: Edge = field(default_factory=Edge)
    end: Edge = field(default_factory=Edge)
    started: Expr = FALSE
    ended: Expr = FALSE
    ongoing: Expr = FALSE
    point: Expr = FALSE

    @classmethod
    def at(cls, edge: Edge) -> Period:
        return cls(edge, edge, TRUE, TRUE, FALSE, TRUE)

    @classmethod
    def of(
        cls, timings: frozenset[Timing], start: Edge, end: Edge, started: Expr, ended: Expr, ongoing: Expr
    ) -> Period:
        started, ended = among(timings, WITH_START, started), among(timings, WITH_END, ended)
        if not timings & {Timing.INTERVAL, Timing.UNKNOWN_START}:
            end = start
        alike = start.min.equals(end.min) & start.max.equals(end.max) if Timing.INTERVAL in timings else TRUE
        point = among(timings, [Timing.POINT], started & ended & alike)
        start, end = Edge() if started == FALSE else start, Edge() if ended == FALSE else end
        return cls(start, end, started, ended, among(timings, ONGOING, ongoing), point)


@dataclass(frozen=True, slots=True)
class Row:
    """A fact may stand in several rows. Its triple, `stamp` and `repeat` tell it from the others."""

    subject: Expr
    relation: Expr
    object: Expr
    stamp: Expr = ZERO
    repeat: Expr = ZERO
    period: Period = field(default_factory=Period)
    stored: Period = field(default_factory=Period)
    """Differs from `period` once the fact is `dated`."""
    is_turned: Expr = FALSE
    is_number: Expr = FALSE
    number: Expr = ZERO
    is_time: Expr = FALSE
    value: Edge = field(default_factory=Edge)
    """The object as a time."""
    either: Expr = FALSE
    linked: Expr = FALSE
    """Whether the fact that is stored the other way round is the same fact."""
    dated: Expr = FALSE
    """Whether it is seen at the time of its object."""

    def at_end(self, end: End) -> Expr:
        return self.subject if end == "subject" else self.object

    def turned(self) -> Row:
        return Row(
            self.object, self.relation, self.subject, self.stamp, self.repeat, self.period, is_turned=TRUE
        )

    @property
    def triple(self) -> list[Expr]:
        return [self.subject, self.object, self.relation]

    @property
    def view(self) -> list[Expr]:
        """Tells apart the two ways round in which a fact can be seen."""
        return [*self.triple, self.stamp, self.repeat]

    @property
    def identity(self) -> list[Expr]:
        one, other, *rest = self.view
        spelled = [call("COALESCE", call("STR", end), "") for end in (one, other)]
        swap = self.linked & of(not one.is_constant and not other.is_constant) & (spelled[0] > spelled[1])
        return [choose(swap, other, one), choose(swap, one, other), *rest]

    def started(self, block: Block) -> Row:
        block.filter(self.period.started)
        return replace(self, period=replace(self.period, started=TRUE))

    def ended(self, block: Block) -> Row:
        block.filter(self.period.ended)
        return replace(self, period=replace(self.period, ended=TRUE, ongoing=FALSE))

    def lasting(self, block: Block) -> Row:
        """Those that have a duration."""
        block.filter(~self.period.point & (self.period.ended | self.period.ongoing))
        return self.started(block)

"""The facts that an answer from an endpoint rests on. Each step back through the plan is one more query."""

from __future__ import annotations

from dataclasses import replace

from indices.time.value import Precision
from retriever.execution import doubts, empty_periods, notes
from retriever.plan import nodes as n
from retriever.plan.walk import children, walk
from retriever.remote.fetching import Fact, Fetcher

FETCHED = 1000
"""The most facts that one step fetches. The rest are only counted."""


class Trace:
    """`needed` is a plan for the terms that matter, or None for all."""

    def __init__(self, fetcher: Fetcher, plan: n.Plan) -> None:
        self._fetcher = fetcher
        self._hops: dict[int, list[Fact]] = {}
        self._unfetched = 0
        self.notes: list[str] = []
        self.supports: list[tuple[n.End, Fact]] = []
        """The facts whose end may be an answer."""
        self._whole(plan, 0)

    def evidence(self) -> tuple[list[Fact], int, int]:
        """The facts by hop, the size of the first hop, and the number of all."""
        hops = [sorted(facts, key=chronology) for _, facts in sorted(self._hops.items()) if facts]
        facts = list(dict.fromkeys(fact for hop in hops for fact in hop))
        return facts, len(set(hops[0])) if hops else 0, len(facts) + self._unfetched

    def _whole(self, plan: n.Plan, hop: int) -> None:
        match plan:
            case n.Facts():
                self._facts(plan, hop)
            case n.Terms():
                self._terms(plan, None, hop)
            case n.Times():
                self._times(plan, hop)
            case n.Table():
                self._table(plan, None, hop)
            case n.Duration():
                stints = n.Extreme("longest", plan.facts, FETCHED)
                found = self._facts(stints, hop, plan.facts)
                self.notes += notes.summed_stints(len(found), len({fact.subject for fact in found}))
            case n.Gap():
                self._earliest(plan.first, hop)
                self._earliest(plan.second, hop)
            case _:
                for child in children(plan):
                    self._whole(child, hop)

    def _facts(self, plan: n.Facts, hop: int, source: n.Facts | None = None) -> list[Fact]:
        """`source` is the plan that `plan` narrows."""
        found = self._fetcher.facts(plan, FETCHED, is_latest_first(plan))
        self._hops.setdefault(hop, []).extend(fact.as_stored() for fact in found)
        if len(found) == FETCHED:
            self._unfetched += max(self._fetcher.size(plan) - FETCHED, 0)
        self._behind(source or plan, plan, hop + 1)
        return found

    def _behind(self, plan: n.Facts, found: n.Facts, hop: int) -> None:
        """What the plan's own facts were chosen by."""
        match plan:
            case n.Match():
                if plan.subject is not None:
                    self._terms(plan.subject, n.Ends("subject", found), hop)
                if plan.object is not None:
                    self._terms(plan.object, n.Ends("object", found), hop)
            case n.Timed("before" | "after", _, times):
                self._earliest(times, hop)
            case n.Timed(_, _, value) | doubts.MayPass(_, _, value) | n.Where(_, _, value):
                self._whole(value, hop)
            case n.Extreme("longest" | "shortest"):
                self.notes.append(notes.SINGLE_STINTS)
        for child in _contributing(plan):
            if isinstance(child, n.Facts):
                self._behind(child, found, hop)

    def _terms(self, plan: n.Terms, needed: n.Terms | None, hop: int) -> None:
        match plan:
            case n.Ends():
                found = self._facts(_narrowed(plan.facts, plan.end, needed), hop, plan.facts)
                self.supports += [(plan.end, fact) for fact in found if not hop]
            case n.Keys():
                self._table(plan.table, needed, hop)
            case n.TermSet() | n.Named() | n.OfType():
                for child in _contributing(plan):
                    assert isinstance(child, n.Terms)
                    self._terms(child, needed or plan, hop)
        if isinstance(plan, n.OfType):
            graph = self._fetcher.graph
            typing = [graph.relations.key(at) for at, own in enumerate(graph.profile.relations) if own.typing]
            if typing:
                typings = n.Match(n.OfType(plan.type, needed or plan.terms), tuple(typing), None)
                self._facts(typings, hop + (plan.terms is not None), n.Match(None, (), None))

    def _table(self, plan: n.Table, needed: n.Terms | None, hop: int) -> None:
        group = n.grouping(plan)
        self.notes += [notes.STINTS_BY_GROUP] * (group.measure == "duration")
        if isinstance(group.key, Precision):
            self._note_unlisted(plan, group)
            self._facts(n.Timed("starts-in", group.facts, n.Periods(plan)), hop, group.facts)
        else:
            keys = needed or (None if plan is group else n.Keys(plan))
            self._terms(n.Ends(group.key, group.facts), keys, hop)

    def _note_unlisted(self, plan: n.Table, group: n.Group) -> None:
        parents = (node for node in walk(plan) if isinstance(node, n.Top | n.Having) and node.table is group)
        if all(map(empty_periods.sees_empty_periods, parents)):
            rows = self._fetcher.spans(n.Periods(group))
            self.notes += notes.unlisted_periods(group, rows, self._fetcher.as_of)

    def _earliest(self, plan: n.Times, hop: int) -> None:
        if len(spans := self._fetcher.spans(plan)):
            self.notes += notes.occurrence(spans, spans.earliest, "earliest")
            self._times(plan, hop, only_first=len(spans) > 1)

    def _times(self, plan: n.Times, hop: int, only_first: bool = False) -> None:
        match plan:
            case n.TimesOf():
                is_first = only_first and plan.part != "end"
                self._facts(n.Extreme("first", plan.facts) if is_first else plan.facts, hop)
            case n.Coarse() | n.Shift():
                self._times(plan.times, hop, only_first)
            case _:
                for child in children(plan):
                    self._whole(child, hop)


def chronology(fact: Fact) -> tuple[bool, int]:
    return fact.seen.start is None, fact.seen.start.lo if fact.seen.start else 0


def is_latest_first(plan: n.Plan) -> bool:
    return isinstance(plan, n.Extreme) and plan.kind == "last"


def nearest(fetcher: Fetcher, plan: n.Plan, limit: int) -> list[Fact]:
    """The facts on either side of a time that was missed, or else the latest that share one end."""
    for node in reversed(list(walk(plan))):
        options: list[n.Facts] = []
        if isinstance(node, n.Timed):
            options = [n.Timed("before", node.facts, node.times), n.Timed("after", node.facts, node.times)]
        elif isinstance(node, n.Match) and node.subject and node.object:
            options = [replace(node, object=None), replace(node, subject=None)]
        if options and not fetcher.size(node):
            sides = [
                fetcher.facts(one, limit, not isinstance(one, n.Timed) or one.test == "before")
                for one in options
            ]
            found = [side[at] for at in range(limit) for side in sides if at < len(side)]
            if found:
                return [fact.as_stored() for fact in found[:limit]]
    return []


def _contributing(plan: n.Plan) -> tuple[n.Plan, ...]:
    is_except = isinstance(plan, n.FactSet | n.TermSet) and plan.operator == "except"
    return children(plan)[: 1 if is_except else None]


def _narrowed(facts: n.Facts, end: n.End, needed: n.Terms | None) -> n.Facts:
    """The facts that have one of the terms at that end."""
    if needed is None:
        return facts
    match facts:
        case n.Match():
            own = facts.subject if end == "subject" else facts.object
            both = needed if own is None else n.TermSet("and", (own, needed))
            return replace(facts, subject=both) if end == "subject" else replace(facts, object=both)
        case n.Timed() | doubts.MayPass() | n.Where() | n.Dated() | n.Unbroken():
            return replace(facts, facts=_narrowed(facts.facts, end, needed))
        case n.Extreme() | n.Nth():
            return n.FactSet("and", (facts, _narrowed(facts.facts, end, needed)))
    assert isinstance(facts, n.FactSet)
    return replace(facts, operands=tuple(_narrowed(one, end, needed) for one in facts.operands))

"""A clause is a plan under construction: one pattern with its filters, and the words that it explains."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from agent.understanding.weights import Factor
from retriever.linking.classes import Class
from retriever.linking.relations import Trigger
from retriever.plan import nodes as n
from retriever.plan.walk import replaced

ENDS: tuple[n.End, n.End] = ("subject", "object")


class Sort(NamedTuple):
    """The members of a class that pass some tests."""

    of: Class
    noun: int
    """The tokens that name the class."""
    tests: tuple[n.Terms, ...] = ()

    def terms(self) -> n.Terms:
        members, tests = self.of.members, list(self.tests)
        if isinstance(members, n.OfType) and tests:
            return n.OfType(members.type, joined("and", tests))
        return joined("and", [members, *tests])


class Argument(NamedTuple):
    """Something that can stand at an end of a pattern."""

    terms: n.Terms
    kind: Literal["name", "family", "pronoun", "pair", "derived"]
    mask: int
    factors: tuple[Factor, ...]
    steps: float
    roles: Mapping[int, int]
    ids: tuple[int, ...] = ()
    source: Clause | None = None
    last_role: int | None = None
    """For a pronoun, the role in which the last question had what it refers to."""
    sort: Sort | None = None
    """For a family that a class noun names."""


class Window(NamedTuple):
    test: n.TimeTest
    times: n.Times


class Selector(NamedTuple):
    """Keeps the facts at one extreme or position."""

    kind: Literal["first", "last", "longest", "shortest", "highest", "lowest", "nth"]
    number: int = 1


class Ranking(NamedTuple):
    """Keeps the things at the open end whose measure is at one extreme or passes a test."""

    kind: Literal["top", "bottom"] | n.Comparison
    measure: n.Measure
    number: float = 1


class Clause(NamedTuple):
    relation: int
    ref: str
    ends: tuple[n.Terms | None, n.Terms | None] = (None, None)
    focus: int | None = None
    """The open end whose terms the clause stands for."""
    either: bool = False
    dated: bool = False
    """Whether its times are its objects."""
    amount: str = ""
    """The relation from its objects to the numbers that they hold, if they are no numbers themselves."""
    sort: Sort | None = None
    """The class that its open end is kept to."""
    trigger: Trigger | None = None
    aspect: str = ""
    within: tuple[n.Terms, ...] = ()
    without: tuple[n.Terms, ...] = ()
    twin: tuple[n.SetOperator, int, n.Terms] | None = None
    """The same clause with other terms at one end, and how the two results are joined."""
    besides: n.Terms | None = None
    """Terms that it stands for as well as its own."""
    window: Window | None = None
    anchor: Window | None = None
    test: tuple[n.Comparison, n.Number] | None = None
    selector: Selector | Ranking | None = None

    arguments: tuple[tuple[int, Argument], ...] = ()
    names: tuple[Argument, ...] = ()
    """Every mention that it uses, at any depth."""
    parts: tuple[Argument, ...] = ()
    """The clauses that it uses directly, as arguments."""
    relations: tuple[int, ...] = ()
    operators: tuple[str, ...] = ()
    mask: int = 0
    factors: tuple[Factor, ...] = ()
    steps: float = 0.0
    """The summed score of `factors`."""
    score: float = 0.0
    """`steps`, and the cost of the words that it leaves."""
    promise: float = 0.0
    """The score that it may reach once later steps explain those words."""

    @property
    def role(self) -> int:
        return 2 * self.relation + (self.focus or 0)

    @property
    def edge(self) -> Literal["when", "start", "end"]:
        """The part of a lasting fact's time that its wording speaks of."""
        return "start" if self.aspect == "begin" else "end" if self.aspect == "end" else "when"

    @property
    def carried(self) -> bool:
        """Whether it goes on from the question before."""
        return self.operators[0] == "carry"

    @property
    def is_listing(self) -> bool:
        """Whether its pattern says only what class its open end is of."""
        if self.sort is None or self.focus != 0 or self.relation != self.sort.of.relation:
            return False
        return self.ends[1] == n.Term(self.sort.of.ref)

    def pattern(self, end: int | None = None, terms: n.Terms | None = None) -> n.Facts:
        """Its bare pattern, if need be with other terms at one end."""
        subject, other = (terms if end == at else self.ends[at] for at in (0, 1))
        match = n.Match(subject, (self.ref,), other, self.either)
        return n.Dated(match) if self.dated else match

    def facts(self) -> n.Facts:
        allowed = list(self.within)
        if self.without and self.focus is not None:
            everything = joined("and", allowed) if allowed else n.Ends(ENDS[self.focus], self.pattern())
            allowed = [n.TermSet("except", (everything, *self.without))]
        facts = self.pattern(self.focus, joined("and", allowed)) if allowed else self.pattern()
        if self.amount and isinstance(facts, n.Match):
            return self._by_amount(facts)
        return self._kept(facts)

    def _by_amount(self, facts: n.Match) -> n.Facts:
        amounts = self._amounts(facts)
        kept = self._kept(amounts)
        # Each node has one owner, so the nodes that are kept say whose they are.
        return facts if kept == amounts else n.Match(None, facts.relations, n.Ends("subject", kept))

    def _amounts(self, facts: n.Facts) -> n.Facts:
        return n.Match(n.Ends("object", facts), (self.amount,), None)

    def numbers(self) -> n.Facts:
        """The facts whose objects are its values."""
        return self._amounts(self.facts()) if self.amount else self.facts()

    def _kept(self, facts: n.Facts) -> n.Facts:
        if self.test:
            facts = n.Where(facts, *self.test)
        for window in (self.window, self.anchor):
            if window:
                facts = n.Timed(window.test, facts, window.times)
        if isinstance(self.selector, Selector):
            kind, number = self.selector
            return n.Nth(facts, number) if kind == "nth" else n.Extreme(kind, facts, number)
        return facts

    def table(self, ranking: Ranking) -> n.Table:
        group = n.Group(self.facts(), ENDS[self.focus or 0], ranking.measure)
        if ranking.kind == "top" or ranking.kind == "bottom":
            return n.Top(ranking.kind, group, int(ranking.number))
        return n.Having(group, ranking.kind, ranking.number)

    def terms(self) -> n.Terms:
        if self.besides:
            return n.TermSet("or", (self._replace(besides=None).terms(), self.besides))
        if self.twin:
            operator, end, terms = self.twin
            alone = self._replace(twin=None)
            other = alone._replace(ends=with_end(self.ends, end, terms))
            return n.TermSet(operator, (alone.terms(), other.terms()))
        if isinstance(self.selector, Ranking):
            return n.Keys(self.table(self.selector))
        if self.without and self.selector is None:
            return n.TermSet("except", (self._replace(without=()).terms(), *self.without))
        if self.sort and self.is_listing:
            return self.sort._replace(tests=self.within).terms()
        return n.Ends(ENDS[self.focus or 0], self.facts())

    def filled(self, terms: n.Terms) -> Clause:
        """The clause with these terms at its open end."""
        return self._replace(ends=with_end(self.ends, self.focus or 0, terms), focus=None)

    def swapped(self, old: n.Terms, new: n.Terms) -> Clause:
        """The clause with some terms replaced, at any depth."""

        def swap(value: Any) -> Any:
            if isinstance(value, n.Plan):
                return replaced(value, old, new)
            if isinstance(value, Window):
                return Window(value.test, swap(value.times))
            return tuple(map(swap, value)) if isinstance(value, tuple) else value

        fields = ("ends", "within", "without", "twin", "besides", "window", "anchor")
        return self._replace(**{field: swap(getattr(self, field)) for field in fields})


def with_end(
    ends: tuple[n.Terms | None, n.Terms | None], end: int, terms: n.Terms | None
) -> tuple[n.Terms | None, n.Terms | None]:
    return (terms, ends[1]) if end == 0 else (ends[0], terms)


def joined(operator: n.SetOperator, operands: list[n.Terms]) -> n.Terms:
    return operands[0] if len(operands) == 1 else n.TermSet(operator, tuple(operands))

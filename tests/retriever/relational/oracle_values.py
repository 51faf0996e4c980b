"""The expressions of docs/relational-plans.md, row by row. Numbers are fractions and None is missing."""

import math
import operator
import statistics
import unicodedata
from dataclasses import dataclass, field, fields
from fractions import Fraction

from indices.time.value import Precision, Time
from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r
from tests.retriever.execution import oracle_time as ot
from tests.retriever.relational.random_tables import Money, Unfit, written

OPERATORS = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv},
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    **{"=": operator.eq, "!=": operator.ne},
}


class RefusedError(Exception):
    pass


@dataclass(eq=False)
class Stint:
    """A row's time, in the shape of a fact. Stints with one `subject` are a line of succession."""

    start: Time | None
    end: Time | None
    ongoing: bool = False
    subject: object = field(default_factory=object)
    relation, linked = "row", False
    object = property(lambda self: self.subject)
    line = property(id)


@dataclass(eq=False)
class Row:
    cells: dict
    ids: dict
    """For each table or grouping that it was made from, which of its rows."""
    time: Stint | None = None
    cited: frozenset = frozenset()
    thing: tuple = ()


@dataclass
class Rows:
    origins: dict
    """For each column, the tables or groupings that its values belong to."""
    rows: list
    is_sorted: bool = False
    table: str | None = None
    """While these are whole rows of it."""


def known(value):
    return None if isinstance(value, Unfit) else value


def folded(text):
    return " ".join(unicodedata.normalize("NFD", text).encode("ascii", "ignore").decode().lower().split())


def amounts(values):
    """Plain numbers, and a way to give a result their one currency."""
    currencies = {value.currency for value in values if isinstance(value, Money)}
    if len(currencies) > 1:
        raise RefusedError
    plain = [value.amount if isinstance(value, Money) else value for value in values]
    return plain, lambda result: Money(result, *currencies) if currencies else result


def rank_key(value):
    match value:
        case str():
            return folded(value)
        case Time():
            return value.lo
        case Money():
            return value.amount
    return value


def in_order(items, keys):
    """Each key is a function and whether it descends. Missing values come last. Ties keep their order."""
    for key, descends in reversed(keys):
        present = [item for item in items if key(item) is not None]
        present.sort(key=lambda item: rank_key(key(item)), reverse=descends)
        items = present + [item for item in items if key(item) is None]
    return items


def compares(left, sign, right):
    if left is None or right is None:
        return None
    if isinstance(left, Time):
        return ot.compares(left, sign, [ot.moment(right)])
    return OPERATORS[sign](*map(rank_key, amounts([left, right])[0]))


def connected(word, truths):
    decisive = word == "or"
    return decisive if decisive in truths else None if None in truths else not decisive


def elapsed(start, end, unit):
    if start is None or end is None:
        return None
    return ot.whole_units([sorted([start.lo, end.lo])], unit) * (1 if start.lo <= end.lo else -1)


def parts(node):
    for own in fields(node):
        value = getattr(node, own.name)
        yield from (
            p for p in (value if isinstance(value, tuple) else [value]) if isinstance(p, r.Expression)
        )


class Values:
    """The values of expressions in some rows."""

    def __init__(self, oracle, rows):
        self.oracle, self.all = oracle, rows

    def origins(self, node):
        match node:
            case e.Column(name):
                return self.all.origins[name]
            case e.Function("per-row"):
                return frozenset()
            case e.Windowed():
                return frozenset(origin for row in self.all.rows for origin in row.ids)
        return frozenset().union(*map(self.origins, parts(node)))

    def shown(self, node, row):
        match node:
            case e.Column(name):
                return row.cells[name]
            case e.Renamed(_, inner):
                return self.shown(inner, row)
        return self.of(node, row)

    def of(self, node, row):
        match node:
            case e.Column() | e.Renamed():
                return known(self.shown(node, row))
            case e.Text(words):
                return words
            case n.Constant(amount):
                return Fraction(str(amount))
            case n.Date(time):
                return time
            case e.Windowed():
                return self._windowed(node, row)
            case e.Value(rows):
                return only(self.oracle.first_column(rows))
            case e.Among(value, rows):
                mine, options = self.of(value, row), self.oracle.first_column(rows)
                return connected("or", [compares(mine, "=", own) for own in options if own is not None])
            case e.OwnTime(part):
                return getattr(row.time, part)
            case e.Length(unit):
                stint = self.oracle.stint(row)
                return stint and ot.whole_units([stint], unit)
            case e.Holds(times):
                return self.oracle.passes("during", row, times)
        operands = [getattr(node, own.name) for own in fields(node)]
        operands = [
            own for operand in operands for own in (operand if isinstance(operand, tuple) else [operand])
        ]
        return _computed(node, *(self.of(own, row) for own in operands if isinstance(own, n.Plan)))

    def keys(self, nodes, row):
        return tuple(self.of(node, row) for node in nodes)

    def sorted(self, rows, order):
        keys = [(own.value, True) if isinstance(own, e.Descending) else (own, False) for own in order]
        return in_order(rows, [(lambda row, own=own: self.of(own, row), down) for own, down in keys])

    def sequence(self, rows, order, by_time=True):
        """The rows that have a place in the order."""
        if order:
            first = order[0].value if isinstance(order[0], e.Descending) else order[0]
            return [row for row in self.sorted(rows, order) if self.of(first, row) is not None]
        if self.all.is_sorted or not by_time or not any(row.time for row in rows):
            return rows
        dated = [row for row in rows if row.time.start]
        return in_order(dated, [(lambda row: row.time.start, False), (lambda row: row.time.end, False)])

    def once(self, node, rows):
        """The values that are not missing, but for those that a join repeats."""
        origins, values = list(self.origins(node)), {}
        for row in rows:
            ids = tuple(row.ids.get(origin) for origin in origins)
            values.setdefault(ids if any(ids) else row, self.of(node, row))
        return [value for value in values.values() if value is not None]

    def _windowed(self, node, row):
        peers = [own for own in self.all.rows if self.keys(node.by, own) == self.keys(node.by, row)]
        if isinstance(node, e.Standing):
            if (mine := self.of(node.value, row)) is None:
                return None
            if node.kind == "share":
                total = sum(self.once(node.value, peers))
                return 100 * mine / Fraction(total) if total else None
            values = [self.of(node.value, own) for own in peers]
            return 1 + sum(rank_key(value) > rank_key(mine) for value in values if value is not None)
        peers = self.sequence(peers, node.order, by_time=isinstance(node, e.Sequential))
        if row not in peers:
            return None
        at = peers.index(row)
        if isinstance(node, e.RowNumber):
            return at + 1
        if node.kind == "running-sum":
            return summary("sum", self.once(node.value, peers[: at + 1]))
        at += 1 if node.kind == "next" else -1
        return self.of(node.value, peers[at]) if 0 <= at < len(peers) else None

    def measure(self, node, rows):
        match node:
            case e.Renamed(_, inner):
                return self.measure(inner, rows)
            case e.Arithmetic(_, left, right):
                return _computed(node, self.measure(left, rows), self.measure(right, rows))
            case e.Percent(condition):
                truths = [truth for row in rows if (truth := self.of(condition, row)) is not None]
                return Fraction(100 * sum(truths), len(truths)) if truths else None
            case e.Coverage(unit):
                stints = list(filter(None, map(self.oracle.stint, rows)))
                return ot.whole_units(ot.union(stints), unit) if stints else None
        rows = [row for row in rows if all(self.keys(node.where, row))]
        if isinstance(node, e.Size):
            return len(rows)
        if node.kind == "sum" and node.value == e.Column("stock"):
            (origin,) = self.origins(node.value)
            counted = {
                row.ids[origin]: row.cells["depot"] for row in rows if self.of(node.value, row) is not None
            }
            if len(set(counted.values())) < len(counted):
                raise RefusedError
        return summary(node.kind, self.once(node.value, rows))


def only(values):
    if len(different := set(values) - {None}) > 1:
        raise RefusedError
    return next(iter(different), None)


def summary(kind, values):
    if kind.startswith("count"):
        return len(values if kind == "count" else set(values))
    if kind == "only" or not values:
        return only(values)
    values, in_currency = amounts(values)
    if kind in ("min", "max"):
        ends = sorted(values, key=lambda value: (rank_key(value), getattr(value, "hi", 0)))
        return in_currency(ends[0 if kind == "min" else -1])
    summarise = {"sum": sum, "average": statistics.mean, "median": statistics.median}[kind]
    return in_currency(summarise(list(map(Fraction, values))))


def _computed(node, *values):
    match node:
        case e.Connective(word):
            return connected(word, values)
        case e.Missing():
            return values[0] is None
        case e.Choice():
            return values[1] if values[0] else values[2]
        case e.Combination("coalesce"):
            return next((value for value in values if value is not None), None)
        case e.Combination("concat"):
            return " ".join(written(value) for value in values if value is not None) or None
    if None in values:
        return None
    value = values[0]
    match node:
        case e.Comparison(sign):
            return compares(value, sign, values[1])
        case e.Negation():
            return not value
        case e.Arithmetic(sign):
            (left, right), in_currency = amounts(values)
            return None if sign == "/" and not right else in_currency(OPERATORS[sign](Fraction(left), right))
        case e.Function(name):
            return abs(value) if name == "abs" else value
        case e.Round(_, places):
            size = math.floor(abs(value) * 10**places + Fraction(1, 2))
            return Fraction(size if value > 0 else -size, 10**places)
        case e.TextTest(test, _, words):
            tests = {"contains": operator.contains, "starts-with": str.startswith, "ends-with": str.endswith}
            return tests[test](folded(value), folded(words))
        case e.Period(unit):
            return value.coarsen(min(unit, value.precision))
        case e.Shifted(_, amount, unit):
            return value.shift(amount, unit)
        case e.Elapsed(_, _, unit):
            return elapsed(*values, unit)
        case e.Part("year"):
            return value.calendar[0] if value.precision >= Precision.YEAR else None
    raise NotImplementedError(node)

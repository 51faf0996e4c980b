"""The plan language by brute force, over the rows of a file rather than over an index."""

import copy
import math
from dataclasses import dataclass, replace
from fractions import Fraction
from operator import eq, ge, gt, le, lt, ne

from indices.time.parsing import parse_time
from indices.time.value import DAY, Precision, Time
from retriever.plan import nodes as n
from tests.retriever.execution import oracle_time as rules

COMPARE = {"<": lt, "<=": le, "=": eq, "!=": ne, ">=": ge, ">": gt}


@dataclass(frozen=True)
class Fact:
    """`lines` are the rows that state it: two for a linked fact that is stored both ways."""

    line: int
    lines: frozenset
    subject: str
    relation: str
    object: str
    start: Time | None
    end: Time | None
    ongoing: bool
    linked: bool = False
    turned: bool = False

    @property
    def triple(self):
        return self.subject, self.relation, self.object

    @property
    def content(self):
        return self.triple, self.start, self.end, self.ongoing

    @property
    def order(self):
        return self.start.lo if self.start else math.inf, self.line


def once(facts):
    kept = {}
    for fact in facts:
        kept.setdefault(min(fact.lines), fact)
    return list(kept.values())


def best(items, measure, count, counted):
    """The items that fewer than `count` others beat."""
    return [item for item in items if sum(measure(other) < measure(item) for other in counted) < count]


def rounded(fraction):
    return float(f"{float(fraction):.15g}")


class Oracle:
    def __init__(self, rows, as_of):
        def time(cell):
            return None if cell in ("", "unknown", "now") else parse_time(cell)

        self.as_of = as_of
        self.stored = [
            Fact(
                line,
                frozenset([line]),
                s,
                r,
                o,
                time(start),
                time(end),
                end == "now" or bool(start and not end),
            )
            for line, (s, r, o, start, end) in enumerate(rows, 1)
        ]
        self.names = {row[0] for row in rows}
        self.numbers = {o: Fraction(o) for _, r, o, *_ in rows if r == "score"}
        self.dates = {o: parse_time(o) for _, r, o, *_ in rows if r == "due"}

    def restricted(self, lines):
        oracle = copy.copy(self)
        oracle.stored = [fact for fact in self.stored if fact.line in lines]
        return oracle

    def value(self, plan):
        return None if plan is None else getattr(self, type(plan).__name__)(plan)

    def Match(self, plan):
        subjects, objects = self.value(plan.subject), self.value(plan.object)

        def fits(fact):
            ends = (subjects, fact.subject), (objects, fact.object)
            related = not plan.relations or fact.relation in plan.relations
            return related and all(terms is None or term in terms for terms, term in ends)

        found = {f.content: replace(f, linked=plan.either) for f in self.stored if fits(f)}
        for fact in self.stored if plan.either else []:
            turned = replace(fact, subject=fact.object, object=fact.subject, linked=True, turned=True)
            if fits(turned):
                kept = found.get(turned.content, turned)
                found[turned.content] = replace(kept, lines=kept.lines | turned.lines)
        return list(found.values())

    def Timed(self, plan):
        spans = self.value(plan.times)
        anchors = [span.anchor for span in spans if span.anchor]

        def is_anchor(f):
            return any(
                f.triple == a.triple or ((a.linked or f.linked) and f.triple == a.triple[::-1])
                for a in anchors
            )

        facts = self.value(plan.facts)
        return [f for f in facts if rules.passes(plan.test, f, spans, self.as_of) and not is_anchor(f)]

    def length(self, fact):
        stint = rules.stint(fact, self.as_of)
        return stint and stint[1] - stint[0]

    def Extreme(self, plan):
        facts = self.value(plan.facts)
        if plan.kind in ("first", "last"):
            values = {f: f.start and f.start.lo for f in facts}
        elif plan.kind in ("longest", "shortest"):
            values = {f: self.length(f) for f in facts}
        elif any(f.object in self.numbers for f in facts):
            values = {f: self.numbers.get(f.object) for f in facts}
        else:
            values = {f: self.dates[f.object].lo for f in facts if f.object in self.dates}
        facts = [f for f in facts if values.get(f) is not None]
        sign = -1 if plan.kind in ("last", "longest", "highest") else 1
        return best(facts, lambda f: sign * values[f], plan.count, once(facts))

    def Nth(self, plan):
        facts = [f for f in self.value(plan.facts) if f.start]
        starts = sorted((f.start.lo for f in once(facts)), reverse=plan.position < 0)
        return [f for f in facts if f.start.lo in starts[abs(plan.position) - 1 : abs(plan.position)]]

    def Where(self, plan):
        facts, value = self.value(plan.facts), self.value(plan.value)
        if isinstance(plan.value, n.Times):
            return [
                f
                for f in facts
                if f.object in self.dates and rules.compares(self.dates[f.object], plan.comparison, value)
            ]
        facts = [f for f in facts if f.object in self.numbers and value is not None]
        return [f for f in facts if COMPARE[plan.comparison](float(f.object), value)]

    def Dated(self, plan):
        facts = [f for f in self.value(plan.facts) if f.object in self.dates]
        return [
            replace(f, start=self.dates[f.object], end=self.dates[f.object], ongoing=False) for f in facts
        ]

    def FactSet(self, plan):
        facts, *others = map(self.value, plan.operands)
        for other in others:
            if plan.operator == "or":
                both = facts + other
                both = [
                    replace(f, lines=f.lines.union(*(g.lines for g in both if f.line in g.lines)))
                    for f in both
                ]
                facts = list({(f.line, f.turned): f for f in reversed(both)}.values())[::-1]
            else:
                facts = [
                    f for f in facts if any(f.lines & g.lines for g in other) == (plan.operator == "and")
                ]
        return facts

    def Term(self, plan):
        return {plan.ref}

    def Ends(self, plan):
        return {getattr(fact, plan.end) for fact in self.value(plan.facts)}

    def TermSet(self, plan):
        combine = {"and": set.intersection, "or": set.union, "except": set.difference}[plan.operator]
        return combine(*map(self.value, plan.operands))

    def among(self, terms, plan):
        return terms if plan.terms is None else terms & self.value(plan.terms)

    def Named(self, plan):
        words = plan.words.lower().split()
        return self.among(
            {name for name in self.names if [w for w in name.lower().split() if w in words] == words}, plan
        )

    def OfType(self, plan):
        classes = {plan.type}
        for _ in range(3):
            classes |= {f.subject for f in self.stored if f.relation == "subclass of" and f.object in classes}
        return self.among(
            {f.subject for f in self.stored if f.relation == "type" and f.object in classes}, plan
        )

    def Keys(self, plan):
        return {key for key, _ in self.value(plan.table)}

    def Date(self, plan):
        return [rules.moment(plan.time)]

    def Now(self, plan):
        return [rules.moment(self.as_of)]

    def Range(self, plan):
        starts, ends = self.value(plan.first), self.value(plan.last)
        if starts == [] or ends == []:
            return []
        first = starts and rules.earliest(starts).first
        last = ends and max(ends, key=lambda span: (span.hi, span.last.lo if span.last else 0)).last
        span = rules.Span(first, last, (bool(first), bool(last)))
        return [span] if span.lo < span.hi else []

    def TimesOf(self, plan):
        facts = self.value(plan.facts)
        if plan.part == "when":
            return [span for fact in facts if (span := rules.whole_time(fact, self.as_of))]
        return [rules.moment(getattr(f, plan.part), f) for f in facts if getattr(f, plan.part)]

    def Coarse(self, plan):
        return [span.mapped(lambda time: time.coarsen(plan.unit)) for span in self.value(plan.times)]

    def Shift(self, plan):
        spans = [replace(span, anchor=None) for span in self.value(plan.times)]
        return [span.mapped(lambda time: time.shift(plan.amount, plan.unit)) for span in spans]

    def Periods(self, plan):
        return [rules.moment(key) for key, _ in self.value(plan.table)]

    def Constant(self, plan):
        return plan.value

    def Count(self, plan):
        items = self.value(plan.items)
        return len(once(items) if isinstance(plan.items, n.Facts) else set(map(str, items)))

    def Duration(self, plan):
        stints = [
            rules.stint(f, self.as_of)
            for f in once(f for f in self.value(plan.facts) if rules.stint(f, self.as_of))
        ]
        return rules.whole_units(stints, plan.unit) if stints else None

    def Gap(self, plan):
        starts = [
            [span.lo for span in self.value(times) if span.shown[0]] for times in (plan.first, plan.second)
        ]
        return rules.whole_units([sorted(map(min, starts))], plan.unit) if all(starts) else None

    def Aggregate(self, plan):
        return self.measure(plan.kind, once(f for f in self.value(plan.facts) if f.object in self.numbers))

    def Exists(self, plan):
        return bool(self.value(plan.items))

    def Not(self, plan):
        return {True: False, False: True, None: None}[self.value(plan.operand)]

    def Logic(self, plan):
        choose = min if plan.operator == "and" else max
        return choose(map(self.value, plan.operands), key=[False, None, True].index)

    def Compare(self, plan):
        sides = self.value(plan.left), self.value(plan.right)
        return None if None in sides else COMPARE[plan.comparison](*sides)

    def measure(self, measure, facts):
        if measure in ("subjects", "objects"):
            return len({getattr(fact, measure[:-1]) for fact in facts})
        if measure in ("sum", "average"):
            total = sum(Fraction(float(fact.object)) for fact in facts)
            return rounded(total / (len(facts) if measure == "average" else 1)) if facts else None
        return len(facts) if measure == "count" else sum(map(self.length, facts)) // DAY

    def Group(self, plan):
        facts, by_time = self.value(plan.facts), isinstance(plan.key, Precision)
        if plan.measure == "duration":
            facts = [f for f in facts if self.length(f) is not None]
        if plan.measure in ("sum", "average"):
            facts = [f for f in facts if f.object in self.numbers]
        if by_time:
            facts = [f for f in facts if f.start]
            facts = facts if plan.measure in ("subjects", "objects") else once(facts)
        groups = {}
        for fact in sorted(facts, key=lambda f: f.order):
            groups.setdefault(
                fact.start.coarsen(plan.key) if by_time else getattr(fact, plan.key), []
            ).append(fact)
        rows = [(key, self.measure(plan.measure, members)) for key, members in groups.items()]
        return sorted(rows, key=lambda row: row[0] if by_time else -row[1])

    def Top(self, plan):
        rows, sign = self.value(plan.table), -1 if plan.kind == "top" else 1
        return sorted(best(rows, lambda row: sign * row[1], plan.count, rows), key=lambda row: sign * row[1])

    def Having(self, plan):
        return [row for row in self.value(plan.table) if COMPARE[plan.comparison](row[1], plan.value)]

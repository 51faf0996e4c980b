"""The plan language by brute force, over the rows of a file rather than over an index."""

import copy
import math
from dataclasses import dataclass, replace
from fractions import Fraction
from operator import eq, ge, gt, le, lt, ne

from indices.time.parsing import parse_time
from indices.time.value import DAY, Precision, Time
from retriever.plan import nodes as n
from retriever.plan.walk import walk
from tests.retriever.execution import oracle_time as rules

TRIPLE = ("subject", "relation", "object")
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


@dataclass
class Known:
    """Stands in a plan for a value that has already been worked out."""

    value: object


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
        self.all = self.stored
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
        return self.tested(plan.test, self.value(plan.facts), self.value(plan.times), rules.passes)

    def tested(self, test, facts, spans, passes):
        anchors = [span.anchor for span in spans if span.anchor]

        def is_anchor(f):
            return any(
                f.triple == a.triple or ((a.linked or f.linked) and f.triple == a.triple[::-1])
                for a in anchors
            )

        return [f for f in facts if passes(test, f, spans, self.as_of, self.all) and not is_anchor(f)]

    def Known(self, plan):
        return plan.value

    def possible(self, plan):
        """The value if every unknown time is as the plan's tests would have it."""

        def known(part):
            return part and Known(self.possible(part))

        match plan:
            case n.Timed(test, facts, times):
                guess = {"before": "late", "after": "early"}.get(test, "wide")
                return self.tested(test, self.possible(facts), self.guessed(times, guess), rules.may_pass)
            case n.Match():
                plan = replace(plan, subject=known(plan.subject), object=known(plan.object))
            case n.Ends() | n.Where() | n.Dated():
                plan = replace(plan, facts=known(plan.facts))
            case n.Named() | n.OfType():
                plan = replace(plan, terms=known(plan.terms))
            case n.FactSet("except", (first, *rest)) | n.TermSet("except", (first, *rest)):
                plan = replace(plan, operands=(known(first), *rest))
            case n.FactSet() | n.TermSet():
                plan = replace(plan, operands=tuple(map(known, plan.operands)))
        return self.value(plan)

    def guessed(self, plan, guess):
        match plan:
            case n.TimesOf(part, facts):
                spans = (rules.guessed(part, fact, guess, self.as_of) for fact in self.value(facts))
                return list(filter(None, spans))
            case n.Coarse() | n.Shift():
                plan = replace(plan, times=Known(self.guessed(plan.times, guess)))
            case n.Range() if guess == "wide":
                plan = n.Range(*(end and Known(self.guessed(end, guess)) for end in (plan.first, plan.last)))
        return self.value(plan)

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

    def Unbroken(self, plan):
        facts = self.value(plan.facts)
        stints = [f for f in facts if rules.stint(f, self.as_of)]

        def is_inside(fact):
            alike = [f for f in stints if all(getattr(f, end) == getattr(fact, end) for end in TRIPLE)]
            if plan.end == "opening":
                return any(f.start.lo < fact.start.lo and rules.reaches(f, fact) for f in alike)
            later = [f for f in alike if fact.end and (f.ongoing or f.end.hi > fact.end.hi)]
            return any(rules.reaches(fact, f) for f in later)

        return [f for f in facts if f not in stints or not is_inside(f)]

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
        return [rules.moment(key) for key, _ in self.rows(plan.table, False)]

    def Constant(self, plan):
        return plan.value

    def Count(self, plan):
        items = self.value(plan.items)
        if not isinstance(plan.items, n.Times) and self.Exists(plan) is None:
            return None
        return len(once(items) if isinstance(plan.items, n.Facts) else set(map(str, items)))

    def Duration(self, plan):
        stints = [
            rules.stint(f, self.as_of)
            for f in once(f for f in self.value(plan.facts) if rules.stint(f, self.as_of))
        ]
        return rules.whole_units(rules.union(stints), plan.unit) if stints else None

    def Gap(self, plan):
        starts = [
            [span.lo for span in self.value(times) if span.shown[0]] for times in (plan.first, plan.second)
        ]
        return rules.whole_units([sorted(map(min, starts))], plan.unit) if all(starts) else None

    def Aggregate(self, plan):
        return self.measure(plan.kind, once(f for f in self.value(plan.facts) if f.object in self.numbers))

    def Exists(self, plan):
        items = plan.items
        if self.value(items):
            return True
        while isinstance(items, n.Ends) or getattr(items, "kind", "") in ("first", "last"):
            items = items.facts
        is_timed = any(isinstance(node, n.Timed) for node in walk(items))
        return None if is_timed and self.possible(items) else False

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
        if measure == "count":
            return len(facts)
        return (
            sum(end - start for start, end in rules.union(rules.stint(f, self.as_of) for f in facts)) // DAY
        )

    def Group(self, plan):
        rows, unit = self.occupied(plan), plan.key
        if not isinstance(unit, Precision) or plan.measure in ("sum", "average", "duration") or not rows:
            return rows
        if any(key.precision != unit for key, _ in rows):
            return rows
        los, his, facts = [], [], plan.facts
        while isinstance(facts, n.Timed | n.Where):
            for span in self.fixed(facts.times) if isinstance(facts, n.Timed) else []:
                los += {"during": [span.lo], "starts-in": [span.lo], "after": [span.hi]}.get(facts.test, [])
                his += {"during": [span.hi], "starts-in": [span.hi], "before": [span.lo]}.get(facts.test, [])
            facts = facts.facts
        lo = max(filter(math.isfinite, los), default=rows[0][0].lo)
        hi = min(filter(math.isfinite, his), default=rows[-1][0].hi)
        hi = min(hi, max(rows[-1][0].hi, self.as_of.lo + 1))
        period, empty = Time(lo, Precision.SECOND).coarsen(unit), {}
        while period.lo < hi and len(empty) <= 10_000:
            empty[period], period = 0, period.shift(1, unit)
        return rows if len(empty) > 10_000 else sorted((empty | dict(rows)).items())

    def fixed(self, plan):
        """A time that no fact gives. An end of a range that comes from facts is open."""
        match plan:
            case n.Range():
                ends = (self.fixed(end) for end in (plan.first, plan.last))
                return self.value(n.Range(*(Known(end) if end else None for end in ends)))
            case n.Coarse() | n.Shift():
                return self.value(replace(plan, times=Known(self.fixed(plan.times))))
        return self.value(plan) if isinstance(plan, n.Date | n.Now) else []

    def rows(self, table, with_empty):
        return self.occupied(table) if isinstance(table, n.Group) and not with_empty else self.value(table)

    def occupied(self, plan):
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
        rows, sign = self.rows(plan.table, plan.kind == "bottom"), -1 if plan.kind == "top" else 1
        ranked = sorted(rows, key=lambda row: sign * row[1])
        return [row for row in ranked if sign * row[1] <= sign * ranked[: plan.count][-1][1]]

    def Having(self, plan):
        return [row for row in self.value(plan.table) if COMPARE[plan.comparison](row[1], plan.value)]

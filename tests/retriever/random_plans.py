"""Seeded random graphs, and well-sorted random plans over their vocabulary."""

from indices.time.value import Precision, Time
from retriever.plan import nodes as n

PEOPLE = ["Ada Moss", "Bo Lind", "Cy Moss Lind", "Di", "Eli Lind Moss"]
CLASSES = ["Maker", "Potter", "Glazer"]
LINKS = ["met", "leads"]
COMPARISONS = ["<", "<=", "=", "!=", ">=", ">"]
TYPES = ("score=number", "due=time")


def random_time(rng, year):
    day = Time.of(year + rng.randrange(4), rng.choice([1, 2, 12]), rng.choice([1, 28]))
    day = day.shift(rng.choice([0, 0, 3]), Precision.DAY)
    precision = rng.choices(list(Precision), [0.3, 0.5, 4, 1, 4, 8, 0.5, 0.3, 0.3])[0]
    return Time(day.lo + 10 * 3600 + 61, Precision.SECOND).coarsen(precision)


def random_rows(rng, times):
    """Rows of subject, relation, object, start and end. A small pool of times makes ties common."""

    def when():
        start, end = sorted(rng.sample(times, 2))
        kinds = [
            (start, start),
            (start, end),
            (start, ""),
            (start, "unknown"),
            ("", end),
            ("", ""),
            ("", "now"),
        ]
        return tuple(map(str, rng.choices(kinds, [6, 6, 2, 1, 1, 1, 0.4])[0]))

    rows = [(person, "type", rng.choice(CLASSES), "", "") for person in PEOPLE]
    rows += [("Potter", "subclass of", "Maker", "", ""), ("Glazer", "subclass of", "Potter", "", "")]
    rows += [("Maker", "subclass of", "Glazer", "", "")] * rng.randrange(2)
    for _ in range(30):
        subject, relation, object_, time = rng.choice(PEOPLE), rng.choice(LINKS), rng.choice(PEOPLE), when()
        rows.append((subject, relation, object_, *time))
        if rng.random() < 0.2:
            rows.append((object_, relation, subject, *time))
    rows += [
        (rng.choice(PEOPLE), "score", rng.choice(["-1", "0.1", "0.2", "2", "3"]), *when()) for _ in range(9)
    ]
    rows += [(rng.choice(PEOPLE), "due", str(rng.choice(times)), *when()) for _ in range(7)]
    rng.shuffle(rows)
    return list(dict.fromkeys(rows))


class RandomPlans:
    def __init__(self, rng, times, names=PEOPLE):
        self.rng, self.pool, self.names = rng, times, names

    def plan(self, depth):
        sorts = [self.facts] * 3 + [self.terms] * 2 + [self.times, self.number, self.truth, self.table]
        return self.rng.choice(sorts)(depth)

    def one_of(self, *makers):
        return self.rng.choice(makers)()

    def maybe(self, make, depth, chance=0.5):
        return make(depth) if self.rng.random() < chance else None

    def several(self, make, depth):
        return tuple(make(depth) for _ in range(self.rng.choice([1, 2, 2, 2, 3])))

    def unit(self):
        return self.rng.choices(list(Precision), [1, 1, 6, 2, 5, 4, 1, 1, 1])[0]

    def match(self, depth, relations=None):
        pick = self.rng.choice
        object_ = None if relations else self.maybe(self.terms, depth, 0.35)
        relations = relations or pick([("met",), ("met",), ("leads",), ("met", "leads"), ()])
        return n.Match(self.maybe(self.terms, depth, 0.45), relations, object_, self.rng.random() < 0.25)

    def valued(self, depth, relation):
        return self.facts(depth) if self.rng.random() < 0.3 else self.match(depth, (relation,))

    def facts(self, depth):
        if depth <= 0:
            return self.match(0)
        pick, d = self.rng.choice, depth - 1
        tests = ["during", "before", "after", "after", "starts-in", "ends-in"]
        return self.one_of(
            lambda: self.match(d),
            *[lambda: n.Timed(pick(tests), self.facts(d), self.times(d))] * 5,
            lambda: n.Extreme(pick(["first", "last"]), self.facts(d), pick([1, 1, 2, 3, 99])),
            lambda: n.Extreme(pick(["longest", "shortest"]), self.facts(d), pick([1, 2])),
            lambda: n.Extreme(
                pick(["highest", "lowest"]), self.valued(d, pick(["score", "due"])), pick([1, 2])
            ),
            lambda: n.Nth(self.facts(d), pick([1, 2, 3, -1, -2])),
            lambda: n.Where(self.valued(d, "score"), pick(COMPARISONS), self.number(d)),
            lambda: n.Where(self.valued(d, "due"), pick(COMPARISONS), self.times(d)),
            lambda: n.Dated(self.valued(d, "due")),
            lambda: n.Unbroken(pick(["opening", "closing"]), self.facts(d)),
            lambda: n.FactSet(pick(["and", "or", "or", "except"]), self.several(self.facts, d)),
        )

    def terms(self, depth):
        pick, d = self.rng.choice, depth - 1
        if depth <= 0:
            return n.Term(pick(self.names))
        return self.one_of(
            lambda: self.terms(0),
            *[lambda: n.Ends(pick(["subject", "object"]), self.facts(d))] * 3,
            lambda: n.TermSet(pick(["and", "or", "except"]), self.several(self.terms, d)),
            lambda: n.Named(pick(["moss", "LIND", "moss lind", "mos"]), self.maybe(self.terms, d)),
            lambda: n.OfType(pick(CLASSES), self.maybe(self.terms, d)),
            lambda: n.Keys(self.table(d, pick(["subject", "object"]))),
        )

    def times(self, depth):
        pick, d = self.rng.choice, depth - 1
        leaves = [lambda: n.Date(pick(self.pool))] * 2 + [n.Now]
        anchors = [lambda: n.TimesOf(pick(["when", "when", "start", "end"]), self.facts(d))] * 4
        if depth <= 0:
            return self.one_of(*leaves, *anchors)
        return self.one_of(
            *leaves,
            *anchors,
            lambda: n.Range(self.maybe(self.times, d, 0.7), self.maybe(self.times, d, 0.7)),
            lambda: n.Coarse(self.unit(), self.times(d)),
            lambda: n.Shift(self.times(d), pick([-13, -1, 1, 2, 11]), self.unit()),
            lambda: n.Periods(self.table(d, self.unit())),
        )

    def number(self, depth):
        pick, d = self.rng.choice, depth - 1
        if depth <= 0:
            return n.Constant(pick([-1.0, 0.2, 2.0, 3.0]))
        return self.one_of(
            lambda: self.number(0),
            lambda: n.Count(pick([self.facts, self.terms, self.times])(d)),
            lambda: n.Duration(self.facts(d), self.unit()),
            lambda: n.Gap(self.times(d), self.times(d), self.unit()),
            lambda: n.Aggregate(pick(["sum", "average"]), self.valued(d, "score")),
        )

    def truth(self, depth):
        pick, d = self.rng.choice, depth - 1
        makers = [
            lambda: n.Exists(pick([self.facts, self.terms])(d)),
            lambda: n.Compare(self.number(d), pick(COMPARISONS), self.number(d)),
            lambda: n.Not(self.truth(d)),
            lambda: n.Logic(pick(["and", "or"]), self.several(self.truth, d)),
        ]
        return self.one_of(*makers[: 4 if depth > 0 else 2])

    def table(self, depth, key=None):
        pick, d = self.rng.choice, depth - 1
        key = pick(["subject", "object", self.unit()]) if key is None else key
        makers = [
            lambda: n.Group(self.facts(d), key, pick(["count", "subjects", "objects", "duration"])),
            lambda: n.Group(self.valued(d, "score"), key, pick(["sum", "average"])),
            lambda: n.Top(pick(["top", "bottom"]), self.table(d, key), pick([1, 2])),
            lambda: n.Having(self.table(d, key), pick(COMPARISONS), pick([1.0, 2.0, 0.3])),
        ]
        return self.one_of(*makers[: 4 if depth > 0 else 2])

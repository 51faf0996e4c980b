"""Seeded random tables and graphs, and well-typed random plans over their rows, as text."""

from dataclasses import dataclass, replace

from tests.indices.rdf.turtle import with_prefixes

COMPARISONS = ["<", "<=", "=", "!=", ">=", ">"]
PEOPLE = ["Ada Moss", "Bo Lind", "Cléo Moss", "Di", "Eli Lind", "Fay", "Gus Moss"]
TOWNS = ["Ashby", "Brill", "Crewe"]
WORDS = [*PEOPLE, *TOWNS, "cleo  MOSS", "ashby", "moss", "É", " l", "lamp", "Desk", "met", "nowhere"]
DATES = ["2021", "2022", "2021-03", "2022-01-31", "2021-Q4", "2020", "2021-12-01"]


def day(rng):
    return f"{rng.choice([2021, 2022])}-{rng.choice(['01', '03', '12'])}-{rng.choice(['01', '15', '31'])}"


def amount(rng):
    return rng.choice(["-2.5", "0", "0.1", "0.2", "0.3", "2", "2", "2.5", "7", "12.25"])


def maybe(rng, cell):
    return cell if rng.random() < 0.85 else ""


def random_tables(rng):
    customers = [
        f"{at},{name},{maybe(rng, rng.choice(TOWNS))},{maybe(rng, amount(rng))},{day(rng)}"
        for at, name in enumerate(PEOPLE, 1)
    ]
    orders = [
        f"{at},{rng.randint(1, 6)},{maybe(rng, day(rng))},{maybe(rng, rng.choice(['lamp', 'Desk', 'rug']))},"
        f"{maybe(rng, amount(rng))},{rng.randint(0, 3)}"
        for at in range(101, 126)
    ]
    return {
        "customers": "\n".join(["customer_id,name,town,score,birthday", *customers]),
        "orders": "\n".join(["order_id,customer_id,date,item,amount,quantity", *orders]),
    }


def random_facts(rng):
    """Rows of subject, relation, object, start and end."""
    rows = [(town, "type", "Town", "", "") for town in TOWNS]
    for person in PEOPLE:
        rows += [(person, "type", "Person", "", "")]
        for relation, value in (("score", amount(rng)), ("due", day(rng)), ("home", rng.choice(TOWNS))):
            rows += [(person, relation, value, "", "")] * (rng.random() < 0.8)
    for _ in range(20):
        moment, (start, end) = maybe(rng, day(rng)), sorted([day(rng), day(rng)])
        rows.append((rng.choice(PEOPLE), "met", rng.choice(PEOPLE), moment, moment))
        rows.append((rng.choice(PEOPLE), "paid", amount(rng), start, start))
        start = rng.choice([start, start, start[:4], start[:7]])
        rows.append((rng.choice(PEOPLE), "leads", rng.choice(TOWNS), start, maybe(rng, end)))
    return list(dict.fromkeys(rows))


def as_turtle(rows):
    """Those facts as RDF, with their times on reified statements."""

    def node(text):
        if text[-1].isdigit():
            kind = {4: "gYear", 7: "gYearMonth", 10: "date"}[len(text)] if text.startswith("202") else None
            return f'"{text}"^^xsd:{kind}' if kind else text
        return f":{text.replace(' ', '_')}"

    lines = [f'{node(name)} rdfs:label "{name}" .' for name in [*PEOPLE, *TOWNS]]
    for subject, relation, value, start, end in rows:
        triple = node(subject), "rdf:type" if relation == "type" else node(relation), node(value)
        times = {"date": start} if start == end else {"start": start, "end": end}
        when = "".join(f"; :{name} {node(time)} " for name, time in times.items() if time)
        said = "[] rdf:subject {} ; rdf:predicate {} ; rdf:object {} " if when else "{} {} {} "
        lines.append(f"{said.format(*triple)}{when}.")
    return with_prefixes("\n".join(lines))


@dataclass(frozen=True)
class Rows:
    text: str
    texts: tuple = ()
    numbers: tuple = ()
    times: tuple = ()
    is_timed: bool = False

    @property
    def columns(self):
        return self.texts + self.numbers + self.times

    def called(self, name):
        renamed = ([f"[{name}.{own[1:]}" for own in part] for part in (self.texts, self.numbers, self.times))
        return Rows(f'(as "{name}" {self.text})', *map(tuple, renamed), self.is_timed)


def source(text, texts, numbers="", times="", is_timed=False):
    return Rows(
        text, *(tuple(f"[{own}]" for own in part.split()) for part in (texts, numbers, times)), is_timed
    )


ORDERS, CUSTOMERS = '(table "orders")', '(table "customers")'
TABLES = [
    source(ORDERS, "item", "amount quantity customer_id", "date", True),
    source(CUSTOMERS, "name town", "score customer_id", "birthday"),
    source(f"(join {ORDERS} {CUSTOMERS})", "item name town", "amount score", "date birthday", True),
    source(f"(left-join {CUSTOMERS} {ORDERS})", "item name town", "amount score", "date birthday", True),
]
FACTS = [
    source('(rows (facts _ "met" _))', "subject object", "", "start", True),
    source('(rows (facts "Ada Moss" ("met" "leads") _))', "subject object relation", "", "start end", True),
    source('(rows (facts _ "paid" _))', "subject", "number", "start", True),
    source('(rows (facts _ "leads" _))', "subject object", "", "start end", True),
    source('(members "Person")', "name home", "score", "due"),
]


class RandomRowPlans:
    def __init__(self, rng, sources):
        self.rng, self.sources, self.pick, self.names = rng, sources, rng.choice, 0

    def name(self):
        self.names += 1
        return f"x{self.names}"

    def plan(self):
        rows = self.rows(self.rng.randint(0, 3))
        shown = " ".join(self.rng.sample(rows.columns, min(len(rows.columns), self.rng.randint(1, 3))))
        return self.pick(
            [
                rows.text,
                *[f"(select {rows.text} {shown})"] * 3,
                f"(count {rows.text})",
                f"(exists {rows.text})",
                f"(aggregate {rows.text} {self.measure(rows)} {self.measure(rows)})",
                f"(/ (count {rows.text}) (count {self.rows(1).text}))",
                f"(> (value (aggregate {rows.text} {self.measure(rows)})) 2)",
            ]
        )

    def rows(self, depth):
        if not depth:
            return self.pick(self.sources)
        rows, pick = self.rows(depth - 1), self.pick
        kind = pick(
            ["filter", "filter", "aggregate", "aggregate", "extend", "distinct", "join", "rank", "time"]
        )
        if kind == "aggregate":
            return self.aggregate(rows)
        if kind == "join":
            return self.join(rows)
        if kind == "extend":
            name = self.name()
            text = f'(extend {rows.text} (as "{name}" {self.number(rows, 2)}))'
            return replace(rows, text=text, numbers=(*rows.numbers, f"[{name}]"))
        if kind == "distinct":
            kept = self.rng.sample(rows.columns, min(2, len(rows.columns)))
            parts = (
                tuple(own for own in part if own in kept) for part in (rows.texts, rows.numbers, rows.times)
            )
            return Rows(f"(distinct (select {rows.text} {' '.join(kept)}))", *parts)
        options = [f"(filter {rows.text} {self.condition(rows, 2)})"]
        if kind == "rank":
            value, key = pick([self.number(rows, 1), *rows.numbers, *rows.times]), pick(rows.columns)
            order = f"(sort {rows.text} {pick([value, f'(desc {value})'])} {pick([key, f'(desc {key})'])})"
            best = f"({pick(['top', 'bottom'])} {rows.text} {value} {pick(['', '3', f'(by {key})'])})"
            options = [order, f"(limit {order} {pick([1, 2, 5])})", best, best]
        elif kind == "time" and rows.is_timed:
            test = pick(["during", "before", "after", "starts-in", "ends-in"])
            when = pick([f'"{pick(DATES)}"', f'"{pick(DATES)}"', '(range "2021-02" "2022-02")'])
            options = [*[f"({test} {rows.text} {when})"] * 3, f"({pick(['first', 'last'])} {rows.text})"]
        return replace(rows, text=pick(options))

    def aggregate(self, rows):
        key, one, other = self.name(), self.name(), self.name()
        keys = [(own, 0) for own in rows.texts] + [(self.number(rows, 1), 1)]
        for own in rows.times:
            keys += [(own, 2), (f"(coarse {self.pick(['year', 'quarter', 'month'])} {own})", 2)]
        by, kind = self.pick(keys)
        parts = [(), (f"[{one}]", f"[{other}]"), ()]
        parts[kind] += (f"[{key}]",)
        measures = f'(as "{one}" {self.measure(rows)}) (as "{other}" {self.measure(rows)})'
        return Rows(f'(aggregate {rows.text} (by (as "{key}" {by})) {measures})', *parts, kind == 2)

    def join(self, rows):
        name = self.name()
        kept = [
            [(f"{name}c{at}{i}", own) for i, own in enumerate(part[:2])]
            for at, part in enumerate((rows.texts, rows.numbers, rows.times))
        ]
        listed = " ".join(f'(as "{new}" {own})' for part in kept for new, own in part)
        left = Rows(
            f"(select {rows.text} {listed})", *(tuple(f"[{new}]" for new, _ in part) for part in kept)
        )
        right = self.pick([own for own in self.sources if "join" not in own.text]).called(self.name())
        sides = [(left.texts, right.texts), (left.numbers, right.numbers), (left.times, right.times)]
        on = [f"(= {self.pick(mine)} {self.pick(theirs)})" for mine, theirs in sides if mine and theirs]
        on = self.pick(on or [self.condition(right, 0)])
        on = self.pick([on, on, f"(and {on} {self.condition(right, 0)})"])
        text = f"({self.pick(['join', 'left-join'])} {left.text} {right.text} {on})"
        return Rows(text, *(mine + theirs for mine, theirs in sides))

    def measure(self, rows):
        pick = self.pick
        where = pick(["", "", f"(where {self.condition(rows, 0)})"])
        return pick(
            [
                f"(count {where})",
                f"(percent {self.condition(rows, 1)})",
                f"({pick(['count', 'count-distinct'])} {pick(rows.columns)} {where})",
                *[f"({pick(['sum', 'average', 'min', 'max'])} {self.number(rows, 1)} {where})"] * 3,
            ]
        )

    def number(self, rows, depth):
        pick = self.pick
        parts = [f"(part {pick(['year', 'quarter', 'month', 'day', 'weekday'])} {own})" for own in rows.times]
        plain = pick([*rows.numbers * 2, *parts] or ["2"])
        if not depth:
            return plain
        other = pick([self.number(rows, depth - 1), amount(self.rng)])
        return pick(
            [
                *[plain] * 3,
                *[f"({pick('+-*/')} {plain} {other})"] * 3,
                f"(round {plain} {pick([0, 1])})",
                f"(abs {plain})",
                f"(coalesce {plain} {other})",
                f"(if {self.condition(rows, 0)} {plain} {other})",
            ]
        )

    def condition(self, rows, depth):
        pick = self.pick
        if depth and self.rng.random() < 0.5:
            one, other = self.condition(rows, depth - 1), self.condition(rows, depth - 1)
            return pick([f"(and {one} {other})", f"(or {one} {other})", f"(not {one})"])
        options = [
            f"({pick(COMPARISONS)} {self.number(rows, min(depth, 1))} {amount(self.rng)})",
            f"(missing {pick(rows.columns)})",
        ]
        if rows.texts:
            text, others = pick(rows.texts), pick(self.sources)
            options += [
                f'({pick(["=", "!="])} {text} "{pick(WORDS)}")',
                f'({pick(["contains", "starts-with", "ends-with"])} {text} "{pick(WORDS)}")',
                f'(in {text} (or "{pick(PEOPLE)}" "{pick(TOWNS)}"))',
            ]
            if depth:
                chosen = f"(filter {others.text} {self.condition(others, 0)})"
                options.append(f"(in {text} (select {chosen} {pick(others.texts)}))")
        if rows.times:
            other = pick([f'"{pick(DATES)}"', "2021", pick(rows.times)])
            options += [f"({pick(COMPARISONS)} {pick(rows.times)} {other})"] * 2
        return pick(options)

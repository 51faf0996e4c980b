"""Seeded, well-typed plans over the random tables, as text."""

import json
from dataclasses import dataclass, replace
from itertools import count

from indices.time.value import Precision
from tests.retriever.relational.random_tables import COLUMNS, NUMBERS, WORDS

SIGNS = ["<", "<=", "=", "!=", ">=", ">"]
TESTS = ["during", "during", "before", "after", "starts-in", "ends-in"]


@dataclass(frozen=True)
class Shape:
    """A plan's text, and the kind of each of its columns. A `ratio` is a number that may be inexact."""

    text: str
    kinds: dict
    time: str | None = None
    """`moment` or `interval`."""
    is_ordered: bool = True
    """Whether the docs settle the order of its rows."""
    is_joined: bool = False
    is_plain: bool = True
    """Whether it rests on nothing but the rows that it gives."""

    def within(self, operator, arguments="", **changes):
        return replace(self, text=f"({operator} {self.text} {arguments})", **changes)


class RandomRowPlans:
    def __init__(self, rng, tables):
        self.rng, self.pick, self.tables, self._numbers = rng, rng.choice, tables, count()

    def one_of(self, *makers):
        """Makers that do not fit give None."""
        while not (made := self.pick(makers)()):
            pass
        return made

    def plan(self, depth):
        rows = self.rows(depth)
        if rows.time == "interval" and self.rng.random() < 0.1:
            return rows.within("duration", self.unit(), is_plain=False)
        return rows

    def scan(self, *names):
        name = self.pick(names or [*COLUMNS, "sales", "posts"])
        time = {"people": None, "posts": "interval"}.get(name, "moment")
        return Shape(f'(table "{name}")', COLUMNS[name], time)

    def rows(self, depth):
        if depth <= 0:
            return self.one_of(self.scan, self.scan, self.along_key, self.same_table)
        rows = self.rows(depth - 1)
        steps = [
            self.filter,
            self.project,
            self.distinct,
            self.join,
            self.aggregate,
            self.aggregate,
            self.sort,
        ]
        steps += [self.best, self.combine, self.runs, self.dated, self.timed, self.timed, self.extreme]
        steps += [self.latest, self.change, self.concurrent]
        return self.one_of(*(lambda step=step: step(rows) for step in steps))

    # Expressions

    def name(self):
        return f"c{next(self._numbers)}"

    def unit(self):
        return self.pick(["year", "month", "day"])

    def date(self):
        time = self.pick(self.tables.times)
        return f'(date "{self.pick([time, time.coarsen(min(time.precision, Precision.YEAR))])}")'

    def column(self, rows, *kinds):
        names = [name for name, kind in rows.kinds.items() if kind in kinds]
        return names and f"[{self.pick(names)}]"

    def by(self, rows):
        key = self.column(rows, "text", "id")
        return f"(by {key})" if key and self.rng.random() < 0.5 else ""

    def order(self, rows):
        keys = [self.column(rows, "text", "id", "number", "ratio", "time") for _ in range(self.pick([1, 2]))]
        return " ".join(self.pick([key, f"(desc {key})"]) for key in keys if key)

    def value(self, rows, kind, depth=1):
        def own(kind=kind):
            return self.value(rows, kind, depth - 1)

        constants = {"number": self.pick(NUMBERS), "text": json.dumps(self.pick(WORDS)), "time": self.date()}
        column = self.column(rows, kind)
        if kind != "ratio" and (depth <= 0 or self.rng.random() < 0.4):
            return column or constants[kind]
        either = [
            lambda: f"(coalesce {own()} {constants[kind]})",
            lambda: f"(if {self.condition(rows, depth - 1)} {own()} {own()})",
        ]
        makers = {
            "number": [
                *either,
                lambda: f"({self.pick('+-*')} {own()} {self.pick([own(), constants[kind]])})",
                lambda: self.pick([f"(abs {own()})", f"(round {own()} 1)", f"(per-row {own()})"]),
                lambda: f"(number (elapsed {own('time')} {own('time')} {self.unit()}))",
                lambda: f"(part year {own('time')})",
            ],
            "ratio": [lambda: column, lambda: f"(/ {own('number')} {own('number')})"],
            "text": [*either, lambda: f"(concat {own()} {own('number')})"],
            "time": [
                *either,
                lambda: column and f"(coarse {self.unit()} {column})",
                lambda: column and f"(shift {column} {self.pick([-13, 1])} {self.unit()})",
            ],
        }
        return self.one_of(*makers[kind])

    def condition(self, rows, depth=1):
        def compared(kind, constant):
            left = self.value(rows, kind, depth)
            return (
                "[" in left
                and f"({self.pick(SIGNS)} {left} {self.pick([constant, self.value(rows, kind, 0)])})"
            )

        def among():
            kind = self.pick(["id", "text", "number", "time"])
            other = self.filter(self.scan(), 0) if depth > 0 else self.scan()
            mine, theirs = self.column(rows, kind), self.column(other, kind)
            return mine and theirs and f"(in {mine} (select {other.text} {theirs}))"

        def with_summary():
            other, mine = self.scan("people", "sales"), self.column(rows, "number")
            summary = f"({self.pick(['average', 'max', 'median'])} {self.column(other, 'number')})"
            return mine and f'({self.pick(SIGNS)} {mine} (value (aggregate {other.text} (as "v" {summary}))))'

        text = self.column(rows, "text")
        makers = [
            lambda: compared("number", self.pick(NUMBERS)),
            lambda: compared("ratio", self.pick(NUMBERS)),
            lambda: compared("text", json.dumps(self.pick(WORDS).upper())),
            lambda: compared("time", self.date()),
            lambda: "currency" in rows.kinds and '(= [currency] "USD")',
            lambda: f"(missing [{self.pick(list(rows.kinds))}])",
            lambda: (
                text and f'({self.pick(["contains", "starts-with", "ends-with"])} {text} "{self.pick("ae")}")'
            ),
            among,
            with_summary,
        ]
        if depth > 0:
            makers += [
                lambda: f"(not {self.condition(rows, 0)})",
                lambda: f"({self.pick(['and', 'or'])} {self.condition(rows, 0)} {self.condition(rows, 0)})",
            ]
        return self.one_of(*makers)

    def window(self, rows):
        """An expression that depends on other rows, and its kind."""
        number, by, order = self.column(rows, "number"), self.by(rows), self.order(rows)
        if not number or not rows.is_ordered:
            return None
        order = f"(order {order})" if not rows.time or self.rng.random() < 0.5 else ""
        return self.pick(
            [
                (f"(coalesce ({self.pick(['previous', 'next'])} {number} {by} {order}))", "number"),
                (f"(running-sum {number} {by} {order})", "number"),
                (f"(position {by} {self.pick([order, ''])})", "number"),
                (f"(rank {self.column(rows, 'number', 'ratio', 'time', 'text')} {by})", "number"),
                (f"(share {number} {by})", "ratio"),
            ]
        )

    def measure(self, rows):
        where = f"(where {self.condition(rows, 0)})" if self.rng.random() < 0.25 else ""
        number, money = self.value(rows, "number"), self.column(rows, "money")
        kind = self.pick(["number", "text", "time"])
        return self.one_of(
            lambda: (f"(count {where})", "number"),
            *[lambda: (f"(sum {number} {where})", "number")] * 2,
            lambda: (f"({self.pick(['average', 'median'])} {number} {where})", "ratio"),
            lambda: (f"({self.pick(['min', 'max'])} {self.value(rows, kind, 0)} {where})", kind),
            lambda: (own := self.column(rows, kind)) and (f"(only {own} {where})", kind),
            lambda: (
                (own := self.column(rows, kind, "id", "money"))
                and (f"({self.pick(['count', 'count-distinct'])} {own} {where})", "number")
            ),
            lambda: (f"(percent {self.condition(rows, 0)})", "ratio"),
            lambda: (f"(/ (sum {number}) (count))", "ratio"),
            lambda: money and (f"({self.pick(['sum', 'max'])} {money} {where})", "money"),
            lambda: money and (f"(sum (* {money} {number}))", "money"),
            lambda: {"stock", "depot"} <= set(rows.kinds) and ("(sum [stock])", "shown"),
            lambda: rows.time == "interval" and (f"(duration {self.unit()})", "shown"),
        )

    def named(self, values):
        names = [self.name() for _ in values]
        text = " ".join(f'(as "{name}" {own})' for name, (own, _) in zip(names, values, strict=True))
        return text, {name: kind for name, (_, kind) in zip(names, values, strict=True)}

    def times(self):
        anchor = self.filter(self.scan("posts", "posts", "sales"), 0)
        ends = [self.pick([self.date(), self.date(), "_"]) for _ in range(2)]
        part = self.pick(["when", "when", "start", "end"])
        return self.pick(
            [self.date(), "(now)", f"(range {' '.join(ends)})", *[f"({part} {anchor.text})"] * 2]
        )

    # Operators

    def filter(self, rows, depth=1):
        condition = self.condition(rows, depth)
        return rows.within("filter", condition, is_plain=rows.is_plain and "(table" not in condition)

    def project(self, rows):
        def computed():
            kind = self.pick(["number", "ratio", "text", "time"])
            return self.one_of(
                lambda: (self.value(rows, kind, 2), kind),
                lambda: self.window(rows),
                lambda: (self.condition(rows), "shown"),
                lambda: rows.time == "interval" and (f"(length {self.unit()})", "shown"),
                lambda: rows.time and (f"(coalesce ({self.pick(['start', 'end'])}))", "shown"),
            )

        values = [computed() for _ in range(self.pick([1, 2]))]
        text, kinds = self.named(values)
        if self.rng.random() < 0.3:
            kept = self.pick(list(rows.kinds))
            return rows.within(
                "select", f"[{kept}] {text}", kinds={kept: rows.kinds[kept]} | kinds, is_plain=False
            )
        if (replaced := self.column(rows, "number")) and self.rng.random() < 0.3:
            name, kinds = replaced.strip("[]"), dict(rows.kinds)
            kinds[name] = kinds.pop(name)
            return rows.within("extend", f'(as "{name}" (+ {replaced} 1))', kinds=kinds)
        return rows.within("extend", text, kinds=rows.kinds | kinds, is_plain=False)

    def distinct(self, rows):
        kinds = dict(self.rng.sample(list(rows.kinds.items()), min(2, len(rows.kinds))))
        kinds = {name: "shown" if kind == "level" else kind for name, kind in kinds.items()}
        selected = rows.within("select", " ".join(f"[{name}]" for name in kinds))
        return selected.within("distinct", kinds=kinds, time=None)

    def along_key(self):
        sides = [self.scan("people"), self.scan("sales", "posts")]
        sides = [self.filter(side) if self.rng.random() < 0.3 else side for side in sides]
        time = sides[1].time
        self.rng.shuffle(sides)
        left, right = sides
        return self._joined(self.pick(["join", "left-join"]), left, right, "", time)

    def _joined(self, kind, left, right, condition, time):
        text = f"({kind} {left.text} {right.text} {condition})"
        is_ordered, is_plain = left.is_ordered and right.is_ordered, left.is_plain and right.is_plain
        return Shape(
            text, left.kinds | right.kinds, time, is_ordered, True, is_plain and "(table" not in condition
        )

    def renamed(self, rows):
        text, kinds = self.named([(f"[{name}]", kind) for name, kind in rows.kinds.items()])
        return rows.within("select", text, kinds=kinds)

    def join(self, rows):
        other = self.renamed(self.rows(self.pick([0, 0, 1])))
        kind = self.pick(["id", "id", "text", "number", "time"])
        if not (mine := self.column(rows, kind)) or not (theirs := self.column(other, kind)):
            return None
        condition = f"({self.pick(['=', '=', '=', '<'])} {mine} {theirs})"
        if self.rng.random() < 0.2:
            condition = f"(and {condition} {self.condition(self.pick([rows, other]), 0)})"
        return self._joined(self.pick(["join", "left-join"]), rows, other, condition, None)

    def concurrent(self, rows):
        if not rows.time or rows.is_joined:
            return None
        other = self.renamed(self.scan("posts", "posts", "sales"))
        mine, theirs = self.column(rows, "id"), self.column(other, "id")
        condition = f"(= {mine} {theirs})" if mine and self.rng.random() < 0.5 else ""
        return self._joined("concurrent", rows, other, condition, None)

    def same_table(self):
        table = self.scan()
        operands = " ".join(self.filter(table, 0).text for _ in range(self.pick([2, 3])))
        return replace(table, text=f"({self.pick(['and', 'or', 'except'])} {operands})", is_plain=False)

    def combine(self, rows):
        other, kinds = self.rows(0), self.rng.sample(["id", "text", "number", "time"], self.pick([1, 1, 2]))
        columns = [[self.column(side, kind) for kind in kinds] for side in (rows, other)]
        if not all(columns[0] + columns[1]):
            return None
        mine, theirs = (
            f"(select {side.text} {' '.join(own)})" for side, own in zip((rows, other), columns, strict=True)
        )
        named = {column.strip("[]"): kind for column, kind in zip(columns[0], kinds, strict=True)}
        text = f"({self.pick(['and', 'or', 'except'])} {mine} {theirs})"
        return Shape(text, named, is_ordered=rows.is_ordered, is_plain=False)

    def aggregate(self, rows):
        def key():
            kind = self.pick(["text", "text", "id", "number", "ratio", "time", "money"])
            return self.one_of(
                lambda: (own := self.column(rows, kind)) and (own, kind),
                lambda: self.rng.random() < 0.2 and (self.value(rows, "number"), "number"),
                lambda: self.rng.random() < 0.1 and (self.condition(rows), "shown"),
            )

        by, keys = self.named([key() for _ in range(self.pick([0, 1, 1, 1, 2]))])
        measures, kinds = self.named([self.measure(rows) for _ in range(self.pick([1, 1, 2, 3]))])
        grouped = rows.within("aggregate", f"(by {by}) {measures}" if by else measures)
        # What follows sees plain rows, since a group that lacks its key is never ranked.
        return Shape(
            f"(distinct {grouped.text})" if by else grouped.text, keys | kinds, None, not by, False, False
        )

    def sort(self, rows):
        if not (order := self.order(rows)):
            return None
        rows = rows.within("sort", order)
        return rows.within("limit", self.pick("135")) if rows.is_ordered and self.rng.random() < 0.5 else rows

    def best(self, rows):
        value = self.column(rows, "number", "ratio", "time", "text", "money", "level")
        return value and rows.within(
            self.pick(["top", "bottom"]), f"{value} {self.pick('113')} {self.by(rows)}"
        )

    def runs(self, rows):
        value, by = self.column(rows, "text", "id"), self.by(rows)
        if not value or not rows.is_ordered or value in by or "length" in rows.kinds:
            return None
        order = f"(order {self.order(rows)})" if not rows.time or self.rng.random() < 0.5 else ""
        names = [column.strip("[]") for column in (by[4:-1], value) if column]
        kinds = {name: rows.kinds[name] for name in names} | {"length": "number"}
        text = f"(select (runs {rows.text} {value} {by} {order}) {' '.join(f'[{name}]' for name in kinds)})"
        return Shape(text, kinds, is_ordered=False, is_plain=rows.is_plain)

    def dated(self, rows):
        if {"since", "until"} <= set(rows.kinds) and rows.time == "interval" and self.rng.random() < 0.5:
            return rows.within("dated", "[since] [until]")
        return (column := self.column(rows, "time")) and rows.within("dated", column, time="moment")

    def timed(self, rows):
        times = self.times()
        if not rows.time or (rows.is_joined and "(table" in times):
            return None
        return rows.within(self.pick(TESTS), times, is_plain=rows.is_plain and "(table" not in times)

    def extreme(self, rows):
        kind = self.pick(["first", "last", "nth", *["longest", "shortest"] * (rows.time == "interval")])
        number = self.pick(["2", "-2", "3"] if kind == "nth" else "112")
        return rows.time and rows.within(kind, f"{number} {self.by(rows)}")

    def latest(self, rows):
        return rows.time and rows.within("latest", f"{self.pick([self.date(), ''])} {self.by(rows)}")

    def change(self, rows):
        number, by = self.column(rows, "number"), self.by(rows)
        value = self.pick(
            ["(count)", number and f"(sum {number})", by and self.column(rows, "level", "number")]
        )
        if not rows.time or not value or "change" in rows.kinds:
            return None
        kinds = {name: kind for name, kind in rows.kinds.items() if f"[{name}]" in by}
        kinds |= dict.fromkeys(["change", "before", "after", "percent change"], "shown")
        text = f"(distinct (change {rows.text} {value} {self.date()} {self.date()} {by}))"
        return Shape(text, kinds, is_ordered=False, is_plain=False)

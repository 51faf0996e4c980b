"""The steps that may stand behind a question on one small table, where only its answer is known.

Many lists of steps give the right answer by chance. So an operation is tried only if a word hints at it, and
the lists that use most of the question's words are kept. The hints serve only to label: answering has none.
"""

from __future__ import annotations

import operator
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, groupby
from statistics import mean
from typing import Any, NamedTuple

from agent.routes.planner.tables.actions import Action, Steps, fits, flattened, in_order
from agent.routes.planner.tables.catalog import Field, Table, first_number
from agent.routes.planner.tables.linking import Linked, Tie
from agent.routes.planner.tables.mentions import Mention
from agent.routes.planner.tables.terms import operator_of
from agent.routes.planner.tables.yearless import Yearless
from indices.text import fold
from indices.time.value import MONTH_NAMES, Precision, Time
from retriever.plan import nodes as n
from training.table_planner.from_sql import act

_HINTS = {
    "count": r"how many|number of|count\b|total|amount of|how often",
    "sum": r"total|sum\b|combined|altogether|together|in all|how many|how much|number of",
    "average": r"average|\bmean\b",
    "distinct": r"different|distinct|unique",
    "top": r"\w{3}est\b|most|best|top\b|worst|max|\b(more|higher|larger|greater|longer|taller|"
    r"better|bigger|later|older|faster)\b.* or ",
    "bottom": r"\w{3}est\b|least|best|top\b|worst|min|first|\b(less|fewer|lower|smaller|shorter|"
    r"better|higher|earlier|older|faster|before)\b.* or ",
    "first": r"first|earliest|\btop\b|oldest|debut|\b(earlier|before|older)\b.* or ",
    "last": r"last|latest|recent|final|bottom|newest|current|\b(later|after)\b.* or ",
    "next": r"after|next|follow|succe|below|under|behind|later",
    "previous": r"before|previous|prior|preced|above|ahead|earlier",
    "listed": r"list|chart|table|above|below|\btop\b|bottom",
    "same": r"same|as many|equal|tied?\b|other|also|besides",
    "than": r"than|above|below|before|after",
    "difference": r"differen|how (many|much) (\w+ )?(more|less|fewer|\w+er)\b|between|apart|how (long|"
    r"many \w+) (\w+ ){0,3}(after|before)",
    "length": r"how long|how many (years|days)|number of years|longest|shortest|(most|"
    r"least) (amount of )?(time|years)|span",
    "streak": r"consecutive|in a row|streak|straight",
    "denial": r"\b(not|no|never|without|other|besides|except|aside|outside|else)\b|n't",
    "present": r"\b(have|has|had|with|listed)\b",
    "repeat": r"once|twice|times|more than|at least|only|multiple",
    ">": r"(more|greater|higher|larger|longer|taller|bigger|later|older|better|worse|"
    r"lower) (\w+ ){0,3}than|over|above|exceed|after|past",
    "<": r"(less|fewer|lower|smaller|shorter|earlier|younger|better|higher|"
    r"faster) (\w+ ){0,3}than|under|below|before|prior",
    ">=": r"at least|or (more|higher|greater|above|over|later)|minimum|no less",
    "<=": r"at most|or (less|fewer|lower|below|under|better)|top \w+|no more|within",
}
_STRONG = ("average", "distinct", "top", "first", "last", "next", "previous", "same", "difference", "streak")
_TESTS = {"=": operator.eq, ">": operator.gt, "<": operator.lt, ">=": operator.ge, "<=": operator.le}
_MOST_KEPT, _MOST_TESTS = 3, 16
_YEAR, _DAY = 365.2425 * 86400, 86400


class _Rows(NamedTuple):
    steps: Steps
    rows: tuple[int, ...]
    hints: tuple[str, ...] = ()


def steps_from_answers(answers: Sequence[str], table: Table, linked: Linked) -> list[Steps]:
    return _Labeller(answers, table, linked).best()


def _plain(text: str) -> str | float:
    is_number = re.fullmatch(r"[-$]*[\d,.]*\d( ?(%|years?|days?))?", text.strip())
    return (first_number(text) or 0.0) if is_number else fold(text)


class _Labeller:
    def __init__(self, answers: Sequence[str], table: Table, linked: Linked) -> None:
        self.table, self.linked, self.gold = table, linked, set(map(_plain, answers))
        self.number = next(iter(self.gold)) if len(self.gold) == 1 else None
        text = linked.text.lower()
        self.hints = {
            name
            for name, hint in _HINTS.items()
            if re.search(hint, text.replace("at least", "") if name == "bottom" else text)
        }
        self.fields = [own for own in table.fields if own in linked.places and own.counts]
        self.cells = {own: [cell and _plain(cell) for cell in own.written] for own in self.fields}
        self.holding = [own for own in self.fields if self.gold <= set(self.cells[own])]
        self.amounts = [own for own in self.fields if own.is_numeric or own.is_time]
        self.every = tuple(range(len(table.fields[0].written)))
        self.tests = sorted(self._tests(), key=lambda own: -self._worth(own.steps, ()))[:_MOST_TESTS]

    def best(self) -> list[Steps]:
        scored: dict[Steps, float] = {}
        for chosen in self._selections():
            for outputs, hints in self._outputs(chosen):
                steps = in_order([*outputs, *chosen.steps])
                if self._is_whole(steps, (*hints, *chosen.hints)):
                    scored[steps] = self._worth(steps, (*hints, *chosen.hints))
        ranked = sorted(scored, key=lambda steps: -scored[steps])
        return [steps for steps in ranked[:_MOST_KEPT] if scored[steps] > scored[ranked[0]] - 0.35]

    def _is_whole(self, steps: Steps, hints: Sequence[str]) -> bool:
        """A small number is often right by chance, so its steps must use every value that is spelled out."""
        used = [own for own in flattened(steps) if isinstance(own, Mention)]
        if any(one.overlaps(other) for one, other in combinations(used, 2)):
            return False
        plain = [
            own for own in self.linked.mentions if own.score == 1 and (own.cells or own.text[0].isdigit())
        ]
        left = [own for own in plain if not any(own.overlaps(other) for other in used)]
        is_small = isinstance(self.number, float) and self.number < 13
        is_dropped = any(own in self.hints and own not in hints for own in ("streak", "average"))
        return not is_dropped and len(left) <= (0 if is_small else 1)

    def _worth(self, steps: Steps, hints: Sequence[str]) -> float:
        linked, items = self.linked, list(flattened(steps))
        used = [linked.places[own] for own in items if isinstance(own, Field | Mention)]
        worth = (
            0.5 * float(linked.claims[used].max(axis=0, initial=0).sum())
            - 0.3 * len(steps)
            - 0.06 * len(items)
        )
        for own in dict.fromkeys(items):
            if isinstance(own, Field):
                meaning = float(linked.ties[linked.places[own], :, Tie.MEANING].max())
                worth += 0.5 * linked.strength(own) + 0.5 * min(meaning, 1) - 0.3 + 0.1 * own.is_label
            elif isinstance(own, Mention):
                is_vague = own.text.lower() in ("one", "first", "two", "second") and not {
                    "take",
                    "having",
                } & set(items)
                worth += 0.7 * own.score - 1.5 * is_vague
            elif own == "present":
                worth -= 0.6
        for step in steps:
            if (
                step.args[1:]
                and isinstance(value := step.args[0], Mention)
                and isinstance(step.args[1], Field)
            ):
                cells = value.cells.get(step.args[1])
                worth += 0.5 * (cells.score if cells else bool(value.is_time and step.args[1].is_time))
        return worth + sum(0.9 if own in _STRONG or own == "bottom" else 0.4 for own in set(hints))

    # Tests of a row

    def _passing(self, value: Mention, field: Field, sign: str) -> tuple[int, ...]:
        if sign == "=" and field in value.cells:
            return tuple(at for at in self.every if field.written[at] in value.cells[field].values)
        known: list[tuple[int, Any]] = [(at, own) for at, own in enumerate(field.amounts) if own is not None]
        times = value.time.times if value.time and not field.encoding.yearless else None
        first, last = (times.first, times.last) if isinstance(times, n.Range) else (times, times)
        low: Any
        high: Any
        if field.is_time and isinstance(value.recurring, Yearless):
            low = high = tuple(filter(None, value.recurring))
            known = [(at, Time(int(own), Precision.SECOND).calendar[1:][: len(low)]) for at, own in known]
        elif field.is_time and isinstance(first, n.Date) and isinstance(last, n.Date):
            low, high = first.time.lo, last.time.hi - 1
        elif field.is_numeric and value.numbers and (sign == "=" or len(value.numbers) == 1):
            low, high = float(value.numbers[0]), float(value.numbers[-1])
        else:
            return ()
        if sign == "=":
            return tuple(at for at, own in known if low <= own <= high)
        return tuple(at for at, own in known if _TESTS[sign](own, low if sign in ("<", ">=") else high))

    def _tests(self) -> Iterator[_Rows]:
        for value in self.linked.mentions:
            for field in (own for own in self.fields if fits(own, "tested", value)):
                is_literal = value.numbers or (value.is_time and field.is_time)
                signs = {"=", *(own for own in _TESTS if own in self.hints and is_literal)}
                for sign in {operator_of(act("where", value, field, act(own))) for own in signs}:
                    if (rows := self._passing(value, field, sign)) and (
                        len(rows) < len(self.every) or value.score == 1
                    ):
                        yield _Rows((act("where", value, field, act(sign)),), rows, (sign,) * (sign != "="))
                        if sign == "=" and "denial" in self.hints:
                            others = tuple(at for at in self.every if at not in rows)
                            yield _Rows((act("where", value, field, act("!=")),), others, ("denial",))
                cells = value.cells.get(field)
                holding = tuple(
                    at for at in self.every if value.text.lower() in (field.written[at] or "").lower()
                )
                if cells and cells.score == 1 and len(holding) > len(self._passing(value, field, "=")):
                    yield _Rows((act("where", value, field, act("contains")),), holding)
            if value.time and self.table.has_intervals and isinstance(date := value.time.times, n.Date):
                starts, ends = (
                    self.table.find(own or self.table.schema.start or "").amounts
                    for own in (None, self.table.schema.end)
                )
                rows = tuple(
                    at
                    for at in self.every
                    if (starts[at] or 1e18) < date.time.hi and (ends[at] or 1e18) >= date.time.lo
                )
                if rows and value.time.relation in ("in", None):
                    yield _Rows((act("where", value, self.table, act("=")),), rows)
        for field in (own for own in self.fields if self.linked.strength(own) >= 0.5):
            values = field.amounts if field.column.type != "text" else field.written
            if empty := tuple(at for at in self.every if values[at] is None):
                if "denial" in self.hints:
                    yield _Rows((act("missing", field),), empty, ("denial",))
                elif "present" in self.hints:
                    yield _Rows((act("present", field),), tuple(at for at in self.every if at not in empty))
            if field.truths:
                for name, cell in zip(("yes", "no"), field.truths, strict=True):
                    yield _Rows(
                        (act(name, field),), tuple(at for at in self.every if field.written[at] == cell)
                    )

    def _filters(self) -> Iterator[_Rows]:
        yield _Rows((), self.every)
        yield from self.tests
        for pair in combinations(self.tests, 2):
            one, other = sorted(pair, key=lambda own: getattr(own.steps[0].args[0], "first", 1000))
            values = one.steps[0].args[0], other.steps[0].args[0]
            if (
                isinstance(values[0], Mention)
                and isinstance(values[1], Mention)
                and values[0].overlaps(values[1])
            ):
                continue
            joint = (
                set(one.rows) | set(other.rows) if _are_sides(one, other) else set(one.rows) & set(other.rows)
            )
            if joint:
                yield _Rows((*one.steps, *other.steps), tuple(sorted(joint)), (*one.hints, *other.hints))

    # Choosing among the rows

    def _order(self, is_listed: bool) -> Sequence[float | None]:
        return (
            self.every
            if is_listed or self.table.goes_by_position or not self.table.time
            else self.table.time.amounts
        )

    def _orders(self) -> Iterator[tuple[str, Sequence[float | None]]]:
        yield "", self._order(False)
        if not self.table.goes_by_position and (
            "listed" in self.hints or not self.table.time or not self.table.time.is_ascending
        ):
            yield "-listed", self.every

    def _selections(self) -> Iterator[_Rows]:
        anchors = [
            own
            for own in self.tests
            if own.steps[0].args[2:] == (act("="),) and own.steps[0].args[1] is not self.table
        ]
        for chosen in self._filters():
            yield chosen
            yield from self._ranked(chosen)
            for anchor in anchors if len(chosen.steps) < 2 else ():
                for steps, rows, hint in self._anchored(chosen.rows, anchor):
                    if rows:
                        yield _Rows((*chosen.steps, steps), rows, (*chosen.hints, hint))

    def _ranked(self, chosen: _Rows) -> Iterator[_Rows]:
        takes = [own for own in self.linked.mentions if len(own.numbers) == 1 and 1 < own.numbers[0] <= 10]
        ways: list[tuple[Action, Sequence[float | None], str]] = [
            (act(name + suffix, self.table), values, name)
            for suffix, values in self._orders()
            for name in ("first", "last")
            if name in self.hints or (name == "first" and any(own.is_ordinal for own in takes))
        ]
        for name in self.hints & {"top", "bottom"}:
            ways += [
                (act(name, own), own.amounts, name)
                for own in self.amounts
                if own is not self.table.time or self.linked.strength(own)
            ]
            if self.table.has_intervals and "length" in self.hints:
                ways.append((act(name, act("length", self.table)), self._lengths(), name))
        for step, values, name in ways:
            known = sorted(
                (own for at in chosen.rows if (own := values[at]) is not None),
                reverse=name in ("top", "last"),
            )
            for take in [None, *takes] if len(known) > 1 else ():
                count = int(take.numbers[0]) if take else 1
                kept = known[count - 1 : count] if take and take.is_ordinal else known[:count]
                rows = tuple(at for at in chosen.rows if values[at] in kept)
                if rows and (take or name in self.hints):
                    yield _Rows(
                        (step, *([act("take", take)] if take else []), *chosen.steps),
                        rows,
                        (*chosen.hints, name),
                    )

    def _lengths(self) -> list[float | None]:
        schema = self.table.schema
        starts, ends = (
            self.table.find(own or schema.start or "").amounts for own in (schema.start, schema.end)
        )
        return [
            None if start is None or end is None else end - start
            for start, end in zip(starts, ends, strict=True)
        ]

    def _anchored(self, rows: Sequence[int], anchor: _Rows) -> Iterator[tuple[Action, tuple[int, ...], str]]:
        args = anchor.steps[0].args[:2]
        for suffix, values in self._orders():
            known = [own for at in anchor.rows if (own := values[at]) is not None]
            for hint, whole, sign in (("next", "after", 1), ("previous", "before", -1)):
                if hint in self.hints and known:
                    edge = max(known) if hint == "next" and values is self.every else min(known)
                    gaps = {
                        at: sign * (own - edge)
                        for at in rows
                        if (own := values[at]) is not None and at not in anchor.rows
                    }
                    gaps = {at: gap for at, gap in gaps.items() if gap > 0}
                    nearest = min(gaps.values(), default=0)
                    yield (
                        act(hint + suffix, *args),
                        tuple(at for at, gap in gaps.items() if gap == nearest),
                        hint,
                    )
                    if not suffix and not (isinstance(args[0], Mention) and args[0].is_time):
                        yield act(whole, *args), tuple(gaps), hint
        is_named = isinstance(args[0], Mention) and (args[0].is_time or not args[0].numbers)
        for field in (own for own in self.fields if own is not args[1] and is_named):
            if "same" in self.hints and self.linked.strength(field):
                shared = {field.written[at] for at in anchor.rows}
                yield (
                    act("same", *args, field),
                    tuple(at for at in rows if field.written[at] in shared and at not in anchor.rows),
                    "same",
                )
            known = [own for at in anchor.rows if (own := field.amounts[at]) is not None]
            if "than" in self.hints and field in self.amounts and field is not self.table.time and known:
                amounts = [(at, own) for at in rows if (own := field.amounts[at]) is not None]
                yield act("more", *args, field), tuple(at for at, own in amounts if own > max(known)), "than"
                yield act("less", *args, field), tuple(at for at, own in amounts if own < min(known)), "than"

    # What is asked of the rows

    def _outputs(self, chosen: _Rows) -> Iterator[tuple[list[Action], tuple[str, ...]]]:
        is_plain = all(step.name in ("where", "missing", "present") for step in chosen.steps)
        for field in self.holding:
            cells = [own for at in chosen.rows if (own := self.cells[field][at]) is not None]
            is_echo = is_plain and sum(step.args[1:] == (field, act("=")) for step in chosen.steps) == 1
            if set(cells) == self.gold and not is_echo:
                yield [act("show", field)], ()
            elif is_plain and len(cells) > 2:
                yield from self._by_group(field, field, self.cells[field], chosen.rows)
        for field in (
            own
            for own in self.fields
            if own.is_time and own.encoding.precision != Precision.YEAR and "year" not in own.words
        ):
            for part, keys in self._periods(field):
                if {keys[at] for at in chosen.rows} == self.gold and chosen.steps:
                    yield [act("show", act(part, field))], ("part",)
                elif is_plain:
                    yield from self._by_group(act(part, field), field, keys, chosen.rows)
        if (
            self.gold == {"yes"}
            and is_plain
            and len(chosen.steps) == 2
            and chosen.steps[0].args[1:] != chosen.steps[1].args[1:]
        ):
            yield [act("exists", self.table)], ()
        if isinstance(self.number, float):
            for measure, value, hint in self._numbers(chosen):
                if hint in self.hints and abs(value - self.number) < 0.051:
                    yield [act("show", measure)], (hint,)

    def _periods(self, field: Field) -> Iterator[tuple[str, Sequence[str | float | None]]]:
        words = {token.word for token in self.linked.tokens}
        if words & {"year", "month"}:
            dates = [
                None if own is None else Time(int(own), Precision.SECOND).calendar for own in field.amounts
            ]
            months = [name.lower() for name in MONTH_NAMES]
            yield from [("year", [own and float(own[0]) for own in dates])] * ("year" in words)
            yield from [("month", [own and months[own[1] - 1] for own in dates])] * ("month" in words)

    def _by_group(
        self, key: Field | Action, field: Field, keys: Sequence[object], rows: Sequence[int]
    ) -> Iterator[tuple[list[Action], tuple[str, ...]]]:
        counts = Counter(keys[at] for at in rows if keys[at] is not None)
        if len(counts) < 2 or max(counts.values()) < 2:
            return
        count, totals = act("count", self.table), []
        for own in (
            own for own in self.amounts if own.is_numeric and self.linked.strength(own) and own is not field
        ):
            sums: Counter[object] = Counter()
            for at in rows:
                sums[keys[at]] += own.amounts[at] or 0  # type: ignore[assignment]
            totals.append((act("sum", own), sums))
        for measure, values in [(count, counts), *totals]:
            for name, pick in (("top", max), ("bottom", min)):
                edge = pick(values.values())
                if (
                    name in self.hints
                    and {own for own, value in values.items() if value == edge} == self.gold
                ):
                    yield [act("show", key), act(name, measure)], (name,)
        for value in (
            own for own in self.linked.mentions if len(own.numbers) == 1 and "repeat" in self.hints
        ):
            for sign in (own for own in _TESTS if own == "=" or own in self.hints):
                if {own for own, size in counts.items() if _TESTS[sign](size, value.numbers[0])} == self.gold:
                    yield [act("show", key), act("having", value, count, act(sign))], ("repeat",)

    def _numbers(self, chosen: _Rows) -> Iterator[tuple[Action, float, str]]:
        rows, table, names = chosen.rows, self.table, {step.name for step in chosen.steps}
        is_ranked = bool(
            names - {"where", "missing", "present", "yes", "no", "after", "before", "more", "less", "same"}
        )
        unit = _DAY if "days" in self.linked.text else _YEAR
        if not is_ranked:
            yield act("count", table), len(rows), "count"
            runs = groupby(self.every, set(rows).__contains__)
            if "streak" in self.hints and len(chosen.steps) == 1:
                yield (
                    act("streak", table),
                    max((len(list(run)) for passes, run in runs if passes), default=0),
                    "streak",
                )
        if table.has_intervals and len(rows) <= 2 and chosen.steps and "length" in self.hints:
            yield (
                act("sum", act("length", table)),
                int(sum(self._lengths()[at] or 0 for at in rows) / unit + 0.01),
                "length",
            )
        sides = [own for own in self.tests if own.steps[0] in chosen.steps]
        sides = sides if len(sides) == 2 and _are_sides(*sides) and "difference" in self.hints else []
        if sides:
            yield (
                act("difference", act("count", table)),
                abs(len(sides[0].rows) - len(sides[1].rows)),
                "difference",
            )
        for field in self.fields:
            is_asked = "distinct" in self.hints or (self.linked.strength(field) == 1 and not field.is_numeric)
            if (
                not is_ranked
                and is_asked
                and self.linked.strength(field)
                and (size := len({field.written[at] for at in rows} - {None})) < len(rows)
            ):
                yield act("distinct", field), size, "distinct" if "distinct" in self.hints else "count"
            known = [own for at in rows if (own := field.amounts[at]) is not None]
            if field not in self.amounts or len(known) < 2:
                continue
            span = int((max(known) - min(known)) / unit + 0.01) if field.is_time else max(known) - min(known)
            if sides:
                yield from [(act("difference", field), span, "difference")] * (len(known) == 2)
            elif not is_ranked:
                yield (
                    act("spread", field),
                    span,
                    "length" if field.is_time and "length" in self.hints else "difference",
                )
            if field.is_numeric and (not is_ranked or "take" in names):
                yield act("sum", field), sum(known), "sum"
                yield act("average", field), mean(known), "average"


def _are_sides(one: _Rows, other: _Rows) -> bool:
    return one.steps[0].args[1:] == other.steps[0].args[1:] and one.steps[0].args[2:] == (act("="),)

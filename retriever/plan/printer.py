"""From a plan's tree to the text that parses back to it."""

from __future__ import annotations

import numpy as np

from indices.time.value import Precision
from retriever.plan import nodes as n
from retriever.plan.syntax import quote


def to_text(plan: n.Plan) -> str:
    # A bare string would be read as a name wherever a name may stand.
    return f"(date {_text(plan)})" if isinstance(plan, n.Date) else _text(plan)


def digits(value: float) -> str:
    """A number in full, with no exponent and no needless fraction."""
    return np.format_float_positional(value + 0.0, trim="-")


def _text(part: n.Plan | str | float | None) -> str:
    match part:
        case None:
            return "_"
        case str():
            return part
        case Precision():
            return part.name.lower()
        case int():
            return str(part)
        case float():
            return digits(part)
        case n.Term():
            return quote(part.ref)
        case n.Date():
            return quote(str(part.time))
        case n.Constant():
            return digits(part.value)
        case n.Plan():
            return f"({' '.join(map(_text, _parts(part)))})"


def _unless(value: n.Plan | int | None, default: int | None) -> tuple[n.Plan | int | None, ...]:
    return () if value == default else (value,)


def _parts(plan: n.Plan) -> tuple[n.Plan | str | float | None, ...]:
    match plan:
        case n.Match(subject, relations, object_, either):
            names = " ".join(map(quote, relations))
            listed = f"({names})" if len(relations) > 1 else names or None
            return "linked" if either else "facts", subject, listed, object_
        case n.Timed(test, facts, times):
            return test, facts, times
        case n.Extreme() | n.Top():
            return plan.kind, plan.table if isinstance(plan, n.Top) else plan.facts, *_unless(plan.count, 1)
        case n.Nth(facts, position):
            return "nth", facts, position
        case n.Where(facts, comparison, value):
            return "where", facts, comparison, value
        case n.Dated(facts):
            return "dated", facts
        case n.FactSet() | n.TermSet() | n.Logic():
            return plan.operator, *plan.operands
        case n.Ends(end, facts):
            return f"{end}s", facts
        case n.Named(words, terms):
            return "named", quote(words), *_unless(terms, None)
        case n.OfType(name, terms):
            return "of-type", quote(name), *_unless(terms, None)
        case n.Keys(table):
            return "keys", table
        case n.Now():
            return ("now",)
        case n.Range(first, last):
            return "range", first, last
        case n.TimesOf(part, facts):
            return part, facts
        case n.Coarse(unit, times):
            return "coarse", unit, times
        case n.Shift(times, amount, unit):
            return "shift", times, amount, unit
        case n.Periods(table):
            return "periods", table
        case n.Count(items):
            return "count", to_text(items)
        case n.Duration(facts, unit):
            return "duration", facts, *_unless(unit, Precision.DAY)
        case n.Gap(first, second, unit):
            return "gap", first, second, *_unless(unit, Precision.DAY)
        case n.Aggregate(kind, facts):
            return kind, facts
        case n.Exists(items):
            return "exists", items
        case n.Not(operand):
            return "not", operand
        case n.Compare(left, comparison, right):
            return "compare", left, comparison, right
        case n.Group(facts, key, measure):
            return "group", facts, key, measure
        case n.Having(table, comparison, bound):
            return "having", table, comparison, bound
    raise TypeError(f"Not a plan node: {plan!r}")

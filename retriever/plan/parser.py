"""From a plan's text to its tree, with every sort checked."""

from __future__ import annotations

from collections.abc import Callable
from difflib import get_close_matches
from functools import partial
from typing import Any, get_args

from indices.time.value import Precision
from retriever.plan import nodes as n
from retriever.plan.arguments import UNITS, Arguments, sort_of
from retriever.plan.syntax import Form, PlanError, read

MAX_DEPTH = 32

_KEYS: dict[str, n.End | Precision] = {"subject": "subject", "object": "object", **UNITS}
_MEASURES: dict[str, n.Measure] = {measure: measure for measure in get_args(n.Measure)}


def parse(text: str, max_depth: int = MAX_DEPTH) -> n.Plan:
    """Raises PlanError, an InputError that shows the position and what was expected there."""
    try:
        return Arguments(text, [read(text, max_depth)], len(text), partial(_node, text)).plan(n.Plan)
    except RecursionError:
        raise PlanError("the plan is nested too deeply to be read", text, 0) from None


def _node(text: str, form: Form) -> n.Plan:
    head = form.items[0] if form.items else Form("word", form.close, ")")
    operator = head.value.lower() if head.kind == "word" else ""
    if operator not in _OPERATORS:
        near = get_close_matches(operator[:40], _OPERATORS)
        hint = f"; did you mean {' or '.join(near)}?" if near else ""
        raise PlanError(f"expected an operator such as facts, found {head}{hint}", text, head.position)
    arguments = Arguments(text, form.items[1:], form.close, partial(_node, text))
    plan = _OPERATORS[operator](arguments)
    arguments.finish()
    return plan


def _combination(operator: Any, a: Arguments) -> n.Plan:
    sorts = (n.Facts, n.Terms) if operator == "except" else (n.Facts, n.Terms, n.Truth)
    operands: list[Any] = [a.plan(*sorts)]
    sort = sort_of(operands[0])
    while a:
        operands.append(a.plan(sort))
    if sort is n.Truth:
        return n.Logic(operator, tuple(operands))
    return (n.FactSet if sort is n.Facts else n.TermSet)(operator, tuple(operands))


def _table(a: Arguments, *, by_time: bool) -> n.Table:
    table = source = a.plan(n.Table)
    while isinstance(source, n.Top | n.Having):
        source = source.table
    if isinstance(source, n.Group) and isinstance(source.key, Precision) != by_time:
        wanted, other = ("a unit of time", "keys") if by_time else ("subject or object", "periods")
        a.refuse(f"a table grouped by {wanted}", f"; use {other} for this one")
    return table


def _any_of(a: Arguments, *sorts: type[n.Plan]) -> Any:
    return a.plan(*sorts)


def _unit_or_days(a: Arguments) -> Precision:
    return a.unit() if a else Precision.DAY


def _family(
    words: str, build: Callable[[Any, Arguments], n.Plan]
) -> dict[str, Callable[[Arguments], n.Plan]]:
    return {word: partial(build, word) for word in words.split()}


_OPERATORS: dict[str, Callable[[Arguments], n.Plan]] = {
    **_family(
        "facts linked",
        lambda word, a: n.Match(a.slot(n.Terms), a.relations(), a.slot(n.Terms), word == "linked"),
    ),
    **_family(
        "during before after starts-in ends-in",
        lambda word, a: n.Timed(word, a.plan(n.Facts), a.plan(n.Times)),
    ),
    **_family(
        "first last longest shortest highest lowest",
        lambda word, a: n.Extreme(word, a.plan(n.Facts), a.count()),
    ),
    **_family("and or except", _combination),
    **_family("when start end", lambda word, a: n.TimesOf(word, a.plan(n.Facts))),
    **_family("sum average", lambda word, a: n.Aggregate(word, a.plan(n.Facts))),
    **_family("top bottom", lambda word, a: n.Top(word, a.plan(n.Table), a.count())),
    "nth": lambda a: n.Nth(a.plan(n.Facts), a.integer("a position such as 2 or -2", bool)),
    "where": lambda a: n.Where(a.plan(n.Facts), a.comparison(), _any_of(a, n.Number, n.Times)),
    "dated": lambda a: n.Dated(a.plan(n.Facts)),
    "subjects": lambda a: n.Ends("subject", a.plan(n.Facts)),
    "objects": lambda a: n.Ends("object", a.plan(n.Facts)),
    "named": lambda a: n.Named(a.string(), a.slot(n.Terms) if a else None),
    "of-type": lambda a: n.OfType(a.string(), a.slot(n.Terms) if a else None),
    "keys": lambda a: n.Keys(_table(a, by_time=False)),
    "date": lambda a: a.date(),
    "now": lambda a: n.Now(),
    "range": lambda a: n.Range(a.slot(n.Times), a.slot(n.Times)),
    "coarse": lambda a: n.Coarse(a.unit(), a.plan(n.Times)),
    "shift": lambda a: n.Shift(a.plan(n.Times), a.integer(), a.unit()),
    "periods": lambda a: n.Periods(_table(a, by_time=True)),
    "count": lambda a: n.Count(_any_of(a, n.Facts, n.Terms, n.Times)),
    "duration": lambda a: n.Duration(a.plan(n.Facts), _unit_or_days(a)),
    "gap": lambda a: n.Gap(a.plan(n.Times), a.plan(n.Times), _unit_or_days(a)),
    "exists": lambda a: n.Exists(_any_of(a, n.Facts, n.Terms)),
    "not": lambda a: n.Not(a.plan(n.Truth)),
    "compare": lambda a: n.Compare(a.plan(n.Number), a.comparison(), a.plan(n.Number)),
    "group": lambda a: n.Group(a.plan(n.Facts), a.word(_KEYS), a.word(_MEASURES) if a else "count"),
    "having": lambda a: n.Having(a.plan(n.Table), a.comparison(), a.number()),
}

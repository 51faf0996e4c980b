"""S-expressions as plans, and plans as S-expressions."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from typing import Any

from indices.errors import InputError
from indices.time.parsing import parse_time
from retriever.graph import NotExpressibleError
from retriever.plan import nodes as n
from retriever.plan.printer import digits, to_text
from retriever.sexpr import forms as f

_SIGNS: dict[Any, n.Comparison] = {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_OPERATORS: dict[n.Comparison, Any] = {sign: operator for operator, sign in _SIGNS.items()}
_ENDS = {"from": "to", "start": "end", "begin": "end"}
_END_WORD = re.compile(r"(?<![a-z])(from|to|start|begin|end)(?=(?:[ _]?(?:date|time|year))?$)", re.IGNORECASE)
_ID = re.compile(r"(?![-+]?[\d.]+$)[^\s()\"]*[.:][^\s()\"]+")
_NOW = "NOW"


class Schema:
    """What reading a form needs to know of a graph. Without one, every relation is taken to exist."""

    def has(self, relation: str) -> bool:
        return True

    def holds_times(self, relation: str) -> bool:
        return False


def to_plan(form: f.Form, schema: Schema | None = None) -> n.Plan:
    """As in WebQSP's queries, an entity that the form names is neither an answer nor passed through again."""
    return _Reader(form, schema or Schema()).plan(form)


class _Reader:
    def __init__(self, form: f.Form, schema: Schema) -> None:
        self._schema = schema
        self._named = tuple(n.Term(ref) for role, ref in f.references(form) if role == "entity")

    def plan(self, form: f.Form) -> n.Plan:
        if isinstance(form, f.Count):
            return n.Count(self._others(self._terms(form.of)))
        return self._terms(form) if isinstance(form, f.Entity) else self._others(self._terms(form))

    def _others(self, terms: n.Terms) -> n.Terms:
        return n.TermSet("except", (terms, *self._named)) if self._named else terms

    def _terms(self, form: f.Form) -> n.Terms:
        match form:
            case f.Entity(ref) | f.Value(ref):
                return n.Term(ref)
            case f.Class(ref):
                return n.OfType(ref)
            case f.Join(relation, forward, of):
                inner = self._terms(of)
                if isinstance(of, f.Join) and not isinstance(of.of, f.Entity):
                    inner = self._others(inner)
                if forward:
                    return n.Ends("object", n.Match(inner, (relation,), None))
                return n.Ends("subject", n.Match(None, (relation,), inner))
            case f.And(left, right):
                return n.TermSet("and", (self._terms(left), self._terms(right)))
            case f.Best(highest, of, (f.FACT_TIME,)):
                return self._narrowed(of, lambda facts: n.Extreme("last" if highest else "first", facts))
            case f.Best(highest, of, path):
                return self._best(highest, self._terms(of), path)
            case f.Compare(operator, relation, value):
                return _having(relation, _SIGNS[operator], self._value(relation, value))
            case f.Constraint(of, f.FACT_TIME, time):
                return self._narrowed(of, lambda facts: n.Timed("during", facts, _time(time)))
            case f.Constraint(of, relation, time):
                ruled_out = (_having(end, sign, _time(time)) for end, sign in self._period(relation))
                return n.TermSet("except", (self._terms(of), *ruled_out))
        raise InputError("COUNT can only stand around the whole form.")

    def _narrowed(self, of: f.Form, narrow: Callable[[n.Facts], n.Facts]) -> n.Terms:
        if not isinstance(terms := self._terms(of), n.Ends):
            raise InputError(f"{f.FACT_TIME} is the time of the facts of a JOIN, and there is none here.")
        return n.Ends(terms.end, narrow(terms.facts))

    def _best(self, highest: bool, terms: n.Terms, path: tuple[str, ...]) -> n.Terms:
        facts = n.Match(terms, path[:1], None)
        if len(path) == 1:
            return n.Ends("subject", n.Extreme("highest" if highest else "lowest", facts))
        if len(path) > 3:
            raise InputError("The path of ARGMAX or ARGMIN has at most 3 relations.")
        return n.Ends(
            "subject", n.Match(terms, path[:1], self._best(highest, n.Ends("object", facts), path[1:]))
        )

    def _value(self, relation: str, value: str) -> n.Number | n.Times:
        with suppress(ValueError):
            if not self._schema.holds_times(relation) and math.isfinite(float(value)):
                return n.Constant(float(value))
        return _time(value)

    def _period(self, relation: str) -> list[tuple[str, n.Comparison]]:
        """Each end of the period, the named one first, with the comparison that rules a time out."""
        found = _END_WORD.search(relation)
        word = found[1].lower() if found else ""
        others = [_ENDS[word]] if word in _ENDS else [start for start, end in _ENDS.items() if end == word]
        for other in others:
            spelled = other.capitalize() if found and found[1].istitle() else other
            if self._schema.has(partner := _END_WORD.sub(spelled, relation)):
                return (
                    [(relation, ">"), (partner, "<")] if word in _ENDS else [(relation, "<"), (partner, ">")]
                )
        return [(relation, ">" if word in _ENDS else "<")] if found else [(relation, ">"), (relation, "<")]


def _having(relation: str, sign: n.Comparison, value: n.Number | n.Times) -> n.Terms:
    return n.Ends("subject", n.Where(n.Match(None, (relation,), None), sign, value))


def _time(text: str) -> n.Times:
    return n.Now() if text.upper() == _NOW else n.Date(parse_time(text))


def to_form(plan: n.Plan) -> f.Form:
    """Raises NotExpressibleError for a plan that no S-expression says."""
    return f.Count(_form(plan.items)) if isinstance(plan, n.Count) else _form(plan)


def _form(plan: n.Plan) -> f.Form:
    match plan:
        case n.Term(ref):
            return f.Entity(ref) if _ID.fullmatch(ref) else f.Value(ref)
        case n.OfType(ref, None):
            return f.Class(ref)
        case n.OfType(ref, n.Terms() as terms):
            return f.And(f.Class(ref), _form(terms))
        case n.TermSet("and", operands):
            return reduce(lambda right, left: f.And(left, right), map(_form, reversed(operands)))
        case n.TermSet("except", (terms, *others)) if all(isinstance(other, n.Term) for other in others):
            return _form(terms)
        case n.TermSet("except", (terms, n.Ends("subject", n.Where(_, "<" | ">", n.Times())) as end, *rest)):
            if len(rest) < 2 and isinstance(first := _form(end), f.Compare):
                form = f.Constraint(_form(terms), first.relation, first.value)
                if _ruled_out(form)[: len(rest) + 1] == [end, *rest]:
                    return form
        case n.Ends("object", n.Match(n.Terms() as terms, (relation,), None, False)):
            return f.Join(relation, True, _form(terms))
        case n.Ends("subject", n.Match(None, (relation,), n.Terms() as terms, False)):
            return f.Join(relation, False, _form(terms))
        case n.Ends("subject", n.Match(n.Terms() as terms, (relation,), n.Terms() as further, False)):
            inner, outer = _form(further), _form(terms)
            if isinstance(inner, f.Best) and inner.of == f.Join(relation, True, outer):
                return f.Best(inner.highest, outer, (relation, *inner.path))
            return f.And(f.Join(relation, False, inner), outer)
        case n.Ends("subject", n.Extreme("highest" | "lowest" as kind, n.Match(terms, path, None, False), 1)):
            if terms is not None and len(path) == 1:
                return f.Best(kind == "highest", _form(terms), path)
        case n.Ends("subject", n.Where(n.Match(None, (relation,), None, False), sign, value)):
            if sign in _OPERATORS:
                return f.Compare(_OPERATORS[sign], relation, _literal(value))
        case n.Ends(end, n.Extreme("first" | "last" as kind, facts, 1)):
            return f.Best(kind == "last", _form(n.Ends(end, facts)), (f.FACT_TIME,))
        case n.Ends(end, n.Timed("during", facts, times)):
            return f.Constraint(_form(n.Ends(end, facts)), f.FACT_TIME, _literal(times))
    raise _unsaid(plan)


def _ruled_out(form: f.Constraint) -> list[n.Plan]:
    plan = to_plan(f.Constraint(f.Class(""), form.relation, form.time))
    assert isinstance(plan, n.TermSet)
    return list(plan.operands[1:])


def _literal(value: n.Plan) -> str:
    match value:
        case n.Constant(number):
            return digits(number)
        case n.Date(time):
            return str(time)
        case n.Now():
            return _NOW
    raise _unsaid(value)


def _unsaid(plan: n.Plan) -> NotExpressibleError:
    return NotExpressibleError(f"No S-expression says {to_text(plan):.200}")

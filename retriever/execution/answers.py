"""A plan's value as the strings that answer the question, in their order."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from indices.rdf.wikibase import UNKNOWN_VALUE, is_unknown
from indices.time.value import Precision
from retriever.execution import tables
from retriever.execution.arrays import NOTHING, Ints, first_of_each, member
from retriever.execution.citing import held, triples
from retriever.execution.evaluator import Evaluator
from retriever.execution.rows import FactRows, concatenate
from retriever.execution.scope import Scope
from retriever.plan import nodes as n
from retriever.plan.printer import digits
from retriever.result import ResultTable

_HEADINGS = {"duration": "days"}


@dataclass(frozen=True, slots=True)
class Answers:
    """`terms` runs parallel to `names` where they are terms; `facts` support the first so many answers."""

    names: list[str]
    terms: list[int] | None = None
    facts: FactRows | None = None
    unknown: int = 0
    """How many of Wikibase's unknown values were left out."""

    def ids(self, scope: Scope) -> list[str]:
        index = scope.index
        if self.terms is not None:
            return list(map(index.terms.key, self.terms))
        if self.facts is not None:
            return triples(scope, self.facts, index.terms.key, index.relations.key)
        return list(self.names)

    def dates(self, scope: Scope) -> list[str | None]:
        dates = [] if self.facts is None else held(scope, self.facts)
        return dates + [None] * (len(self.names) - len(dates))


def answers(evaluator: Evaluator, plan: n.Plan) -> Answers:
    scope, index = evaluator.scope, evaluator.scope.index
    match plan:
        case n.Keys():
            evaluator.terms(plan)
            return answers(evaluator, plan.table)
        case n.Terms():
            terms, facts = _supported(evaluator, plan)
            if not isinstance(plan, n.Ends):
                every = evaluator.terms(plan)
                terms = np.concatenate([terms, every[~member(every, np.sort(terms))]])
            return _without_unknown(_named(evaluator, terms, facts), scope)
        case n.Times():
            spans = evaluator.times(plan)
            return Answers([spans.text(position) for position in scope.paced(spans.distinct().tolist())])
        case n.Facts():
            facts = evaluator.facts(plan).distinct()
            facts = facts.rearranged(facts.chronology())
            return Answers(triples(scope, facts, index.terms.name, index.relations.name), facts=facts)
        case n.Table():
            groups = evaluator.table(plan)
            if isinstance(groups.key, Precision):
                return Answers(list(map(tables.periods(groups).text, scope.paced(list(range(len(groups)))))))
            return _named(evaluator, groups.keys, None)
        case n.Number():
            number = evaluator.number(plan)
            return Answers([] if number is None else [digits(number)])
    assert isinstance(plan, n.Truth)
    truth = evaluator.truth(plan)
    return Answers([] if truth is None else ["yes" if truth else "no"])


def result_table(plan: n.Table, names: list[str], measures: list[float]) -> ResultTable:
    groups = n.grouping(plan)
    key = groups.key.name.lower() if isinstance(groups.key, Precision) else groups.key
    values = [int(value) if value.is_integer() else value for value in measures]
    rows: list[list[str | int | float | None]] = [
        [name, value] for name, value in zip(names, values, strict=True)
    ]
    return ResultTable([key, _HEADINGS.get(groups.measure, groups.measure)], rows)


def _named(evaluator: Evaluator, terms: Ints, facts: FactRows | None) -> Answers:
    ids = terms.tolist()
    return Answers(list(map(evaluator.scope.index.terms.name, ids)), ids, facts)


def _without_unknown(found: Answers, scope: Scope) -> Answers:
    if UNKNOWN_VALUE not in found.names or found.terms is None or found.facts is None:
        return found
    key, pairs = scope.index.terms.key, enumerate(zip(found.names, found.terms, strict=True))
    kept = [at for at, (name, term) in pairs if name != UNKNOWN_VALUE or not is_unknown(key(term))]
    facts = found.facts.rearranged(np.array([at for at in kept if at < len(found.facts)], np.int64))
    names, terms = [found.names[at] for at in kept], [found.terms[at] for at in kept]
    return Answers(names, terms, facts, len(found.names) - len(kept))


def _supported(evaluator: Evaluator, plan: n.Terms | None) -> tuple[Ints, FactRows]:
    """Those of the plan's terms that came from facts, each with its earliest, in the order of these.

    The ends of `last` go the other way, so that the very last comes first.
    """
    evaluator.scope.check_clock()
    match plan:
        case n.Ends():
            facts = evaluator.facts(plan.facts)
            terms = facts.at_end(plan.end)
        case n.Keys():
            groups = evaluator.table(plan.table)
            kept = member(groups.fact_keys, evaluator.terms(plan))
            terms, facts = groups.fact_keys[kept], groups.facts[kept]
        case n.TermSet() | n.Named() | n.OfType():
            parts = [_supported(evaluator, source) for source in _sources(plan)]
            terms = np.concatenate([part[0] for part in parts])
            kept = member(terms, evaluator.terms(plan))
            terms, facts = terms[kept], concatenate([part[1] for part in parts])[kept]
        case _:
            return NOTHING, FactRows(evaluator.scope.index.facts, NOTHING)
    if len(terms) < 2:
        return terms, facts
    latest_first = (
        isinstance(plan, n.Ends) and isinstance(plan.facts, n.Extreme) and plan.facts.kind == "last"
    )
    order = facts.chronology()[:: -1 if latest_first else 1]
    order = order[first_of_each(terms[order])]
    return terms[order], facts.rearranged(order)


def _sources(plan: n.TermSet | n.Named | n.OfType) -> tuple[n.Terms | None, ...]:
    if isinstance(plan, n.TermSet):
        return plan.operands[:1] if plan.operator == "except" else plan.operands
    return (plan.terms,)

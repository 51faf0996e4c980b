"""A plan in plain English, as a phrase that names what is asked for."""

from __future__ import annotations

from dataclasses import replace

from indices.time.value import Precision
from retriever.plan import nodes as n
from retriever.plan.clauses import Cases, Clause, Value
from retriever.plan.glossary import Glossary, Occurrence
from retriever.plan.phrases import (
    AMOUNTS,
    MEASURES,
    MOMENTS,
    chosen_rows,
    listed,
    ordinal,
    preposition,
    units,
)
from retriever.plan.printer import digits
from retriever.plan.wording import Wording, wording

_ANY_RELATION = Wording("had any link", "have any link", "to")


def to_english(plan: n.Plan, glossary: Glossary | None = None) -> str:
    return _Reader(glossary or Glossary()).phrase(plan)


class _Reader:
    def __init__(self, glossary: Glossary) -> None:
        self._glossary = glossary

    def phrase(self, plan: n.Plan) -> str:
        match plan:
            case n.Terms():
                return self._terms(plan)
            case n.Facts():
                return self._facts(plan).cases()
            case n.Times():
                return self._times(plan)
            case n.Number():
                return self._number(plan)
            case n.Truth():
                return f"whether {self._claim(plan)}"
        return self._table(plan)

    def _facts(self, plan: n.Facts) -> Clause | Cases:
        match plan:
            case n.Match():
                relations = tuple(wording(self._glossary.relation(ref)) for ref in plan.relations)
                subject, object_ = (
                    self._terms(end, nested=True) if end else None for end in (plan.subject, plan.object)
                )
                return Clause(
                    subject, relations or (_ANY_RELATION,), object_, ("(either way round)",) * plan.either
                )
            case n.Timed():
                facts = self._facts(plan.facts)
                return facts.narrowed(self._test(plan.test, plan.times, facts))
            case n.Extreme():
                facts = self._facts(plan.facts)
                if plan.kind in ("first", "last"):
                    return facts.ranked(plan.kind if plan.count == 1 else f"{plan.kind} {plan.count}")
                superlative = plan.kind if plan.count == 1 else f"{plan.count} {plan.kind}"
                if plan.kind in ("highest", "lowest"):
                    return facts.valued(Value(superlative))
                return facts.narrowed(f"for the {superlative} stint{'s' * (plan.count > 1)}", closes=True)
            case n.Nth():
                return self._facts(plan.facts).ranked(ordinal(plan.position))
            case n.Where(facts_, comparison, n.Times() as times):
                which: Occurrence = "all" if comparison in ("=", "!=") else "earliest"
                return self._facts(facts_).valued(
                    Value(bound=f"{MOMENTS[comparison]} {self._dated(times, which)}")
                )
            case n.Where():
                return self._facts(plan.facts).valued(
                    Value(bound=f"of {AMOUNTS[plan.comparison]} {self.phrase(plan.value)}")
                )
            case n.Dated():
                return self._facts(plan.facts)
        assert isinstance(plan, n.FactSet)
        first, *rest = (self._facts(operand).cases() for operand in plan.operands)
        joint = {"and": ", that are also ", "or": ", together with ", "except": ", except "}[plan.operator]
        return Cases(joint.join([first, *rest]))

    def _test(self, test: n.TimeTest, times: n.Times, tested: Clause | Cases) -> str:
        if test in ("before", "after"):
            if isinstance(times, n.TimesOf):
                return f"{test} {self._event(times, tested)}{self._dates(times, 'earliest')}"
            return f"{test} {self._dated(times, 'earliest')}"
        verb = {"starts-in": "starting ", "ends-in": "ending "}.get(test, "")
        match times:
            case n.Date():
                return f"{verb}{preposition(times.time.precision)} {times.time}"
            case n.Now():
                return f"{verb or 'as of '}{self._dated(times, 'all')}"
            case n.Range():
                return f"{verb}{self._range(times)}"
            case n.TimesOf("when"):
                return f"{verb}when {self._event(times, tested)}{self._dates(times, 'all')}"
            case n.Coarse(unit, n.TimesOf("when") as inner):
                event = f"{self._event(inner, tested)}{self._dates(times, 'all')}"
                return f"{verb}{preposition(unit)} the same {units(unit, 1)} that {event}"
            case n.Shift():
                return f"{verb}{self._dated(times, 'all')}"
        return f"{verb}{'at' if isinstance(times, n.TimesOf) else 'in'} {self._dated(times, 'all')}"

    def _event(self, times: n.TimesOf, tested: Clause | Cases) -> str:
        """An anchor that repeats the tested action reads "after Ana did"."""
        event = self._facts(times.facts)
        if isinstance(event, Cases) or (event.closed and times.part != "when"):
            return self._times(times)
        if times.part != "when":
            return event.change("began" if times.part == "start" else "ceased")
        echoes = isinstance(tested, Clause) and (tested.relations, tested.object) == (
            event.relations,
            event.object,
        )
        if echoes and event.subject and not event.value and all(r.is_action for r in event.relations):
            event = replace(event, relations=(Wording("did", "do"),), object="")
        return event.statement()

    def _dates(self, times: n.Times, which: Occurrence) -> str:
        dates = None if isinstance(times, n.Date | n.Range) else self._glossary.dates(times, which)
        return f" ({dates})" if dates else ""

    def _dated(self, times: n.Times, which: Occurrence) -> str:
        return f"{self._times(times)}{self._dates(times, which)}"

    def _range(self, plan: n.Range) -> str:
        first = plan.first and self._dated(plan.first, "earliest")
        last = plan.last and self._dated(plan.last, "latest")
        if first and last:
            return f"from {first} to {last}"
        return f"from {first} onwards" if first else f"up to {last}" if last else "at any time"

    def _times(self, plan: n.Times) -> str:
        match plan:
            case n.Date():
                return str(plan.time)
            case n.Now():
                return "now"
            case n.Range():
                return f"the period {self._range(plan)}"
            case n.TimesOf():
                facts = self._facts(plan.facts)
                if isinstance(facts, Cases):
                    return f"the {'time' if plan.part == 'when' else plan.part} of {facts.cases()}"
                time = facts.cases() if facts.rank else f"the time when {facts.statement()}"
                return time if plan.part == "when" else f"the {plan.part} of {time}"
            case n.Coarse():
                return f"the {units(plan.unit, 1)} of {self._times(plan.times)}"
            case n.Shift():
                amount, direction = abs(plan.amount), "before" if plan.amount < 0 else "after"
                return f"{amount} {units(plan.unit, amount)} {direction} {self._times(plan.times)}"
        assert isinstance(plan, n.Periods)
        return self._table(plan.table, keys=True)

    def _terms(self, plan: n.Terms, nested: bool = False) -> str:
        match plan:
            case n.Term():
                return self._glossary.term(plan)
            case n.Ends():
                return self._facts(plan.facts).ends(plan.end, nested)
            case n.TermSet():
                first, *rest = map(self._terms, plan.operands)
                if plan.operator == "or" or not rest:
                    return listed([first, *rest], "or")
                if plan.operator == "except":
                    return f"{first}, except {listed(rest, 'and')}"
                return f"{first}, if also among {' and among '.join(rest)}"
            case n.Named():
                return self._among(f'with "{plan.words}" in the name', plan.terms)
            case n.OfType():
                return self._among(f"of type {self._glossary.term(n.Term(plan.type))}", plan.terms)
        assert isinstance(plan, n.Keys)
        return self._table(plan.table, keys=True)

    def _among(self, quality: str, terms: n.Terms | None) -> str:
        described = self._terms(terms) if terms else "those"
        if described.startswith("those"):
            return described.replace("those", f"those {quality}", 1)
        return f"{described}, if {quality}"

    def _number(self, plan: n.Number) -> str:
        match plan:
            case n.Constant():
                return digits(plan.value)
            case n.Count(n.Facts() as facts):
                return f"the number of {self._facts(facts).cases().removeprefix('the ')}"
            case n.Count(n.Times() as times):
                return f"the number of different values for {self._times(times)}"
            case n.Count():
                return f"the count of {self.phrase(plan.items)}"
            case n.Duration():
                return f"the total length in {units(plan.unit)} of {self._facts(plan.facts).cases()}"
            case n.Gap():
                first, second = (self._dated(times, "earliest") for times in (plan.first, plan.second))
                return f"the number of {units(plan.unit)} between {first} and {second}"
        assert isinstance(plan, n.Aggregate)
        return f"the {plan.kind} of {self._facts(plan.facts).ends('object')}"

    def _claim(self, plan: n.Truth) -> str:
        match plan:
            case n.Exists(n.Facts() as facts):
                return self._facts(facts).statement()
            case n.Exists():
                return f"there is any of {self.phrase(plan.items)}"
            case n.Not():
                return f"it is untrue that {self._claim(plan.operand)}"
            case n.Logic():
                return f", {plan.operator} ".join(map(self._claim, plan.operands))
        assert isinstance(plan, n.Compare)
        return f"{self._number(plan.left)} is {AMOUNTS[plan.comparison]} {self._number(plan.right)}"

    def _table(self, plan: n.Plan, keys: bool = False) -> str:
        choices = []
        while isinstance(plan, n.Top | n.Having):
            choices.append(plan)
            plan = plan.table
        assert isinstance(plan, n.Group)
        facts = self._facts(plan.facts)
        if isinstance(plan.key, Precision):
            text = f"the {units(plan.key)} {preposition(plan.key)} which {facts.statement()}"
        else:
            text = facts.ends(plan.key)
        text += "".join(chosen_rows(choice, plan.measure) for choice in reversed(choices))
        return text if choices or keys else f"{text}, each with its {MEASURES[plan.measure]}"

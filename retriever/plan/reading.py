"""A plan in plain English, as a phrase that names what is asked for."""

from __future__ import annotations

from typing import NamedTuple

from indices.time.value import Precision
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.plan.clauses import Cases, Clause, Party, Value
from retriever.plan.glossary import Glossary, Occurrence
from retriever.plan.phrases import (
    AMOUNTS,
    MEASURES,
    MOMENTS,
    chosen_rows,
    date,
    listed,
    ordinal,
    preposition,
    units,
)
from retriever.plan.printer import digits
from retriever.plan.row_reading import RowReader
from retriever.plan.wording import Wording, wording

_ANY_RELATION = Wording("had any link", "have any link", "to")


def to_english(plan: n.Plan, glossary: Glossary | None = None) -> str:
    return _Reader(glossary or Glossary()).phrase(plan)


class _Event(NamedTuple):
    """A time, told by a clause ("Ana left") or by a noun phrase ("the end of ...")."""

    text: str
    is_clause: bool

    def after(self, conjunction: str, otherwise: str = "") -> str:
        return f"{conjunction if self.is_clause else otherwise} {self.text}".lstrip()


class _Reader:
    def __init__(self, glossary: Glossary) -> None:
        self._glossary = glossary
        self._rows = RowReader(glossary, self)

    def phrase(self, plan: n.Plan) -> str:
        match plan:
            case r.Rows() | r.Expression():
                return self._rows.phrase(plan)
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
                return self._pattern(plan)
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
                    Value(bound=f"{MOMENTS[comparison]} {self._dated(times, which)}", noun="time")
                )
            case n.Where():
                return self._facts(plan.facts).valued(
                    Value(bound=f"of {AMOUNTS[plan.comparison]} {self.phrase(plan.value)}")
                )
            case n.Unbroken():
                return self._facts(plan.facts).narrowed("(renewals aside)")
            case n.Dated():
                return self._facts(plan.facts)
        assert isinstance(plan, n.FactSet)
        first, *rest = (self._facts(operand).cases() for operand in plan.operands)
        joint = {"and": ", that are also ", "or": ", together with ", "except": ", except "}[plan.operator]
        return Cases(joint.join([first, *rest]))

    def _wording(self, ref: str) -> Wording:
        known, name = self._glossary, self._glossary.relation(ref)
        if known.is_flag(ref):
            return Wording("had", "have", noun=f'"{name}"')
        return wording(name, known.objects(ref))

    def _pattern(self, plan: n.Match) -> Clause:
        known = self._glossary
        relations = tuple(map(self._wording, plan.relations))
        subject, object_ = (Party(end, self._terms) if end else None for end in (plan.subject, plan.object))
        momentary = bool(relations) and all(map(known.is_momentary, plan.relations))
        return Clause(subject, relations or (_ANY_RELATION,), object_, plan.either, momentary)

    def time_test(self, test: n.TimeTest, times: n.Times) -> str:
        return self._test(test, times, Cases(""))

    def _test(self, test: n.TimeTest, times: n.Times, tested: Clause | Cases) -> str:
        if test in ("before", "after"):
            if isinstance(times, n.TimesOf):
                return f"{test} {self._event(times, tested).text}{self._dates(times, 'earliest')}"
            return f"{test} {self._dated(times, 'earliest')}"
        verb = {"starts-in": "starting ", "ends-in": "ending "}.get(test, "")
        match times:
            case n.Date():
                return f"{verb}{preposition(times.time.precision)} {date(times.time)}"
            case n.Now():
                return f"{verb or 'as of '}{self._dated(times, 'all')}"
            case n.Range(None, None) if verb:
                return f"(if the {'start' if test == 'starts-in' else 'end'} is recorded)"
            case n.Range():
                return f"{verb and f'{verb}at some time '}{self._range(times)}"
            case n.TimesOf():
                event = self._event(times, tested)
                return f"{verb}{event.after('when', 'at')}{self._dates(times, 'all')}"
            case n.Coarse(unit, n.TimesOf() as inner):
                event = self._event(inner, tested)
                same = f"{preposition(unit)} the same {units(unit, 1)}"
                return f"{verb}{same} {event.after('that', 'as')}{self._dates(times, 'all')}"
            case n.Shift():
                return f"{verb}{self._dated(times, 'all')}"
            case r.RowTimes():
                return f"{verb}at {self._dated(times, 'all')}"
        return f"{verb}in {self._dated(times, 'all')}"

    def _event(self, times: n.TimesOf, tested: Clause | Cases | None = None) -> _Event:
        """An anchor that repeats the tested action reads "after Ana did"."""
        event = self._facts(times.facts)
        if isinstance(event, Cases):
            return _Event(f"the {'time' if times.part == 'when' else times.part} of {event.cases()}", False)
        if times.part != "when" and not event.momentary:
            if change := event.change(times.part):
                return _Event(change, True)
            time = event.cases() if event.rank else f"the time when {event.statement()}"
            return _Event(f"the {times.part} of {time}", False)
        if tested is None and event.rank:
            return _Event(event.cases(), False)
        echoes = isinstance(tested, Clause) and (tested.relations, tested.object) == (
            event.relations,
            event.object,
        )
        if echoes and event.subject and not event.value and all(own.is_action for own in event.relations):
            event = event.echo()
        return _Event(event.statement(), True)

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
                return date(plan.time)
            case n.Now():
                return "now"
            case n.Range():
                return f"the period {self._range(plan)}"
            case n.TimesOf():
                return self._event(plan).after("the time when")
            case n.Coarse(unit, n.TimesOf() as inner):
                return f"the {units(unit, 1)} {self._event(inner).after(f'{preposition(unit)} which', 'of')}"
            case n.Coarse():
                return f"the {units(plan.unit, 1)} of {self._times(plan.times)}"
            case n.Shift():
                amount, direction = abs(plan.amount), "before" if plan.amount < 0 else "after"
                return f"{amount} {units(plan.unit, amount)} {direction} {self._times(plan.times)}"
            case r.RowTimes():
                return self._rows.phrase(plan)
        assert isinstance(plan, n.Periods)
        return self._table(plan.table, keys=True)

    def _terms(self, plan: n.Terms, nested: bool = False) -> str:
        match plan:
            case n.Term():
                return self._glossary.term(plan)
            case n.Ends():
                return self._facts(plan.facts).ends(plan.end, nested)
            case n.TermSet("or"):
                return listed([self._terms(operand, nested) for operand in plan.operands], "or")
            case n.TermSet():
                first = self._terms(plan.operands[0], nested)
                rest = [self._operand(operand) for operand in plan.operands[1:]]
                if not rest:
                    return first
                if plan.operator == "except":
                    return f"{first}, except {listed(rest, 'and')}"
                return f"{first}, if also among {' and among '.join(rest)}"
            case n.Named():
                return self._among(f'with "{plan.words}" in the name', plan.terms, nested)
            case n.OfType():
                return self._among(f"of type {self._glossary.term(n.Term(plan.type))}", plan.terms, nested)
            case r.RowTerms():
                return f"({self._rows.phrase(plan)})" if nested else self._rows.phrase(plan)
        assert isinstance(plan, n.Keys)
        return f"{'any of ' * nested}{self._table(plan.table, keys=True)}"

    def _operand(self, plan: n.Terms) -> str:
        text = self._terms(plan)
        return f"({text})" if isinstance(plan, n.TermSet) and plan.operator != "or" else text

    def _among(self, quality: str, terms: n.Terms | None, nested: bool) -> str:
        head = "anything" if nested else "those"
        if terms is None:
            return f"{head} {quality}"
        described = self._terms(terms, nested)
        if isinstance(terms, n.Ends) and described.startswith(f"{head} "):
            return described.replace(head, f"{head} {quality}", 1)
        return f"{described}, keeping only those {quality}"

    def _number(self, plan: n.Number) -> str:
        match plan:
            case n.Constant():
                return digits(plan.value)
            case n.Count(n.Facts() as facts):
                return f"the number of {self._facts(facts).cases().removeprefix('the ')}"
            case n.Count(n.Times() as times):
                return f"the number of different values for {self._times(times)}"
            case n.Count():
                counted = self.phrase(plan.items)
                if counted.startswith("those "):
                    return f"the number of {counted}"
                return f"the number of different answers for {counted}"
            case n.Duration():
                return f"the number of {units(plan.unit)} covered by {self._facts(plan.facts).cases()}"
            case n.Gap():
                first, second = (self._dated(times, "earliest") for times in (plan.first, plan.second))
                return f"the number of {units(plan.unit)} between {first} and {second}"
            case r.RowCount() | r.RowDuration():
                return self._rows.phrase(plan)
        assert isinstance(plan, n.Aggregate)
        return f"the {plan.kind} of {self._facts(plan.facts).ends('object')}"

    def _claim(self, plan: n.Truth) -> str:
        match plan:
            case n.Exists(n.Facts() as facts):
                return self._facts(facts).statement()
            case n.Exists():
                return f"there are any among {self.phrase(plan.items)}"
            case n.Not():
                return f"it is untrue that {self._premise(plan.operand)}"
            case n.Logic():
                return f", {plan.operator} ".join(map(self._premise, plan.operands))
            case r.RowExists():
                return self._rows.phrase(plan)
        assert isinstance(plan, n.Compare)
        return f"{self._number(plan.left)} is {AMOUNTS[plan.comparison]} {self._number(plan.right)}"

    def _premise(self, plan: n.Truth) -> str:
        claim = self._claim(plan)
        return f"({claim})" if isinstance(plan, n.Logic | n.Not) else claim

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

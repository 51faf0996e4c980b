"""Finishing a clause: what the question wants of it. Names, a time, a number, yes or no, or a table."""

from __future__ import annotations

from functools import reduce
from operator import or_
from typing import NamedTuple

from agent.planner.clause import ENDS, Argument, Clause, Ranking, with_end
from agent.planner.question import UNITS
from agent.planner.weights import Factor
from agent.planner.workspace import Workspace
from indices.time.value import Precision
from retriever.plan import nodes as n

TIME_HEADS = ("when", "start", "end")


class Head(NamedTuple):
    kind: str
    mask: int = 0
    wording: str = ""
    unit: Precision | None = None
    name: Argument | None = None


def question_heads(space: Workspace, margin: float) -> list[Head]:
    """The heads that the wording allows, less those that it makes far less likely than the best."""
    question, context = space.question, space.linked.context

    def cued(kind: str, cue_kind: str, unit: Precision | None = None) -> list[Head]:
        cues = question.cues_of(cue_kind)
        every = reduce(or_, (cue.mask for cue in cues), 0)
        return [Head(kind, every, cues[0].wording, unit)] if cues else []

    unit = context.unit if question.form == "none" and question.unit is None else question.unit
    found = [Head(kind) for kind in ("names", "exists", "count", "occurrences")]
    found += [Head(kind, unit=unit) for kind in (*TIME_HEADS, "duration")]
    found += cued("count", "count") + cued("occurrences", "count") + cued("per thing", "each")
    found += cued("start", "begin", unit) + cued("end", "end", unit) + cued("duration", "length", unit)
    found += cued("sum", "sum") + cued("average", "average")
    found += [head for name in UNITS for head in cued("per period", f"each {name}", UNITS[name])]
    if unit is not None:
        found += cued("most period", "most", unit) + cued("fewest period", "fewest", unit)
    if question.form == "yes/no":
        found += [Head("is", name.mask, name=name) for name in space.names]

    def appeal(head: Head) -> float:
        asked = space.factor([f"head {head.kind}|{question.form}|True", f"head {head.kind}|{head.wording}"])
        return asked.score + space.bag(f"head {head.kind}").score + space.linked.leftovers.cost(head.mask, ())

    least = max(appeal(head) for head in found if not head.name) - margin
    kept = [head for head in found if appeal(head) >= least]
    return kept + [Head(context.head, unit=unit)] * (context.head not in ("", "is"))


def suits(space: Workspace, clause: Clause, head: Head) -> bool:
    """Whether the head can finish the clause."""
    kind, is_open = head.kind, clause.focus is not None
    if head.mask & clause.mask:
        return False
    if kind in ("exists", "names", "count"):
        return is_open or kind == "exists"
    if head.name:
        return is_open and bool(clause.selector and space.fit(head.name, clause.role))
    if clause.twin or isinstance(clause.selector, Ranking):
        return False
    timing = space.knowledge.timings[clause.relation]
    if kind in ("start", "end", "duration"):
        return timing == "interval"
    if kind in ("sum", "average"):
        return space.knowledge.is_numeric(clause.relation)
    if kind in ("occurrences", "when"):
        return kind == "occurrences" or timing != "undated"
    return not clause.selector and (is_open if kind == "per thing" else timing != "undated")


def head_factors(space: Workspace, clause: Clause, head: Head) -> tuple[Factor, ...]:
    question, kind = space.question, head.kind
    timing = space.knowledge.timings[clause.relation]
    shape = f"{clause.focus is None}|{len(clause.arguments)}"
    selector = clause.selector.kind if clause.selector else None
    filters = f"{clause.window is not None}|{clause.anchor is not None}"
    inherited = f"{kind == space.linked.context.head}" if clause.carried else "new"
    general = space.remembered(
        (kind, head.wording, timing, clause.aspect, shape, selector, filters, inherited),
        lambda: [
            f"head {kind}|{question.form}|{inherited == 'new'}",
            f"head {kind}|{head.wording}",
            f"head {kind}|{timing}|{clause.aspect}",
            f"head {kind}|{shape}",
            f"head {kind}|{selector}",
            f"head {kind}|{filters}",
            f"head inherited {inherited}|{question.form == 'none'}",
        ],
    )
    factors = (general, space.bag(f"head {kind}"), *(head.name.factors if head.name else ()))
    if kind in ("names", "count", "occurrences", "per thing") and clause.focus is not None:
        named = sum(argument.mask for _, argument in clause.arguments if argument.kind != "derived")
        key = (kind, clause.role, id(clause.trigger), clause.mask & space.targets, named & space.targets)
        if key not in space.memo:
            space.memo[key] = _answer_kind(space, clause, kind)
        return (*factors, space.memo[key])
    return factors


def _answer_kind(space: Workspace, clause: Clause, kind: str) -> Factor:
    """Whether the things at the open end are of the kind that the question asks for."""
    question, roles, role, trigger = space.question, space.knowledge.roles, clause.role, clause.trigger
    options = []
    for at in question.targets:
        token = question.tokens[at]
        if trigger and trigger.mask >> at & 1:
            use = f"trigger {trigger.form}|{trigger.side == clause.focus}"
        elif any(argument.mask >> at & 1 for _, argument in clause.arguments if argument.kind != "derived"):
            use = "argument"
        else:
            use = "used" if clause.mask >> at & 1 else "free"
        key = ("target", at, role, use, kind)
        if key not in space.memo:
            fit = roles.noun_signals(token, role) if use != "argument" else []
            signals = [
                f"target {kind}|{use}",
                *(f"target {kind == 'occurrences'}|{signal}" for signal in fit),
            ]
            space.memo[key] = space.factor(signals, [f"target {token.lemma}|{clause.ref}|{clause.focus}"])
        options.append(space.memo[key])
    asked = space.factor(
        [f"answer {question.form}|{roles.sort(role)}"],
        [f"answer {question.form}|{clause.ref}|{clause.focus}"],
    )
    best: Factor = max(options, default=Factor(0.0, ()))
    return Factor(asked.score + best.score, asked.signals + best.signals)


def plan_of(clause: Clause, head: Head, numeric: bool) -> n.Plan:
    measure: n.Measure = "sum" if numeric else "count"
    match head.kind:
        case "names" if isinstance(clause.selector, Ranking) and clause.selector.kind in ("top", "bottom"):
            return clause.table(clause.selector) if clause.selector.number > 1 else clause.terms()
        case "names":
            return clause._replace(dated=False).terms() if _only_read(clause) else clause.terms()
        case "count":
            return n.Count(clause.terms())
        case "occurrences":
            return n.Count(clause.facts())
        case "exists" if clause.twin and clause.focus is None:
            operator, end, terms = clause.twin
            other: n.Truth = n.Exists(clause._replace(ends=with_end(clause.ends, end, terms)).facts())
            return n.Logic("and", (n.Exists(clause.facts()), n.Not(other) if operator == "except" else other))
        case "exists":
            return n.Exists(clause.facts() if clause.focus is None else clause.terms())
        case "is" if head.name:
            return n.Exists(n.TermSet("and", (head.name.terms, clause.terms())))
        case "when" | "start" | "end":
            times = n.TimesOf(head.kind, clause.facts())
            return times if head.unit in (None, Precision.DAY) else n.Coarse(head.unit, times)
        case "duration":
            return n.Duration(clause.facts(), Precision.DAY if head.unit is None else head.unit)
        case "sum" | "average":
            return n.Aggregate(head.kind, clause.facts())
        case "per thing":
            return n.Group(clause.facts(), ENDS[clause.focus or 0], measure)
    periods = n.Group(clause.facts(), Precision.YEAR if head.unit is None else head.unit, measure)
    if head.kind == "per period":
        return periods
    return n.Periods(n.Top("top" if head.kind == "most period" else "bottom", periods))


def _only_read(clause: Clause) -> bool:
    return clause.dated and not (clause.window or clause.anchor or clause.selector)

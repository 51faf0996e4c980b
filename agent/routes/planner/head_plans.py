"""The plan of a finished clause."""

from __future__ import annotations

from agent.routes.planner.heads import Head
from agent.understanding.clause import ENDS, Clause, Ranking, with_end
from indices.time.value import Precision
from retriever.plan import nodes as n


def plan_of(clause: Clause, head: Head, numeric: bool) -> n.Plan:
    measure: n.Measure = "sum" if numeric else "count"
    match head.kind:
        case "names" if isinstance(clause.selector, Ranking) and clause.selector.kind in ("top", "bottom"):
            return clause.table(clause.selector) if clause.selector.number > 1 else clause.terms()
        case "names" if clause.amount and clause.focus:
            return n.Ends("object", n.Match(clause.terms(), (clause.amount,), None))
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
        case "gap" | "elapsed":
            gap = head.kind == "gap" and clause.anchor
            own = n.TimesOf(clause.edge, (clause._replace(anchor=None) if gap else clause).facts())
            return n.Gap(
                own, gap.times if gap else n.Now(), Precision.DAY if head.unit is None else head.unit
            )
        case "sum" | "average":
            return n.Aggregate(head.kind, clause.numbers())
        case "length per thing":
            return n.Group(clause.facts(), ENDS[clause.focus or 0], "duration")
        case "per thing":
            return n.Group(clause.facts(), ENDS[clause.focus or 0], measure)
    periods = n.Group(clause.facts(), Precision.YEAR if head.unit is None else head.unit, measure)
    if head.kind == "per period":
        return periods
    return n.Periods(n.Top("top" if head.kind == "most period" else "bottom", periods))


def _only_read(clause: Clause) -> bool:
    return clause.dated and not (clause.window or clause.anchor or clause.selector)

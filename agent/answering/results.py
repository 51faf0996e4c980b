"""The answer to a plan that was run."""

from __future__ import annotations

from agent.answering.answer import Answer
from agent.answering.rows import rows_text
from agent.answering.wording import dated, fact_line, listed, noted, period, rounded, sentence, undecided
from retriever.execution.empty_periods import lists_empty_periods, sees_empty_periods
from retriever.graph import NotExpressibleError, Session
from retriever.plan import nodes
from retriever.plan.printer import digits, to_text
from retriever.plan.rows import Rows
from retriever.plan.walk import walk
from retriever.result import Evidence, Result

_DATED_NAMES = 10


def is_supported(plan: nodes.Plan, result: Result) -> bool:
    """Whether the answers rest on the graph, and are not merely spelled out in the plan.

    Some true answers have no fact to cite: those that report an absence, and those found among names.
    """
    if not result.answers or result.evidence_total:
        return True
    parts = list(walk(plan))
    if any(isinstance(part, Rows) for part in parts):
        return True
    if isinstance(plan, nodes.Truth) or (isinstance(plan, nodes.Number) and result.answers == ["0"]):
        return any(isinstance(part, nodes.Match | nodes.OfType | nodes.Named) for part in parts)
    if any(isinstance(part, nodes.Top | nodes.Having) and _may_give_empty_periods(part) for part in parts):
        return True
    return any(isinstance(part, nodes.Named) and part.terms is None for part in parts)


def _may_give_empty_periods(plan: nodes.Top | nodes.Having) -> bool:
    return sees_empty_periods(plan) and lists_empty_periods(nodes.grouping(plan))


def from_result(
    question: str, plan: nodes.Plan, result: Result, confidence: float, session: Session, max_names: int
) -> Answer:
    nearby = [] if result.answers else result.doubtful or session.nearby(plan)
    is_answered = bool(result.answers or (result.units and result.table))
    text = _found(plan, result, max_names) if is_answered else _nothing(result, nearby)
    return Answer(
        question=question,
        status="answered" if is_answered else "no_facts",
        answers=result.answers,
        answer_ids=result.answer_ids,
        text=noted(text, result.notes),
        reading=result.reading,
        confidence=round(confidence, 4),
        route="plan",
        plan=to_text(plan),
        sparql=_sparql(plan, session),
        sql=result.sql,
        evidence=result.evidence,
        evidence_total=result.evidence_total,
        windows=session.windows(plan),
        notes=result.notes,
        table=result.table,
        nearby=nearby,
    )


def without_notes(answer: Answer) -> str:
    return answer.text.removesuffix(noted("", answer.notes))


def with_note(answer: Answer, note: str) -> Answer:
    notes = [*answer.notes, note]
    return answer.model_copy(update={"notes": notes, "text": noted(without_notes(answer), notes)})


def _sparql(plan: nodes.Plan, session: Session) -> str | None:
    try:
        return session.sparql(plan)
    except NotExpressibleError:
        return None


def _found(plan: nodes.Plan, result: Result, max_names: int) -> str:
    if result.units and not isinstance(plan, nodes.Times):
        return rows_text(result, max_names)
    first = result.answers[0]
    match plan:
        case nodes.Truth():
            return f"{first.capitalize()}."
        case nodes.Duration(unit=unit) | nodes.Gap(unit=unit):
            name = unit.name.lower()
            plural = "centuries" if name == "century" else f"{name}s"
            return f"{first} {name if first == '1' else plural}."
        case nodes.Aggregate(kind="average"):
            return f"{_average(float(first)).capitalize()}."
        case nodes.Times():
            items = [period(time) for time in result.answers]
        case nodes.Table() if result.table:
            shown = _average if nodes.grouping(plan).measure == "average" else digits
            items = [
                f"{key} ({'no value' if measure is None else shown(float(measure))})"
                for key, measure in result.table.rows
            ]
        case nodes.Terms() | nodes.Facts() if len(result.answers) == 1 and result.dates[0]:
            items = [f"{first}, {dated(result.dates[0])}"]
        case nodes.Terms() | nodes.Facts() if len(result.answers) <= _DATED_NAMES:
            pairs = zip(result.answers, result.dates, strict=True)
            items = [f"{name} ({period(date)})" if date else name for name, date in pairs]
        case _:
            items = result.answers
    return sentence(listed(items, max_names))


def _average(value: float) -> str:
    text = rounded(value)
    return text if float(text) == value else f"about {text}"


def _nothing(result: Result, nearby: list[Evidence]) -> str:
    if result.doubtful:
        return undecided(result.reading, result.doubtful, result.doubt)
    text = sentence(
        f"The {'data has nothing' if result.units else 'graph has no facts'} for this: {result.reading}"
    )
    return f"{text} The nearest that it has: {'; '.join(map(fact_line, nearby))}." if nearby else text

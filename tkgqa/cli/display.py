"""Answers and indexes as a person reads them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from agent.answering.wording import fact_period, grounds, rounded, score, step_line, worth_showing
from agent.terminal.output import say, show_json, show_table
from retriever.sql.values import Cell, written

if TYPE_CHECKING:
    from agent.answering.answer import Answer
    from retriever.result import Evidence, ResultTable

_PREDICTIONS = 10


def show_answer(answer: Answer, *, reading: bool = True, table: bool = True, evidence: bool = True) -> None:
    say(answer.text, "bold")
    if reading and answer.reading and answer.status in ("answered", "predicted"):
        say(f"Read as: {answer.reading}", "dim")
    for number, step in enumerate(answer.steps, 1):
        say(f"Step {number}, {step_line(step)}", "dim")
    if table and answer.table and answer.table.rows:
        say("")
        _show_result(answer.table, is_grouped=answer.plan is not None)
    if evidence and answer.evidence:
        say("")
        _show_facts(answer.evidence, numbered=answer.summary)
        if answer.evidence_total > len(answer.evidence):
            shown = f"{len(answer.evidence):,} of {answer.evidence_total:,}"
            say(f"{shown} facts are shown (TKGQA_MAX_EVIDENCE).", "dim")
    if evidence and (likely := worth_showing(answer.predictions, _PREDICTIONS)):
        say("")
        say("Predicted, not known:", "bold yellow")
        lines = [[one.answer, score(one.score), grounds(one)] for one in likely]
        show_table(["Prediction", "Score", "Rests on"], lines)
        if len(answer.predictions) > len(likely):
            say(f"{len(likely)} of {len(answer.predictions):,} predictions are shown; --json has all.", "dim")


def _show_result(table: ResultTable, *, is_grouped: bool) -> None:
    def text(heading: str, cell: Cell) -> str:
        is_average = is_grouped and heading == "average" and isinstance(cell, int | float)
        return rounded(float(cell or 0)) if is_average else written(cell)

    rows = [list(map(text, table.columns, row)) for row in table.rows]
    numeric = not any(isinstance(cell, str) for row in table.rows for cell in row[1:])
    has_bars = numeric and len(table.columns) == 2 and len(rows) > 1
    amounts = [None if row[1] is None else float(row[1]) for row in table.rows] if has_bars else []
    show_table(table.columns, rows, numeric=numeric, amounts=amounts)


def _show_facts(facts: Sequence[Evidence], *, numbered: bool) -> None:
    columns = ["Subject", "Relation", "Object", "When", "Source"]
    rows = [[fact.subject, fact.relation, fact.object, fact_period(fact), fact.source] for fact in facts]
    if any(fact.qualifiers for fact in facts):
        columns.append("Details")
        for row, fact in zip(rows, facts, strict=True):
            row.append(_plain(fact.qualifiers))
    if numbered:
        columns, rows = ["", *columns], [[f"[{number}]", *row] for number, row in enumerate(rows, 1)]
    show_table(columns, rows)


def show_figures(figures: Mapping[str, Any], as_json: bool) -> None:
    (show_json if as_json else show_fields)(figures)


def show_fields(values: Mapping[str, Any]) -> None:
    width = max(map(len, values), default=0)
    for name, value in values.items():
        say(f"{name.replace('_', ' '):<{width}}  {_plain(value)}")


def _plain(value: object) -> str:
    match value:
        case Mapping() if value:
            return ", ".join(f"{name}: {_nested(item)}" for name, item in value.items())
        case list() | tuple() if value:
            return ", ".join(map(_nested, value))
        case None | Mapping() | [] | "":
            return "none"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.3f}".rstrip("0").rstrip(".")
    return str(value)


def _nested(value: object) -> str:
    return f"({_plain(value)})" if isinstance(value, Mapping | list | tuple) and value else _plain(value)

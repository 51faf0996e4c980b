"""The answer to a SQL query that was run."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agent.answering.answer import Answer
from agent.answering.wording import counted, listed, noted, sentence
from retriever.result import ResultTable
from retriever.sql import values

if TYPE_CHECKING:
    from retriever.sql.engine import Selection


def from_selection(query: str, selection: Selection, max_names: int) -> Answer:
    """The answers are the first column's values, in order and with their repeats."""
    columns, rows = selection.columns, selection.rows
    answers = [values.written(row[0]) for row in rows if row[0] is not None]
    has_values = any(cell is not None for row in rows for cell in row)
    size = counted(len(rows), "row", "rows")
    notes = [*selection.notes, *[f"the result was cut after {size} (TKGQA_MAX_ROWS)"] * selection.cut]
    if not has_values:
        text = "The result has no values." if rows else "The result has no rows."
    else:
        text = sentence(size if len(columns) > 1 else listed(answers, max_names))
    return Answer(
        question=query,
        status="answered" if has_values else "no_facts",
        answers=answers,
        answer_ids=answers,
        text=noted(text, notes),
        confidence=1.0,
        route="sql",
        sql=query,
        notes=notes,
        table=ResultTable(columns, rows) if len(columns) > 1 else None,
    )

"""An answer as CSV in which no cell is a formula."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable

from agent.answering.answer import Answer
from retriever.sql import values

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")


def to_csv(answer: Answer) -> str:
    """The table of a grouped result; otherwise one row for each answer."""
    rows: list[Iterable[values.Cell]]
    if answer.table:
        rows = [answer.table.columns, *answer.table.rows]
    elif answer.predictions:
        marks = ("yes" if mark else "no" for mark in answer.predicted)
        columns = answer.answers, answer.answer_ids, marks, (f"{score:g}" for score in answer.scores)
        rows = [("answer", "answer_id", "predicted", "score"), *zip(*columns, strict=True)]
    else:
        rows = [("answer", "answer_id"), *zip(answer.answers, answer.answer_ids, strict=True)]
    text = io.StringIO()
    csv.writer(text).writerows([_inert(values.written(cell)) for cell in row] for row in rows)
    return text.getvalue()


def _inert(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell

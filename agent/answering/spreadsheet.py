"""An answer as CSV or as a file, in which no cell is a formula."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from agent.answering.answer import Answer
from indices.errors import InputError
from indices.text import without_controls
from retriever.result import ResultTable
from retriever.sql.values import Cell, written

if TYPE_CHECKING:
    from indices.writing.columns import OutputColumn

_EVIDENCE = ("subject", "relation", "object", "start", "end", "ongoing", "source", "qualifiers")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{0,30}[1-9])?")


def to_csv(answer: Answer) -> str:
    headings, rows = result_rows(answer)
    text = io.StringIO()
    csv.writer(text).writerows([_inert(written(cell)) for cell in row] for row in (headings, *rows))
    return text.getvalue()


def evidence_table(answer: Answer) -> ResultTable:
    rows: list[list[Cell]] = [
        [
            *(fact.subject, fact.relation, fact.object, fact.start, fact.end, str(fact.ongoing).lower()),
            fact.source,
            json.dumps(fact.qualifiers, ensure_ascii=False) if fact.qualifiers else None,
        ]
        for fact in answer.evidence
    ]
    return ResultTable([*_EVIDENCE], rows)


def save(answer: Answer, path: Path, overwrite: bool) -> int:
    """The rows of `to_csv`, with numbers and dates in the format's own types."""
    from indices.writing.files import check_format, write_columns

    _, rows = result_rows(answer)
    check_format(path, rows=len(rows))
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists. Name another file, or give overwrite=True.")
    if answer.status in ("not_understood", "ambiguous"):
        raise InputError(f"The question has no result, so {path} was not written.")
    write_columns(path, typed_columns(answer), "result")
    return len(rows)


def typed_columns(answer: Answer) -> list[OutputColumn]:
    from indices.writing.columns import result_column

    headings, rows = result_rows(answer)
    # A list of answers is text, even if they are amounts. An id stays text.
    are_amounts = not answer.table and all(map(_PLAIN_NUMBER.fullmatch, answer.answers))
    return [
        result_column(
            heading,
            [None if row[at] is None else written(row[at]) for row in rows],
            [isinstance(row[at], int | float) or (are_amounts and not at) for row in rows],
        )
        for at, heading in enumerate(headings)
    ]


def result_rows(answer: Answer) -> tuple[list[str], Sequence[Sequence[Cell]]]:
    """The table of a result with several columns; otherwise one row for each answer."""
    if answer.table:
        return answer.table.columns, answer.table.rows
    if answer.predictions:
        marks = ("yes" if mark else "no" for mark in answer.predicted)
        scores = (float(f"{score:g}") for score in answer.scores)
        rows = zip(answer.answers, answer.answer_ids, marks, scores, strict=True)
        return ["answer", "answer_id", "predicted", "score"], list(rows)
    return ["answer", "answer_id"], list(zip(answer.answers, answer.answer_ids, strict=True))


def _inert(cell: str) -> str:
    cell = without_controls(cell)
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell

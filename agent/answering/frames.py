"""An answer as a data frame, and as a table in a notebook."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

from agent.answering.answer import Answer
from agent.answering.spreadsheet import result_rows, typed_columns
from agent.answering.wording import counted
from indices.errors import InputError
from indices.text import without_controls
from retriever.sql.values import Cell, written

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

_ROWS_SHOWN = 30


def to_polars(answer: Answer) -> pl.DataFrame:
    from indices.writing.files import typed_frame

    if answer.status in ("not_understood", "ambiguous"):
        raise InputError(f"The question has no result. {answer.text}")
    return typed_frame(typed_columns(answer))


def to_pandas(answer: Answer) -> pd.DataFrame:
    """Column by column, since Polars's own conversion needs PyArrow."""
    import pandas as pd

    return pd.DataFrame({column.name: column.to_numpy() for column in to_polars(answer)})


def to_html(answer: Answer) -> str:
    parts = [f'<p style="white-space: pre-line"><b>{_text(answer.text)}</b></p>']
    if answer.reading:
        parts.append(f"<p>Read as: {_text(answer.reading)}</p>")
    headings, rows = result_rows(answer)
    if answer.table or answer.predictions or len(rows) > 1:
        head = "".join(f"<th>{_text(heading)}</th>" for heading in headings)
        lines = ("".join(f"<td>{_text(cell)}</td>" for cell in row) for row in rows[:_ROWS_SHOWN])
        body = "".join(f"<tr>{line}</tr>" for line in lines)
        parts.append(f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>")
        if len(rows) > _ROWS_SHOWN:
            parts.append(f"<p>{_ROWS_SHOWN} of {counted(len(rows), 'row', 'rows')} are shown.</p>")
    # Without these classes, a notebook reads text between two dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _text(cell: Cell) -> str:
    return escape(without_controls(written(cell)))

"""The answer object. docs/commands.md describes each field."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, ConfigDict

from agent.understanding.decision import Choice
from retriever.result import Evidence, ResultTable, Window

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

Status = Literal["answered", "no_facts", "not_understood", "ambiguous", "predicted"]


class PredictedLink(BaseModel, frozen=True):
    """A fact that the graph lacks and the embeddings find likely."""

    subject: str
    relation: str
    object: str
    score: float


class Prediction(BaseModel, frozen=True):
    """An answer that is not known, with the known facts and the predicted links that lead to it."""

    answer: str
    answer_id: str
    score: float
    facts: list[Evidence]
    links: list[PredictedLink]


class Step(BaseModel, frozen=True):
    """A part of a complex question that was answered on the way. `answers` are the first few of `total`."""

    reading: str
    answers: list[str]
    total: int


class Answer(BaseModel):
    """What the graph says to one question, how the question was read, and the facts behind it."""

    model_config = ConfigDict(frozen=True)

    question: str
    status: Status
    answers: list[str] = []
    answer_ids: list[str] = []
    text: str
    reading: str | None = None
    confidence: float
    route: str | None = None
    plan: str | None = None
    sparql: str | None = None
    sql: str | None = None
    steps: list[Step] = []
    evidence: list[Evidence] = []
    evidence_total: int = 0
    windows: list[Window] = []
    notes: list[str] = []
    table: ResultTable | None = None
    nearby: list[Evidence] = []
    choices: list[Choice] = []
    unplaced: list[str] = []
    nearest: list[str] = []
    summary: bool = False
    scores: list[float] = []
    predicted: list[bool] = []
    predictions: list[Prediction] = []

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `--json` prints it."""
        return self.model_dump(mode="json")

    def save(self, file: Path | str, *, overwrite: bool = False) -> int:
        """Write the table, or else the answers, as .csv, .parquet or .xlsx. Gives the number of rows.

        An answer does not know its index's sources, so it replaces a file only with `overwrite`.
        """
        from agent.answering.spreadsheet import save

        return save(self, Path(file), overwrite)

    def to_polars(self) -> pl.DataFrame:
        """The rows that `save` writes, with numbers and dates in their own types."""
        from agent.answering.frames import to_polars

        return to_polars(self)

    def to_pandas(self) -> pd.DataFrame:
        """As `to_polars`. It needs pandas."""
        from agent.answering.frames import to_pandas

        return to_pandas(self)

    def _repr_html_(self) -> str:
        from agent.answering.frames import to_html

        return to_html(self)

    def __str__(self) -> str:
        return self.text

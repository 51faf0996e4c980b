"""`POST /v1/export`: the whole of a result, or of its evidence, as a file."""

from __future__ import annotations

import copy
import tempfile
import threading
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field
from starlette.responses import Response

from agent.agent import Agent
from agent.answering.answer import Answer
from agent.answering.offers import Language, query_of
from agent.answering.spreadsheet import evidence_table, to_csv
from agent.resources import Resources
from agent.serve.errors import ApiError
from agent.serve.served import Served
from agent.serve.service import AsOf, Service
from indices.errors import InputError

_MOST_ROWS = 1_048_575
"""What a sheet holds below its headings."""
_TYPES = {"csv": "text/csv", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}


class Export(BaseModel):
    answer: Answer
    format: Literal["csv", "xlsx"] = "csv"
    part: Literal["result", "evidence"] = "result"
    model: str | None = None
    version: str | None = Field(
        default=None, description="That of the answer. With it, the query is run again, and nothing is cut."
    )
    as_of: AsOf | None = None


async def export(service: Service, body: Export) -> Response:
    served = await service.catalog.current(body.model)
    content = await service.runner.run(partial(_file, served, body))
    headers = {"Content-Disposition": f'attachment; filename="{body.part}.{body.format}"'}
    return Response(content, media_type=_TYPES[body.format], headers=headers)


def _file(served: Served, body: Export, stop: threading.Event) -> bytes:
    answer = _whole(served, body, stop)
    if body.part == "evidence":
        answer = answer.model_copy(update={"table": evidence_table(answer), "status": "answered"})
    if body.format == "csv":
        # Without the mark, Excel reads UTF-8 in the system's code page.
        return to_csv(answer).encode("utf-8-sig", "replace")
    with tempfile.TemporaryDirectory() as folder:
        answer.save(path := Path(folder, "result.xlsx"))
        return path.read_bytes()


def _with_limit(resources: Resources, limit: dict[str, int], language: Language) -> Resources:
    """A plan gets its limit from the graph. SQL and SPARQL get it with the query, and keep their workers."""
    settings = resources.settings.model_copy(update=limit)
    if language == "plan" and not resources.index.endpoint:
        return Resources(resources.index, settings)
    limited = copy.copy(resources)
    limited.settings = settings
    if language == "sql":
        limited.sql = resources.sql
    return limited


def _check_shape(answer: Answer) -> None:
    if answer.table:
        if not answer.table.columns or {len(row) for row in answer.table.rows} - {len(answer.table.columns)}:
            raise InputError("The table needs columns, and each row a cell for each of them.")
        return
    marks = {len(answer.predicted), len(answer.scores)} if answer.predictions else set()
    if {len(answer.answer_ids), *marks} != {len(answer.answers)}:
        raise InputError("Each answer needs an id, and beside predictions also its mark and score.")


def _whole(served: Served, body: Export, stop: threading.Event) -> Answer:
    answer = body.answer
    if body.version is None or answer.predictions or (query := query_of(answer)) is None:
        _check_shape(answer)
        return answer
    numbers = [own.number for own in served.resources.index.versions if own.digest == body.version]
    if not numbers:
        raise ApiError(409, "version_gone", "The data of this answer has been replaced. Ask again.")
    limit = {"max_rows" if body.part == "result" else "max_evidence": _MOST_ROWS}
    agent = Agent(_with_limit(served.at(numbers[-1]), limit, query.language))
    found = agent.query(query.text, language=query.language, as_of=body.as_of, stop=stop)
    rows = len(found.table.rows) if found.table else len(found.answers)
    if (rows if body.part == "result" else found.evidence_total) >= _MOST_ROWS:
        raise InputError(f"A download holds fewer than {_MOST_ROWS:,} rows. Ask for a part of them.")
    return found

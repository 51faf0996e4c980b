"""Answers a file of questions and scores the answers."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent.evaluation import provenance
from agent.evaluation.asking import Asker
from agent.evaluation.metrics import Marks, mark, summarise
from agent.evaluation.output import Output, Record, open_output
from agent.evaluation.qald_output import QaldOutput
from agent.evaluation.questions import Question, read_questions
from agent.evaluation.spreading import Spread, answers
from agent.llm.errors import ModelServerError
from agent.resources import Resources
from indices.errors import InputError
from indices.progress import Progress
from indices.time.value import Time
from indices.workers.pool import LostWorkerError

if TYPE_CHECKING:
    from agent.agent import Agent


def evaluate(
    agent: Agent,
    resources: Resources,
    path: Path,
    out: Path | None,
    limit: int | None,
    overwrite: bool,
    progress: Progress | None,
    qald: Path | str | None = None,
    spread: Spread | None = None,
) -> dict[str, Any]:
    if limit is not None and limit < 1:
        raise InputError(f"The limit must be 1 or more, not {limit}.")
    questions = read_questions(path)
    agent.routes()
    document = None if qald is None else QaldOutput(Path(qald), path, out)
    wanted = questions[:limit]
    run, today = provenance.of_run(resources), resources.settings.as_of or str(Time.today())
    with nullcontext() if out is None or str(out) == os.devnull else open_output(out) as output:
        marks: list[Marks] = []

        def score(question: Question, record: Record) -> None:
            marks.append(_marks(question, record))
            if document:
                document.add(record)

        for at, record in enumerate(_resume(output, questions, run, today, overwrite) if output else ()):
            if at < len(wanted):
                score(wanted[at], record)
        resumed = len(marks)
        asker = Asker(agent, resources, run, today)
        with closing(answers(asker, wanted[resumed:], spread or Spread())) as records:
            for question in wanted[resumed:]:
                if progress:
                    progress("Answering", len(marks), len(wanted))
                try:
                    record = next(records)
                except (ModelServerError, LostWorkerError) as error:
                    kept = f" Their answers are in {out}; run the same command to go on." if output else ""
                    stopped = f"Stopped after {len(marks):,} of {len(wanted):,} questions."
                    raise type(error)(f"{error}\n{stopped}{kept}") from error
                if output:
                    output.append(record)
                score(question, record)
    if document:
        document.write()
    return summarise(wanted, marks) | {"resumed": resumed}


def _resume(
    output: Output, questions: Sequence[Question], run: dict[str, str], today: str, overwrite: bool
) -> Iterator[Record]:
    """The answers that an earlier run of this same evaluation left."""
    for at, record in enumerate(output.records(questions[0].id)):
        if overwrite:
            output.clear()
            return
        question = questions[at] if at < len(questions) else None
        if cause := _difference(record, question, run, today):
            advice = "Name another file, or start again with --overwrite."
            raise InputError(f"{output.path} holds answers made {cause}. {advice}")
        yield record


def _difference(record: Record, question: Question | None, run: dict[str, str], today: str) -> str | None:
    if question is None:
        return provenance.CAUSES["question"]
    expected = run | {"question": provenance.of_question(question)}
    for name, cause in provenance.CAUSES.items():
        if record["run"].get(name) != expected[name]:
            return cause
    if record["as_of"] != str(question.as_of or today):
        return f"as of {record['as_of']} (--as-of {record['as_of']} goes on with them)"
    return None


def _marks(question: Question, record: Record) -> Marks:
    return mark(question, record["answers"], record["answer_ids"]) | {"seconds": record["seconds"]}

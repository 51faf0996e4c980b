"""Answers a file of questions, one at a time, and scores the answers."""

from __future__ import annotations

import os
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent.answering.declines import refused
from agent.evaluation import provenance
from agent.evaluation.metrics import Marks, mark, summarise
from agent.evaluation.output import Output, Record, open_output
from agent.evaluation.qald_output import QaldOutput
from agent.evaluation.questions import Question, read_questions
from agent.flow.graph import agent_graph
from agent.limits import QuestionError
from agent.llm.errors import ModelServerError
from agent.resources import Resources
from indices.errors import InputError
from indices.progress import Progress
from indices.time.value import Time
from retriever.graph import NotExpressibleError, TimeLimitError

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
) -> dict[str, Any]:
    if limit is not None and limit < 1:
        raise InputError(f"The limit must be 1 or more, not {limit}.")
    questions = read_questions(path)
    resources.routes()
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
        if resumed < len(wanted):
            agent.examples(1)  # Loads the planner, which is no part of the first question's latency.
            agent_graph()
        for question in wanted[resumed:]:
            if progress:
                progress("Answering", len(marks), len(wanted))
            try:
                record = _answer(agent, question, run, today)
            except ModelServerError as error:
                kept = f" Their answers are in {out}; run the same command to go on." if output else ""
                stopped = f"Stopped after {len(marks):,} of {len(wanted):,} questions."
                raise ModelServerError(f"{error}\n{stopped}{kept}") from error
            if output:
                output.append(record)
            score(question, record)
    if document:
        document.write()
    return summarise(wanted, marks) | {"resumed": resumed}


def _answer(agent: Agent, question: Question, run: dict[str, str], today: str) -> Record:
    as_of = question.as_of or today
    started = time.perf_counter()
    try:
        answer = agent.ask(question.question, history=question.history, as_of=as_of)
    except (QuestionError, TimeLimitError, NotExpressibleError) as error:
        warnings.warn(f"Question {question.id} counts as declined. {error}", stacklevel=1)
        answer = refused(question.question.encode(errors="replace").decode(), str(error))
    return {
        "id": question.id,
        "run": run | {"question": provenance.of_question(question)},
        "as_of": str(as_of),
        "seconds": round(time.perf_counter() - started, 6),
        **answer.to_dict(),
    }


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

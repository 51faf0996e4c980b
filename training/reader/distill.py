"""Data augmentation (SHRA C.3): a teacher's reasoning over the retrieved facts, kept when it is right."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from random import Random

from agent.as_of import read_as_of
from agent.evaluation import provenance
from agent.evaluation.questions import Question
from agent.limits import QuestionError, check_question
from agent.resources import Resources
from agent.routes.read.finder import Finder
from agent.routes.read.prompt import write_sheet
from indices.errors import InputError
from indices.progress import Progress
from indices.time.value import Time
from retriever.execution.citing import interval_text
from retriever.graph import TimeLimitError
from retriever.local import local
from training.reader.teachers import ModelTeacher, PlanTeacher, Task, Teacher, holds, summary_lesson
from training.reader.traces import Trace, read_traces

_QUESTIONS_A_SUMMARY = 20
_SUMMARY_FACTS = 5
_SUMMARY_WORDINGS = (
    "What happened between {} and {}?",
    "Summarise the dealings of {} with {}.",
    "How did relations between {} and {} develop?",
    "Tell me about {} and {}.",
)


def answered(questions: Sequence[Question], seed: int, limit: int | None = None) -> list[Question]:
    """A seeded sample of those that have answers, or say that there are none, and need no history."""
    usable = [question for question in questions if question.answers is not None and not question.history]
    if not any(question.answers for question in usable):
        raise InputError("No question has answers to learn from.")
    Random(seed).shuffle(usable)
    return usable[:limit]


class Distiller:
    """The teacher is the model server if one is set, and otherwise the planner."""

    def __init__(self, resources: Resources, finder: Finder, seed: int) -> None:
        self._resources, self._settings = resources, resources.settings
        self._finder = finder
        self._seed = seed
        self._by_model = self._settings.llm_url is not None
        self._teacher: Teacher = ModelTeacher(resources, seed) if self._by_model else PlanTeacher(finder)
        told = self._settings.model_dump(include={"llm_model", "top_k", "prompt_tokens", "as_of"})
        parts = provenance.of_run(resources)["parts"]
        made_by = (resources.index.version, parts, finder.search.groups.encoder.fingerprint, self._by_model)
        self.run = hashlib.sha256(repr((made_by, told, seed)).encode()).hexdigest()[:12]

    def write(self, questions: Sequence[Question], out: Path, progress: Progress) -> list[Trace]:
        """Goes on from what `out` holds."""
        traces = self._kept(out, questions)
        done = traces[-1].position + 1 if traces else 0
        pool = ThreadPoolExecutor(self._settings.llm_concurrency if self._by_model else 1)
        try:
            with out.open("a", encoding="utf-8") as file:
                positions = range(done, len(questions))
                for position, made in enumerate(pool.map(self._traces, positions, questions[done:]), done):
                    progress("Writing traces", position, len(questions))
                    file.write("".join(f"{trace.model_dump_json()}\n" for trace in made))
                    file.flush()
                    traces += made
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return traces

    def _kept(self, out: Path, questions: Sequence[Question]) -> list[Trace]:
        out.parent.mkdir(parents=True, exist_ok=True)
        if not out.exists():
            return []
        content = out.read_bytes()
        whole = content.rfind(b"\n") + 1
        if content[whole:].startswith(b'{"run":"%s' % self.run.encode()):
            with out.open("r+b") as file:
                file.truncate(whole)
        traces = read_traces([out])
        for trace in traces:
            asked = questions[trace.position].question if trace.position < len(questions) else None
            if trace.run != self.run or trace.question != asked:
                raise InputError(f"{out} holds traces of other questions or settings. Name another file.")
        return traces

    def _traces(self, position: int, question: Question) -> list[Trace]:
        settings = self._settings
        as_of = read_as_of(question.as_of or settings.as_of or Time.today())
        blank = Trace(
            run=self.run,
            position=position,
            question=question.question,
            prompt=[],
            completion=None,
            answers=[],
            facts=[],
        )
        try:
            check_question(question.question, settings)
            session = local(self._resources.graph.session(as_of, settings.time_limit))
            linked = self._finder.link(question.question, as_of)
            gathered = self._finder.gather(self._finder.steps(linked, session), session, settings.top_k)
            sheet = write_sheet(gathered, session, settings.prompt_tokens)
            task = Task(question, linked, gathered, sheet, session, self._named(question.answers or ()))
            traces = [self._trace(blank, task)]
            if not self._by_model and position % _QUESTIONS_A_SUMMARY == _QUESTIONS_A_SUMMARY - 1:
                traces += self._summary(blank, task, as_of)
        except (QuestionError, TimeLimitError):
            return [blank]
        return traces

    def _named(self, answers: Sequence[str]) -> list[str]:
        terms = self._resources.index.terms
        found = ((answer, terms.find(answer)) for answer in answers)
        return [
            terms.name(ids[0]) if ids and terms.key(ids[0]) == answer else answer for answer, ids in found
        ]

    def _trace(self, blank: Trace, task: Task) -> Trace:
        gathered, sheet = task.gathered, task.sheet
        lesson = self._teacher.teach(task)
        retrieved = {row for hit in gathered.found.hits for row in hit.rows.tolist()}
        facts = [
            fact if row in retrieved else None for row, fact in zip(sheet.rows, sheet.facts, strict=True)
        ]
        relations = set(self._resources.index.facts.relation[lesson.rows].tolist())
        fields = {
            "prompt": sheet.messages,
            "completion": lesson.completion if retrieved else None,
            "answers": [gold for gold in task.gold if any(fact and holds(fact, gold) for fact in facts)],
            "facts": [
                [
                    fact.subject,
                    fact.object,
                    *filter(None, (fact.start, fact.end, interval_text(fact.start, fact.end))),
                ]
                if fact
                else []
                for fact in facts
            ],
            "query": gathered.query.text,
            "positives": lesson.rows,
            "distractors": [
                hit.rows.item(0) for hit in gathered.found.hits if hit.pattern.relation not in relations
            ],
            "timed": bool(gathered.steps.main.limits),
        }
        return blank.model_copy(update=fields)

    def _summary(self, blank: Trace, task: Task, as_of: Time) -> Iterator[Trace]:
        """Without a few of these, a tuned model forgets how to write prose."""
        for fact in task.sheet.facts[:1]:
            wording = Random(f"{self._seed} {blank.position}").choice(_SUMMARY_WORDINGS)
            gathered = self._finder.find(
                wording.format(fact.subject, fact.object), as_of, task.session, _SUMMARY_FACTS
            )
            hits = [replace(hit, rows=hit.rows[:1]) for hit in gathered.found.hits]
            if hits and gathered.query.broad:
                gathered = replace(gathered, found=replace(gathered.found, hits=hits))
                sheet = write_sheet(gathered, task.session, self._settings.prompt_tokens)
                told = summary_lesson(sheet, self._finder, task.session)
                yield blank.model_copy(update={"prompt": sheet.messages, "completion": told, "answers": None})


def share_right(traces: Sequence[Trace]) -> float:
    """Of the questions, those that the teacher answered rightly from the retrieved facts."""
    asked = [trace for trace in traces if trace.answers is not None]
    right = [t for t in asked if t.completion and not (t.positives and t.completion.endswith("[]</answer>"))]
    return len(right) / max(len(asked), 1)

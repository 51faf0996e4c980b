"""Who writes the reasoning that the reasoner learns from: a model, or an executed plan."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from agent.answering.wording import dated
from agent.evaluation.metrics import mark
from agent.evaluation.questions import Question
from agent.resources import Resources
from agent.routes.planner.local import LocalPlanner
from agent.routes.planner.search import Reading
from agent.routes.read.finder import Finder
from agent.routes.read.gathering import Gathered, triple
from agent.routes.read.prompt import Sheet, spelled
from agent.routes.read.reply import is_well_formed, read_reply
from agent.understanding.linked import Linked
from retriever.execution.citing import interval_text
from retriever.execution.session import LocalSession
from retriever.plan import nodes as n
from retriever.result import Evidence

TEMPERATURE = 0.5
_READINGS_TRIED = 6
_CITED = 15


@dataclass(frozen=True, slots=True)
class Task:
    question: Question
    linked: Linked
    gathered: Gathered
    sheet: Sheet
    session: LocalSession
    gold: list[str]
    """The right answers as the graph names them."""


@dataclass(frozen=True, slots=True)
class Lesson:
    completion: str | None = None
    rows: list[int] = field(default_factory=list)
    """The facts that the right answer rests on."""


class Teacher(Protocol):
    def teach(self, task: Task) -> Lesson: ...


def holds(fact: Evidence, answer: str) -> bool:
    times = (fact.start, fact.end, interval_text(fact.start, fact.end))
    return answer in (fact.subject, fact.object) or any(is_within(time or "", answer) for time in times)


def is_within(time: str, answer: str) -> bool:
    """Whether an answer is the time, or its month or year."""
    return time == answer or time.startswith((f"{answer}-", f"{answer}T"))


def completion(reasoning: str, answer: str) -> str:
    return f"<think>{reasoning}</think><answer>{answer}</answer>"


class ModelTeacher:
    """Sees the prompt alone, and is kept when its answers are right (SHRA C.3)."""

    def __init__(self, resources: Resources, seed: int) -> None:
        self._client, self._settings, self._seed = resources.client, resources.settings, seed

    def teach(self, task: Task) -> Lesson:
        said = self._client.chat(
            task.sheet.messages,
            max_tokens=self._settings.reply_tokens,
            temperature=TEMPERATURE,
            seed=self._seed,
        )
        if (reply := read_reply(said.with_reasoning)) is None:
            return Lesson()
        if not is_well_formed(text := completion(said.reasoning, reply.text)):
            return Lesson()
        answers = [task.sheet.spellings.restore(answer) for answer in reply.answers]
        if not set(answers) <= set(task.gold) or bool(answers) != bool(task.gold):
            return Lesson()
        numbered = enumerate(zip(task.sheet.rows, task.sheet.facts, strict=True), 1)
        rows = [
            row
            for number, (row, fact) in numbered
            if (number in reply.cited or not reply.cited) and any(holds(fact, answer) for answer in answers)
        ]
        computed = task.gathered.steps.classes.wants in ("number", "yes/no")
        # A name that no fact holds came from the teacher's memory, and would teach invention.
        return Lesson(text, rows) if rows or computed or not answers else Lesson()


class PlanTeacher:
    """Finds a plan that gives the right answers, and tells how the prompt's facts give them too."""

    def __init__(self, finder: Finder) -> None:
        self._finder = finder

    def teach(self, task: Task) -> Lesson:
        nothing = completion("No fact fits.", "[]")
        if not task.gold:
            return Lesson(nothing)
        if (reading := self._right_reading(task)) is None:
            return Lesson()
        rows = task.session.rows(reading.clause.facts())
        used = [number for number, row in enumerate(task.sheet.rows, 1) if row in rows][:_CITED]
        facts = [task.sheet.facts[number - 1] for number in used]
        answers = self._shown_answers(task, reading, facts)
        if not answers:
            held = any(holds(fact, gold) for fact in task.sheet.facts for gold in task.gold)
            return Lesson(None if used or held else nothing, rows[:_CITED].tolist())
        ends = [facts[0].subject, facts[0].relation, facts[0].object]
        sought = [spelled(name, task.sheet.spellings) for name in ends]
        if reading.clause.focus is not None:
            sought[2 * reading.clause.focus] = "?"
        which = (task.gathered.query.order or "fits").capitalize()
        reasoning = f"{' | '.join(sought)}. {which}: {''.join(f'[{number}]' for number in used)}"
        return Lesson(completion(reasoning, json.dumps(answers, ensure_ascii=False)), rows[:_CITED].tolist())

    def _right_reading(self, task: Task) -> Reading | None:
        """A gold list may leave out a tie, so a reading may give more than the gold answers."""
        best, most = None, 0.5
        for reading in (
            LocalPlanner(self._finder.knowledge).decompose(task.linked, task.session).ranked[:_READINGS_TRIED]
        ):
            answers = task.session.answers(reading.plan)
            marks = mark(Question(0, "", tuple(task.gold)), answers, answers)
            if marks["f1"] > most:
                best, most = reading, marks["f1"]
        return best

    def _shown_answers(self, task: Task, reading: Reading, facts: list[Evidence]) -> list[str]:
        match reading.plan:
            case n.Exists() if facts:
                return ["yes"]
            case n.Count(items) if facts:
                counted = [getattr(fact, items.end) for fact in facts] if isinstance(items, n.Ends) else None
                return [str(len(np.unique(counted)) if counted else len(facts))]
        answers = task.session.answers(reading.plan)
        return list(dict.fromkeys(answer for fact in facts for answer in answers if holds(fact, answer)))


def summary_lesson(sheet: Sheet, finder: Finder, session: LocalSession) -> str:
    """A plain summary, which teaches the form: a sentence for each fact, with its time and number."""
    index, sentences = finder.index, []
    for number, (row, fact) in enumerate(zip(sheet.rows, sheet.facts, strict=True), 1):
        told = session.run(n.Exists(triple(index, row)), 0).reading.removeprefix("whether ")
        when = f" {dated(interval_text(fact.start, fact.end))}" if fact.start or fact.end else ""
        sentences.append(f"{told}{when} [{number}].")
    return completion("The facts in time order.", " ".join(sentences))

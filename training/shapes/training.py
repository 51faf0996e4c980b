"""`tkgqa train shapes`, on an index or on questions alone."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path
from random import Random

import torch

from agent.evaluation.questions import Question
from agent.routes.planner.local import LocalPlanner
from agent.routes.planner.shapes import reranked
from agent.understanding.context import Context
from agent.understanding.loading import stored_knowledge
from agent.understanding.shapes.parts import SHAPES_PART
from agent.understanding.shapes.prior import ShapePrior
from agent.understanding.shapes.subgraph import subgraph
from indices.encoder import Encoder
from indices.errors import InputError
from indices.index import Index
from indices.parts import Card
from indices.progress import Progress
from indices.time.value import Time
from retriever.local import LocalGraph
from retriever.plan.shapes import SHAPES
from training import stored
from training.aqua.knobs import AquaKnobs
from training.aqua.lessons import Lesson, Teacher
from training.aqua.walks import Walks
from training.embeddings.examples import Vocabulary
from training.fitting import Figures, fit
from training.folders import run_folder
from training.shapes.examples import OTHER_TYPES, SHAPE_OF_TYPE, Example, stated_shape, without_graph
from training.shapes.knobs import ShapeKnobs
from training.shapes.learner import Learner, f1_scores

_WEIGHTS = (0.0, 0.5, 1.0, 2.0)
_LEAST_GAIN, _MOST_PLANNED = 3, 400
"""The prior is used only if it gives so many more right answers, among at most so many questions."""


def learn(
    examples: Sequence[Example],
    roles: int,
    knobs: ShapeKnobs,
    work: Path,
    progress: Progress,
    *inputs: object,
) -> tuple[Learner, Figures]:
    torch.manual_seed(knobs.seed)
    learner = Learner(examples, roles, knobs).to(knobs.device)
    folder = run_folder(
        work, SHAPES_PART, [(one.text, one.shape) for one in examples], knobs.model_dump(), inputs
    )
    lengths = [len(one.states) for one in examples]
    figures = fit(
        "Shapes",
        learner,
        lambda at: learner.loss([examples[i] for i in at]),
        lengths,
        knobs.schedule,
        knobs,
        folder,
        progress,
    )
    return learner, {"model": knobs.model, "examples": len(examples), **figures}


def _split(
    examples: list[Example], valid: list[Example], knobs: ShapeKnobs
) -> tuple[list[Example], list[Example]]:
    held = valid or Random(knobs.seed).sample(examples, min(len(examples) // 10, knobs.validated))
    texts = {one.text for one in held}
    return [one for one in examples if one.text not in texts], held


def _scores(learner: Learner, held: Sequence[Example]) -> Figures:
    return {"validated": len(held), "f1": f1_scores([one.shape for one in held], learner.predicted(held))}


def train_on_text(
    given: Sequence[Question],
    valid: Sequence[Question],
    knobs: ShapeKnobs,
    work: Path,
    out: Path,
    progress: Progress,
) -> Figures:
    stored.check_target(out)
    if knobs.model == "graph" or knobs.tasks != ("shape",):
        raise InputError("The graph model and the task `answers` need an index. Give DIR in place of --data.")
    encoder, knobs = Encoder(), knobs.model_copy(update={"model": "text"})
    examples, held = _split(
        without_graph(given, encoder, progress), without_graph(valid, encoder, progress), knobs
    )
    if not examples or not held:
        raise InputError("There are too few questions of the five shapes to learn from.")
    learner, figures = learn(examples, 0, knobs, work, progress)
    figures |= _scores(learner, held) | {"encoder": encoder.fingerprint}
    with tempfile.TemporaryDirectory() as folder:
        learner.export(examples[0], Path(folder))
        stored.publish(Path(folder), out, SHAPES_PART, figures)
    return figures


class GraphTraining:
    def __init__(self, index: Index, knobs: ShapeKnobs, progress: Progress) -> None:
        index.need_facts("Training on a graph's shapes")
        self.index, self._knobs, self._progress = index, knobs, progress
        self._planner = LocalPlanner(stored_knowledge(index, LocalGraph(index), None))
        rows = Vocabulary(index, timed=False).rows()
        making = AquaKnobs.model_validate(
            {"seed": knobs.seed, "synthesized": knobs.synthesized, "kept_out": OTHER_TYPES}
        )
        self._teacher = Teacher(index, self._planner.knowledge, rows, making, None, progress)
        self.walks = Walks(index, rows)

    def given(self, questions: Sequence[Question]) -> list[Example]:
        """A question that states no shape gets that of the query that gives its answers."""
        stated = {one.question: stated_shape(one) for one in questions}
        lessons = self._teacher.given([one for one in questions if one.type not in OTHER_TYPES], every=True)
        return self._examples(lessons, stated)

    def made(self) -> list[Example]:
        return self._examples(self._teacher.made(), {})

    def _examples(self, lessons: Sequence[Lesson], stated: dict[str, str | None]) -> list[Example]:
        examples = []
        for at, lesson in enumerate(lessons):
            self._progress("Finding subgraphs", at + 1, len(lessons))
            if shape := stated.get(lesson.text) or (lesson.query and SHAPE_OF_TYPE.get(lesson.query.type)):
                graph = subgraph(self.index, lesson.heard)
                examples.append(Example(lesson.text, SHAPES.index(shape), lesson.heard.states, graph, lesson))
        return examples

    def run(self, questions: Sequence[Question], valid: Sequence[Question], work: Path) -> Figures:
        index, knobs, made = self.index, self._knobs, self.made()
        examples, held = _split(self.given(questions), self.given(valid)[: knobs.validated], knobs)
        examples, held = (examples + made, held) if held else _split(examples + made, [], knobs)
        if not examples or not held:
            raise InputError(
                "There are too few questions of the five shapes. Give more, or raise `synthesized`."
            )
        learner, figures = learn(
            examples, 2 * len(index.relations), knobs, work, self._progress, index.version
        )
        if "answers" in knobs.tasks:
            figures["hits_at_k"] = learner.hits_at_k(held, self.walks)
        if "shape" not in knobs.tasks:
            return figures
        with tempfile.TemporaryDirectory() as folder:
            learner.export(examples[0], Path(folder))
            figures |= _scores(learner, held) | self.effect(Path(folder), held) | {"with_graph": True}
            index.attach(
                SHAPES_PART, Path(folder), Card(1, 1, index.encoder.name, index.version, None, figures)
            )
        return figures

    def effect(self, folder: Path, held: Sequence[Example]) -> Figures:
        """The planner's Hits@1 with each weight of the prior, on the user's own questions alone."""
        planner, today = self._planner, Time.today()
        prior, hits = ShapePrior(folder, self.index, planner.knowledge, True, 0), dict.fromkeys(_WEIGHTS, 0)
        lessons = [one.lesson for one in held if one.lesson and not one.lesson.is_made][:_MOST_PLANNED]
        for at, lesson in enumerate(lessons):
            self._progress("Trying the prior", at + 1, len(lessons))
            session, chances = planner.knowledge.graph.session(today), prior.chances(lesson.text)
            readings = planner.decompose(
                planner.link(planner.classify(lesson.text, today), Context(), ()), session
            )
            right = set(map(self.index.terms.name, lesson.answers.tolist()))
            for weight in hits:
                plan = planner.decide(
                    readings._replace(ranked=reranked(readings.ranked, chances, weight))
                ).plan
                hits[weight] += plan is not None and not right.isdisjoint(session.answers(plan)[:1])
        best = max(hits, key=hits.__getitem__)
        return {
            "planner_hits_at_1": {
                str(weight): round(count / max(len(lessons), 1), 4) for weight, count in hits.items()
            },
            "prior_weight": best if hits[best] >= hits[0] + _LEAST_GAIN else 0.0,
        }

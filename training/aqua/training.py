"""`tkgqa train aqua`: Align with its speller, then the extractor, then the reasoner on the frozen two."""

from __future__ import annotations

import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

import numpy as np
import torch

from agent.evaluation.questions import Question
from agent.routes.predict.networks.aqua import Aqua, Design
from agent.routes.predict.networks.extractor import Extractor, Signed
from agent.routes.predict.parts import AQUA, FORMAT
from agent.understanding.loading import knowledge_of
from indices.embeddings.tables import PART as KGE
from indices.embeddings.tables import Embeddings
from indices.errors import InputError
from indices.index import Index
from indices.parts import Card
from indices.progress import Progress
from retriever.local import LocalGraph
from training.aqua import losses
from training.aqua.choosing import choose
from training.aqua.keeping import kept
from training.aqua.knobs import AquaKnobs
from training.aqua.lessons import Lesson, Teacher
from training.fitting import Figures, Schedule, fit
from training.folders import digest, run_folder

if TYPE_CHECKING:
    from agent.llm.client import ModelClient

_AT_ONCE, _COMMON = 64, 2048
_MOST_REPEATS = 4
_DISTURBED = 0.3


class Training:
    """Each stage has a folder for what it depends on, so an ablation of the reasoner trains only that."""

    def __init__(
        self, index: Index, knobs: AquaKnobs, client: ModelClient | None, work: Path, progress: Progress
    ) -> None:
        self._index, self._knobs, self._work, self._progress = index, knobs, work, progress
        self._graph, self._embeddings = LocalGraph(index), Embeddings.of(index)
        if outdated := index.parts.outdated().get(KGE):
            raise InputError(outdated)
        knowledge = knowledge_of(self._graph)
        self._teacher = Teacher(index, knowledge, self._embeddings, knobs, client, progress)
        self._by_model = knobs.by_model if client else ()
        self._inputs: list[object] = [index.version, self._embeddings.fingerprint, knobs.seed, self._by_model]

    def run(self, questions: Sequence[Question], valid: Sequence[Question]) -> Figures:
        began, knobs, index = time.monotonic(), self._knobs, self._index
        lessons, held = self._lessons(questions, valid)
        spelled = _balanced([one for one in lessons if one.query])
        torch.manual_seed(knobs.seed)
        aqua = Aqua(self._graph, self._embeddings, self._design())
        figures: Figures = {
            "questions": sum(not one.is_made for one in lessons),
            "with_a_query": sum(not one.is_made and one.query is not None for one in lessons),
            "synthesized": sum(one.is_made for one in lessons),
        }
        both, size = torch.nn.ModuleList([aqua.align, aqua.speller]), (knobs.width, knobs.layers)
        figures["align"] = self._fit(
            "Align",
            both,
            lambda at: losses.align_loss(aqua, [spelled[i] for i in at]),
            spelled,
            knobs.align,
            size,
        )
        if "relations" not in knobs.without:
            torch.manual_seed(knobs.seed)
            names = [one.words for one in index.profile.relations]
            aqua.extractor = t5 = Extractor.pretrained(knobs.base_model, names)
            figures["extractor"] = self._fit(
                "Extractor",
                t5,
                lambda at: losses.extractor_loss(t5, [spelled[i] for i in at]),
                spelled,
                knobs.extractor,
                knobs.base_model,
            )
        figures["reasoner"] = self._fit_reasoner(aqua, [one for one in lessons if len(one.answers)])
        figures |= choose(aqua, index, held, self._extracted(aqua, held), self._progress)
        details = figures | {"embeddings": self._embeddings.fingerprint}
        with tempfile.TemporaryDirectory() as out:
            aqua.save(Path(out))
            index.attach(
                AQUA, Path(out), Card(FORMAT, 1, index.encoder.name, index.version, "train", details)
            )
        return figures | {"seconds": round(time.monotonic() - began, 1)}

    def _lessons(
        self, given: Sequence[Question], valid: Sequence[Question]
    ) -> tuple[list[Lesson], list[Lesson]]:
        """Those to learn from, and those to validate on."""
        knobs, teacher, rng = self._knobs, self._teacher, Random(self._knobs.seed)

        def read(questions: Sequence[Question]) -> list[Lesson]:
            key = digest([(one.question, one.answers, one.type, one.extra) for one in questions])
            self._inputs.append(key)
            found = kept(
                run_folder(self._work, "lessons", self._inputs[:4], key), lambda: teacher.given(questions)
            )
            if questions and not found:
                raise InputError(
                    "No question has answers that this graph knows, or `anchors` and `relations` that fit."
                )
            return found

        lessons = read(given)
        held = read(rng.sample(valid, min(len(valid), knobs.validated)))
        self._inputs += [knobs.synthesized, knobs.kept_out, knobs.validated]
        made = kept(run_folder(self._work, "made", self._inputs[:4], self._inputs[-3:-1]), teacher.made)
        if not held:
            pool = [one for one in (lessons if len(lessons) >= 50 else made) if len(one.answers)]
            held = rng.sample(pool, min(knobs.validated, len(pool) // 10))
        texts = {one.text for one in held}
        lessons = [one for one in lessons + made if one.text not in texts]
        lessons = [one for one in lessons if not one.query or one.query.type not in knobs.kept_out]
        if not held or not any(one.query for one in lessons):
            raise InputError("There are too few questions to learn from. Give more, or raise `synthesized`.")
        return lessons, held

    def _design(self) -> Design:
        facts, knobs = self._index.facts, self._knobs
        sizes = np.bincount(np.concatenate([facts.subject, facts.object]))[self._embeddings.terms]
        return Design(
            width=knobs.width,
            layers=knobs.layers,
            busiest=np.argsort(-sizes, kind="stable")[:_COMMON].tolist(),
            without=knobs.without,
            by_model="decomposition" in self._by_model,
        )

    def _fit(
        self,
        name: str,
        network: torch.nn.Module,
        loss: Callable[[np.ndarray], torch.Tensor],
        lessons: Sequence[Lesson],
        schedule: Schedule,
        *settings: object,
    ) -> Figures:
        folder = run_folder(self._work, name.lower(), self._inputs, schedule, settings)
        lengths = [len(one.heard.states) for one in lessons]
        return fit(
            name, network.to(self._knobs.device), loss, lengths, schedule, self._knobs, folder, self._progress
        )

    def _extracted(self, aqua: Aqua, lessons: Sequence[Lesson]) -> list[Signed]:
        found: list[Signed] = []
        for first in range(0, len(lessons), _AT_ONCE):
            self._progress("Extracting relations", first, len(lessons))
            found += aqua.extracted([one.text for one in lessons[first : first + _AT_ONCE]])
        return found

    def _fit_reasoner(self, aqua: Aqua, lessons: list[Lesson]) -> Figures:
        """Running the extractor on every question would take longer than all the rest."""
        knobs, rng = self._knobs, Random(self._knobs.seed)
        rng.shuffle(lessons)
        lessons.sort(key=lambda one: (one.query is not None, one.is_made))
        roles = self._extracted(aqua, lessons[: knobs.extracted])
        known = [one.query.signed_roles if one.query else [] for one in lessons]
        every = [role for some in known for role, _ in some]
        for some in known[len(roles) :]:
            roles.append([(rng.choice(every) if rng.random() < _DISTURBED else r, sign) for r, sign in some])
        runs = (lessons[first : first + _AT_ONCE] for first in range(0, len(lessons), _AT_ONCE))
        tokens = torch.cat([aqua.tokens([one.heard for one in run]) for run in runs])

        def loss(at: np.ndarray) -> torch.Tensor:
            return losses.reasoner_loss(aqua, [lessons[i] for i in at], tokens[at], [roles[i] for i in at])

        return self._fit("Reasoner", aqua.reasoner, loss, lessons, knobs.reasoner, knobs.model_dump())


def _balanced(lessons: list[Lesson]) -> list[Lesson]:
    """The user's questions of a rare type come up more often."""
    counts = Counter(one.query.type for one in lessons if one.query and not one.is_made)
    most = max(counts.values(), default=1)
    return [
        one
        for one in lessons
        if one.query
        for _ in range(1 if one.is_made else min(round(most / counts[one.query.type]), _MOST_REPEATS))
    ]

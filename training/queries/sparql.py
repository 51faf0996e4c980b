"""UniQ-Gen: tunes the cross-encoder, then one T5 to list resources and to write queries for every graph.

A share of the questions is kept from the first two stages. Resources are extracted for those, so that the
generator learns from lists with the mistakes that new questions will bring.
"""

from __future__ import annotations

import json
import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import transformers
from datasets import Dataset as Rows

from agent.llm.pretrained import loaded
from agent.routes.sparql import uniq_gen
from agent.routes.sparql.extraction import RANKED, listing, prediction_input, query_input, shortlist
from agent.routes.sparql.networks import MAX_TOKENS, Generator, Ranker
from agent.routes.sparql.notation import Notation
from agent.routes.sparql.parts import SPARQL
from agent.routes.sparql.vocabulary import Listed
from indices.encoder import Encoder
from indices.progress import Progress
from training import runs, stored
from training.folders import run_folder
from training.queries.datasets import Dataset
from training.queries.lessons import Course, Lesson, in_namespace
from training.queries.sentinels import fresh_sentinels
from training.recipe import Recipe

Pairs = list[tuple[str, str]]

_KEPT_BACK = 0.3
_ALL_RIGHT_ONE_IN = 3
_NEGATIVES = 3
_EXTRACTED_AT_ONCE = 240


class Training:
    def __init__(
        self, datasets: Mapping[str, Dataset], recipe: Recipe, resources: bool, limit: int | None, work: Path
    ) -> None:
        self._recipe = recipe
        self._courses = {name: Course(dataset, limit, recipe.seed) for name, dataset in datasets.items()}
        self._lessons = [(name, one) for name, course in self._courses.items() for one in course.lessons]
        self._trained = uniq_gen.Trained(
            notation=Notation.learn(lesson.pieces for _, lesson in self._lessons),
            targets={name: course.target for name, course in self._courses.items()},
            resources=resources,
        )
        labels = [dataset.labels for dataset in datasets.values()]
        settings = recipe.settings_of("sparql", "ranker")
        self._folder = run_folder(work, "sparql", self._lessons, labels, resources, settings)
        self._encoder = Encoder()
        self._vocabularies = {name: own.vocabulary(self._encoder) for name, own in self._courses.items()}

    def run(self, out: Path, progress: Progress) -> runs.Figures:
        stored.check_target(out)
        recipe, base, result = self._recipe, self._recipe.query_model, self._folder / "model"
        figures: runs.Figures = {"examples": len(self._lessons), "graphs": list(self._courses)}
        write = self._trained.notation.write
        if self._trained.resources:
            self._fit_ranker(result / uniq_gen.RANKER)
            self._fit_t5("predictor", base, self._predictions(back=False), self._folder / "predictor-model")
            base = str(self._folder / "predictor-model")
            pairs = self._with_gold() + self._extracted(Path(base), result / uniq_gen.RANKER, progress)
            pairs += self._predictions(back=True)
        else:
            pairs = [(query_input(one.question, name, {}), write(one.pieces)) for name, one in self._lessons]
        figures |= self._fit_t5("generator", base, pairs, result / uniq_gen.GENERATOR)
        with runs.leading(recipe) as leads:
            if leads:
                (result / uniq_gen.SETTINGS).write_text(self._trained.model_dump_json(), encoding="utf-8")
                stored.publish(result, out, SPARQL, figures)
        return figures

    def _share(self, back: bool) -> list[tuple[str, Lesson]]:
        """The lessons that are kept back from the first stages, or the others."""
        return [
            (name, lesson)
            for name, course in self._courses.items()
            for at, lesson in enumerate(course.lessons)
            if (at < int(_KEPT_BACK * len(course.lessons))) == back
        ]

    def _with_gold(self) -> Pairs:
        """Most lists get wrong resources too, or their length would give the query's shape away."""
        pairs: Pairs = []
        for at, (name, one) in enumerate(self._share(back=False)):
            given = dict(one.resources)
            for role, count in RANKED.items() if at % _ALL_RIGHT_ONE_IN else ():
                near = self._vocabularies[name].of(role).near(one.question, count)
                given[role] = [*given[role], *(resource for resource, _ in near)]
            pairs.append((query_input(one.question, name, given), self._trained.notation.write(one.pieces)))
        return pairs

    def _predictions(self, back: bool) -> Pairs:
        return [
            (prediction_input(one.question, name), listing(one.resources)) for name, one in self._share(back)
        ]

    def _fit_ranker(self, out: Path) -> None:
        """Each gold relation and class stands against some of those that are nearest to its question."""
        rng, rows = random.Random(self._recipe.seed), []
        for name, lesson in [] if self._finished("ranker") else self._share(back=False):
            for role in ("relation", "class"):
                if gold := lesson.resources[role]:
                    near = shortlist(role, lesson.question, [self._vocabularies[name].of(role)])
                    wrong = [resource for resource in near if resource not in gold]
                    chosen = [*gold, *rng.sample(wrong, min(_NEGATIVES, len(wrong)))]
                    rows += [(lesson.question, own.name, float(own in gold)) for own in chosen]

        def encoded(tokenizer: Any) -> list[dict[str, Any]]:
            return [
                {**tokenizer(question, name, truncation=True, max_length=MAX_TOKENS), "labels": [label]}
                for question, name, label in rows
            ]

        kind, binary = transformers.AutoModelForSequenceClassification, "multi_label_classification"
        self._fit("ranker", kind, self._recipe.ranker_model, encoded, out, num_labels=1, problem_type=binary)

    def _fit_t5(self, stage: str, base: str, pairs: Pairs, out: Path) -> runs.Figures:
        def encoded(tokenizer: Any) -> list[dict[str, Any]]:
            return [
                dict(tokenizer(a, text_target=b, truncation=True, max_length=2 * MAX_TOKENS))
                for a, b in pairs
            ]

        return self._fit(stage, transformers.AutoModelForSeq2SeqLM, base, encoded, out)

    def _finished(self, stage: str) -> runs.Figures | None:
        done = self._folder / stage / "figures.json"
        return json.loads(done.read_bytes()) if done.is_file() and done.stat().st_size else None

    def _fit(self, stage: str, kind: Any, base: str, encoded: Any, out: Path, **options: Any) -> runs.Figures:
        if figures := self._finished(stage):
            return figures
        recipe, folder = self._recipe, self._folder / stage
        folder.mkdir(exist_ok=True)
        given = {"train_sampling_strategy": "group_by_length", "activation_checkpointing": False}
        given |= recipe.ranker if stage == "ranker" else recipe.sparql
        arguments = runs.arguments(transformers.TrainingArguments, recipe, folder, given)
        transformers.set_seed(recipe.seed)
        if stage != "ranker" and arguments.num_train_epochs <= 1 and arguments.max_steps < 0:
            # One pass cannot overfit, and dropout is slow on a CPU.
            options["dropout_rate"] = 0.0
        tokenizer, network = loaded(transformers.AutoTokenizer, base), loaded(kind, base, **options)
        if stage == "generator":
            fresh_sentinels(network, tokenizer, self._trained.notation.marks.values())
        collate = None if stage == "ranker" else transformers.DataCollatorForSeq2Seq(tokenizer)
        rows = Rows.from_list(encoded(tokenizer))
        trainer = transformers.Trainer(network, arguments, collate, rows, processing_class=tokenizer)
        figures = runs.train(trainer, folder, "loss")
        trainer.save_model(str(out))
        with runs.leading(recipe) as leads:
            if leads:
                (folder / "figures.json").write_text(json.dumps(figures))
        return figures

    def _extracted(self, predictor: Path, ranker: Path, progress: Progress) -> Pairs:
        file = self._folder / "extracted.json"
        with runs.leading(self._recipe) as leads:
            if leads and not file.is_file():
                dtype = "bfloat16" if self._recipe.sparql.get("bf16") else None
                networks = Generator.open(predictor, dtype), Ranker.open(ranker, dtype)
                pairs = [pair for name in self._courses for pair in self._of(name, *networks, progress)]
                (draft := file.with_suffix(".draft")).write_text(json.dumps(pairs))
                draft.replace(file)
        return [(asked, written) for asked, written in json.loads(file.read_bytes())]

    def _of(self, name: str, generator: Generator, ranker: Ranker, progress: Progress) -> Pairs:
        course = self._courses[name]
        vocabulary, usual = self._vocabularies[name], Listed(course.target.relations, self._encoder)
        model = uniq_gen.UniQGen(self._trained, generator, ranker, name, vocabulary, in_namespace, usual)
        lessons: Sequence[Lesson] = [lesson for own, lesson in self._share(back=True) if own == name]
        pairs: Pairs = []
        for first in range(0, len(lessons), _EXTRACTED_AT_ONCE):
            progress(f"Extracting resources for {name}", first, len(lessons))
            some = lessons[first : first + _EXTRACTED_AT_ONCE]
            for one, found in zip(some, model.extract([one.question for one in some]), strict=True):
                pairs.append(
                    (query_input(one.question, name, found), self._trained.notation.write(one.pieces))
                )
        return pairs

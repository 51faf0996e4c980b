"""Shape prediction.

python benchmarks/shapes.py graph INDEX TRAIN TEST    each model and multitask variant, and the prior's effect
python benchmarks/shapes.py text TRAIN TEST           the text model on questions with S-expressions
"""

import argparse
import random
import tempfile
from pathlib import Path

from agent.evaluation.questions import read_questions
from indices.encoder import Encoder
from indices.index import Index
from retriever.sexpr.forms import references, renamed
from retriever.sexpr.text import read_form
from training.shapes.examples import stated_shape, without_graph
from training.shapes.knobs import ShapeKnobs
from training.shapes.learner import f1_scores
from training.shapes.training import GraphTraining, learn

VARIANTS = [
    *(
        (model, tasks)
        for model in ("text", "graph")
        for tasks in (("shape",), ("answers",), ("shape", "answers"))
    ),
    ("both", ("shape",)),
]


def quiet(*_):
    pass


def graph(index, train, test, limit, work):
    training = GraphTraining(Index.open(index), ShapeKnobs(), quiet)
    given, asked = ([one for one in read_questions(file) if stated_shape(one)] for file in (train, test))
    given, asked = (random.Random(0).sample(own, min(len(own), limit)) for own in (given, asked))
    examples, held = training.given(given) + training.made(), training.given(asked)
    print(len(examples), "examples,", len(held), "test questions", flush=True)
    for model, tasks in VARIANTS:
        knobs = ShapeKnobs(model=model, tasks=tasks)
        learner, _ = learn(examples, 2 * len(training.index.relations), knobs, work, quiet)
        f1 = f1_scores([one.shape for one in held], learner.predicted(held)) if "shape" in tasks else ""
        print(
            model,
            *tasks,
            f1,
            learner.hits_at_k(held, training.walks) if "answers" in tasks else "",
            flush=True,
        )
    learner.export(examples[0], work)
    print(training.effect(work, held))


def text(train, test, work):
    """Zero-shot has a relation that training lacks; compositional has known ones in a new form."""
    given, asked = ([one for one in read_questions(file) if one.extra.get("sexpr")] for file in (train, test))

    def skeleton(question):
        form = read_form(question.extra["sexpr"])
        relations = {ref for role, ref in references(form) if role == "relation"}
        return renamed(form, lambda role, ref: "" if role == "entity" else ref), relations

    forms, relations = zip(*map(skeleton, given), strict=True)
    forms, relations, levels = set(forms), set().union(*relations), {"all": asked}
    for question in asked:
        form, own = skeleton(question)
        level = "zero-shot" if own - relations else "i.i.d." if form in forms else "compositional"
        levels.setdefault(level, []).append(question)
    encoder = Encoder()
    learner, _ = learn(without_graph(given, encoder, quiet), 0, ShapeKnobs(model="text"), work, quiet)
    for level, questions in levels.items():
        held = without_graph(questions, encoder, quiet)
        print(level, len(held), f1_scores([one.shape for one in held], learner.predicted(held)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=("graph", "text"))
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--limit", type=int, default=4000, help="A seeded sample of each file, for `graph`.")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        graph(*args.paths, args.limit, Path(scratch)) if args.what == "graph" else text(
            *args.paths, Path(scratch)
        )

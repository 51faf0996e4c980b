"""The predict route.

python benchmarks/predicting.py questions INDEX TEST TRAIN [--each N] [--predictor P]...
    Hits@1 and filtered MRR by type, through `eval`. TRAIN gives the most frequent answer, as a baseline.
python benchmarks/predicting.py epoch FACTS
    The CPU time of an epoch of ComplEx beside PyKEEN's, which must be installed.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import tkgqa
from agent.evaluation.questions import read_questions
from agent.routes.predict.queries import TYPES
from indices.index import Index


def sampled(questions, each):
    by_type = defaultdict(list)
    for question in random.Random(0).sample(questions, len(questions)):
        by_type[question.type].append(question)
    return [question for own in by_type.values() for question in own[:each]]


def report(name, by_type, sizes):
    """The means weigh each type by its share of the whole file, whatever the sample."""
    means = []
    for negated in (False, True):
        types = [kind for kind in by_type if ("n" in kind) == negated]
        means.append(statistics.fmean([by_type[kind] for kind in types], [sizes[kind] for kind in types]))
    values = [*(by_type.get(kind, float("nan")) for kind in TYPES), *means]
    print(f"{name:<16}" + "".join(f"{100 * value:6.1f}" for value in values), flush=True)


def questions(index, test, train, each, predictors):
    every = read_questions(test)
    asked, sizes = sampled(every, each), Counter(question.type for question in every)
    print(f"{len(asked):<16}" + "".join(f"{name:>6}" for name in (*TYPES, "Ap", "An")))
    ((commonest, _),) = Counter(a for one in read_questions(train) for a in one.answers or ()).most_common(1)
    right = Counter(question.type for question in every if commonest in question.answers)
    report("commonest", {kind: right[kind] / size for kind, size in sizes.items()}, sizes)
    with tempfile.TemporaryDirectory() as scratch:
        fields = ("question", "type", "answers", "hard_answers")
        lines = (json.dumps({name: getattr(one, name) for name in fields}) for one in asked)
        (file := Path(scratch, "questions.jsonl")).write_text("\n".join(lines))
        for predictor in predictors or [None]:
            scores = tkgqa.open(index, routes="predict", predictor=predictor).evaluate(file, workers=1)
            for metric in ("hits_at_1", "mrr"):
                by_type = {kind: own[metric] for kind, own in scores["by_type"].items()}
                report(f"{predictor or 'chosen'} {metric}", by_type, sizes)
            print(f"median {scores['overall']['median_ms']} ms")


def epoch(facts, rank=256, size=1000, epochs=2):
    """Both: one thread, 32 bits, reciprocal relations, cross-entropy over all entities, N3 and Adagrad."""
    import torch
    from pykeen.models import ComplEx
    from pykeen.training import LCWATrainingLoop
    from pykeen.triples import TriplesFactory

    from training.embeddings.examples import Vocabulary
    from training.embeddings.kge import Learner
    from training.embeddings.knobs import KgeKnobs

    class Plain(KgeKnobs, frozen=True):
        @property
        def bf16(self):
            return False

    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        tkgqa.index(facts, out=scratch)
        vocabulary = Vocabulary(Index.open(scratch), timed=False)
    for name, kind in (("tkgqa, 32 bits", Plain), ("tkgqa", KgeKnobs)):
        learner, rows = Learner(vocabulary, kind(rank=rank, batch_size=size)), vocabulary.indexed()
        began = time.process_time()
        for number in range(epochs):
            learner.epoch(rows, number)
        print(f"{name}: {(time.process_time() - began) / epochs:.2f} s", flush=True)
    triples = TriplesFactory.from_path(facts, create_inverse_triples=True)
    n3 = {"regularizer": "powersum", "regularizer_kwargs": {"p": 3, "weight": 0.005}}
    model = ComplEx(triples_factory=triples, embedding_dim=rank, loss="crossentropy", random_seed=0, **n3)
    loop = LCWATrainingLoop(
        model=model, triples_factory=triples, optimizer=torch.optim.Adagrad(model.parameters(), 0.1)
    )
    began = time.process_time()
    loop.train(triples, epochs, batch_size=size, use_tqdm=False, pin_memory=False)
    print(f"PyKEEN: {(time.process_time() - began) / epochs:.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=("questions", "epoch"))
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--each", type=int, help="A seeded sample of so many questions of each type.")
    parser.add_argument("--predictor", action="append")
    given = parser.parse_args()
    epoch(*given.paths) if given.what == "epoch" else questions(*given.paths, given.each, given.predictor)

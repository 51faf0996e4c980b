"""A trained model's answers on the sparql route, with and without the anchor's neighbourhood.

python benchmarks/query_answers.py INDEX QUESTIONS MODEL... [--limit N]

Each model is attached to a copy of the index. Both runs get the same drafts.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from agent.evaluation.evaluating import EvaluatingAgent
from agent.evaluation.questions import read_questions
from agent.routes.sparql.logical_forms import prompt
from indices.index import Index
from training.stored import attach


def remember(network):
    write, written = network.write, {}

    def remembering(inputs, beams, *others):
        if new := [one for one in inputs if (repr(one), beams) not in written]:
            written.update(zip([(repr(one), beams) for one in new], write(new, beams, *others), strict=True))
        return [written[repr(one), beams] for one in inputs]

    network.write = remembering


def measure(folder, questions, model, limit):
    attach(Index.open(folder), model)
    agent = EvaluatingAgent.open(folder, routes="sparql")
    route = agent._routes.queries
    (writer,) = route.writers
    remember(network := writer.load() if writer.language == "form" else writer.load().generator)
    if writer.language == "form":
        # A batch is many times faster than one question after another.
        network.write([prompt(own.question) for own in read_questions(questions)[:limit]], 1)
    for name, around in (("with", route.around), ("without", None)):
        route.around = around
        scores = agent.evaluate(questions, limit=limit, workers=1)
        overall = "; ".join(f"{mark} {scores['overall'][mark]:.3f}" for mark in ("hits_at_1", "f1", "wrong"))
        types = "; ".join(f"{kind} {own['hits_at_1']:.3f}" for kind, own in scores["by_type"].items())
        print(f"{model.name}, {name} the neighbourhood: {overall}. Hits@1: {types}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--limit", type=int, default=100)
    given = parser.parse_args()
    for model in given.models:
        with tempfile.TemporaryDirectory() as scratch:
            measure(
                shutil.copytree(given.index, Path(scratch) / "index"), given.questions, model, given.limit
            )


if __name__ == "__main__":
    main()

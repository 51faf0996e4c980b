"""Accuracy, through the product's own `index` and `eval`: python benchmarks/accuracy.py SET [DATA] [--train]

`unseen` needs no DATA. For the others, DATA holds the folders natural, multitq and metaqa.
"""

import argparse
import json
import tempfile
from pathlib import Path

import tkgqa
from indices.index import Index
from retriever.local import LocalGraph
from training.planner.corpus import AS_OF, domains, read_domain

UNSEEN = Path(__file__).with_name("unseen")
PUBLIC = {
    "multitq": ("facts.tsv.gz", "train.jsonl.gz", ["dev.jsonl", "dev-unanswerable.jsonl"]),
    "metaqa": ("kb.txt.gz", "train.jsonl.gz", ["dev.jsonl.gz"]),
}
METRICS = ("hits_at_1", "exact", "wrong", "declined", "median_ms")


def report(name, scores):
    figures = "".join("-".rjust(11) if scores[m] is None else f"{scores[m]:11.3f}" for m in METRICS)
    print(f"{name:<34}{scores['questions']:>9}{figures}", flush=True)


def with_answers(folder, index, out):
    """Writes a domain's questions with the answers that their plans give."""
    examples = list(read_domain(folder, index))
    session = LocalGraph(Index.open(index)).session(AS_OF)
    rows = [
        {
            "question": example.question,
            "history": example.history,
            "answers": session.answers(example.plan) if example.plan else [],
            "type": kind,
            "as_of": str(AS_OF),
        }
        for kind, example in examples
    ]
    out.write_text("".join(json.dumps(row) + "\n" for row in rows))


def calibration(outcomes):
    """How often answers were right, by the confidence that came with them."""
    for low, high in ((0, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1.01)):
        if band := [(trust, right) for trust, right in outcomes if low <= trust < high]:
            trust, right = (sum(column) / len(band) for column in zip(*band, strict=True))
            print(f"  {len(band):>4} answers with a mean confidence of {trust:.2f}: {right:.2f} right")


def small_graphs(folders, scratch, settings):
    outcomes, totals = [], dict.fromkeys(("exact", "answerable", "wrong", "declined", "unanswerable"), 0)
    for folder in folders:
        index, questions, out = (
            scratch / folder.name,
            folder / "questions.jsonl",
            scratch / f"{folder.name}.out",
        )
        if questions.exists():
            tkgqa.index(folder / "facts.csv", index)
        else:
            with_answers(folder, index, questions := scratch / f"{folder.name}.jsonl")
        scores = tkgqa.open(index, **settings).evaluate(questions, out)["overall"]
        report(folder.name, scores)
        for metric, among in (("exact", "answerable"), ("wrong", "questions"), ("declined", "unanswerable")):
            totals[metric] += round(scores[metric] * scores[among])
            totals[among] = totals.get(among, 0) + scores[among]
        pairs = zip(
            *(map(json.loads, path.read_text().splitlines()) for path in (out, questions)), strict=True
        )
        outcomes += [
            (a["confidence"], set(a["answers"]) == set(q["answers"])) for a, q in pairs if a["answers"]
        ]
    print("In all: {exact} of {answerable} exact, {wrong} of {questions} wrong,".format(**totals), end=" ")
    print("{declined} of {unanswerable} declined".format(**totals))
    calibration(outcomes)


def public_graph(name, folder, scratch, train, settings):
    facts, training, question_files = PUBLIC[name]
    if train:
        print("Trained:", tkgqa.index(folder / facts, scratch / name).train_planner(folder / training))
    else:
        tkgqa.index(folder / facts, scratch / name)
    for file in question_files:
        scores = tkgqa.open(scratch / name, **settings).evaluate(folder / file)
        report(file, scores["overall"])
        for group, of_group in {**scores["by_complexity"], **scores["by_type"]}.items():
            report(f"  {group}", of_group)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=["unseen", "natural", *PUBLIC])
    parser.add_argument("data", type=Path, nargs="?", metavar="DATA")
    parser.add_argument(
        "--train", action="store_true", help="train the planner on the set's train file first"
    )
    parser.add_argument("--llm-url", help="a model server")
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="a new folder to keep indexes and answers in"
    )
    given = parser.parse_args()
    if given.set != "unseen" and not given.data:
        parser.error(f"{given.set} needs DATA")
    if given.train and given.set not in PUBLIC:
        parser.error(f"{given.set} has no train file")
    settings = {"llm_url": given.llm_url}
    print(f"{'':<34}{'questions':>9}" + "".join(metric.rjust(11) for metric in METRICS))
    with tempfile.TemporaryDirectory() as temporary:
        (scratch := given.keep or Path(temporary)).mkdir(exist_ok=not given.keep)
        if given.set in PUBLIC:
            public_graph(given.set, given.data / given.set, scratch, given.train, settings)
        elif given.set == "natural":
            folders = sorted(path.parent for path in given.data.glob("natural/*/questions.jsonl"))
            small_graphs(folders, scratch, settings)
        else:
            small_graphs(domains(UNSEEN), scratch, settings)


if __name__ == "__main__":
    main()

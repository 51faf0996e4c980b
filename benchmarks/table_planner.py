"""The planner on tables, with no model and no flags: python benchmarks/table_planner.py WORK QUESTIONS...

Each question names its `source`, relative to its file, or else that is the folder `data` beside the file.
Sources are indexed under WORK, unless they are there already. The gold is `rows`, or `answers`, or one of
`also` and `also_rows`. A question with no answers is right if it is declined.
"""

import argparse
import gzip
import hashlib
import json
import random
import statistics
import time
import warnings
from collections import Counter, defaultdict
from pathlib import Path

import tkgqa
from training.table_planner.agreement import agrees


def read(file):
    with (gzip.open if file.suffix == ".gz" else open)(file, "rb") as lines:
        for question in map(json.loads, lines):
            yield (file.parent / question.get("source", "data")).resolve(), question


def is_right(question, answer):
    golds = [question["rows"], *question.get("also_rows", ())] if "rows" in question else []
    golds = golds or [[[own] for own in gold] for gold in (question["answers"], *question.get("also", ()))]
    given = answer.table.rows if answer.table and answer.answers else [[own] for own in answer.answers]
    return any(agrees(gold, given) for gold in golds)


def judged(agent, question):
    def ask(**more):
        return agent.ask(
            question["question"], history=question.get("history", ()), as_of=question.get("as_of"), **more
        )

    started = time.process_time()
    try:
        answer = ask()
    except tkgqa.InputError:
        return {"verdict": "declined"}
    found = {"seconds": time.process_time() - started, "answer": answer.to_dict()}
    if question.get("may_decline") and not answer.answers:
        return found | {"verdict": "right"}
    if is_right(question, answer) or answer.answers:
        return found | {"verdict": "right" if is_right(question, answer) else "wrong"}
    is_offered = any(is_right(question, ask(pick=[choice.id])) for choice in answer.choices[:3])
    return found | {"verdict": "offered" if is_offered else "declined"}


def report(results):
    counts = Counter(own["verdict"] for own in results)
    print(
        f"{len(results):,} questions:",
        *(f"{kind} {counts[kind] / len(results):.3f}" for kind in ("right", "wrong", "offered", "declined")),
    )
    given = [own for own in results if own.get("answer", {}).get("answers")]
    for least in (0.9, 0.95):
        sure = [own["verdict"] for own in given if own["answer"]["confidence"] >= least]
        print(f"Confidence of {least} or more: {sure.count('right')} right of {len(sure)}")
    print(f"Median CPU time of an answer: {1000 * statistics.median(own['seconds'] for own in given):.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("questions", type=Path, nargs="+")
    parser.add_argument("--type", help="Only the questions of this type.")
    parser.add_argument("--sources", type=int, help="Only a fixed random sample of so many sources.")
    parser.add_argument("--out", type=Path, help="Write each question with its verdict and answer.")
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    by_source = defaultdict(list)
    for source, question in (own for file in given.questions for own in read(file)):
        if given.type in (None, question.get("type")):
            by_source[source].append(question)
    results = []
    for source in random.Random(0).sample(sorted(by_source), given.sources or len(by_source)):
        folder = given.work / hashlib.sha256(bytes(source)).hexdigest()[:12]
        options = {name: own for name, own in by_source[source][0].items() if name == "encoding"}
        try:
            agent = tkgqa.open(folder) if folder.exists() else tkgqa.index([source], folder, **options)
        except tkgqa.InputError:
            results += [own | {"verdict": "declined"} for own in by_source[source]]
            continue
        results += [own | judged(agent, own) for own in by_source[source]]
    if given.out:
        given.out.write_text("".join(json.dumps(own) + "\n" for own in results), encoding="utf-8")
    report(results)


if __name__ == "__main__":
    main()

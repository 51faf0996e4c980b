"""How often the planner for graphs is right, wrong or offers the answer: python benchmarks/declining.py DATA

It asks the free wording and the near misses in DATA/natural, and the graphs in benchmarks/unseen.
"""

import argparse
import json
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median

from accuracy import UNSEEN, with_answers

import tkgqa
from agent.routes.planner.deciding import SURE
from training.planner.corpus import domains


def is_right(answer, gold):
    return {text.casefold() for text in answer.answers} == {str(text).casefold() for text in gold} or (
        bool(gold) and set(answer.answer_ids) == set(gold)
    )


def outcome(agent, row):
    """Declining a question that has no answer is right."""
    given = {"history": row.get("history", ()), "as_of": row.get("as_of")}
    began = time.process_time()
    answer = agent.ask(row["question"], **given)
    seconds = time.process_time() - began
    right = is_right(answer, row["answers"])
    picks = () if right or answer.answers else answer.choices[:3]
    offered = any(is_right(agent.ask(row["question"], pick=[c.id], **given), row["answers"]) for c in picks)
    return {
        "right": right,
        "wrong": bool(answer.answers) and not right,
        "with choices": right or offered,
        "confidence": answer.confidence if answer.answers else 0,
        "ms": 1000 * seconds,
    }


def question_files(data, scratch):
    for folder in sorted((data / "natural").iterdir()):
        if not (index := scratch / folder.name).exists():
            tkgqa.index(folder / "facts.csv", index)
        yield index, folder / "questions.jsonl", lambda row: "natural"
        yield index, folder / "near-misses.jsonl", lambda row: "twins" if row["answers"] else "near misses"
    for folder in domains(UNSEEN):
        if not (questions := scratch / f"{folder.name}.jsonl").exists():
            with_answers(folder, scratch / folder.name, questions)
        yield scratch / folder.name, questions, lambda row: "unseen"


def report(name, found):
    shares = "".join(
        f"{fmean(one[key] for one in found):14.3f}" for key in ("right", "wrong", "with choices")
    )
    sure = [one["right"] for one in found if one["confidence"] >= SURE]
    print(f"{name:<24}{len(found):>5}{shares}{f'{sum(sure)} of {len(sure)}':>14}", end="")
    print(f"{median(one['ms'] for one in found):8.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a folder of indexes to use again")
    given = parser.parse_args()
    found = defaultdict(list)
    with tempfile.TemporaryDirectory() as temporary:
        for index, questions, set_of in question_files(given.data, given.keep or Path(temporary)):
            agent = tkgqa.open(index)
            for row in map(json.loads, questions.read_text(encoding="utf-8").splitlines()):
                own = outcome(agent, row)
                for name in (set_of(row), f"{set_of(row)}: {index.name}"):
                    found[name].append(own)
    print(f"{'':<24}{'n':>5}{'right':>14}{'wrong':>14}{'with choices':>14}{'sure, right':>14}{'CPU ms':>8}")
    for name in sorted(found):
        if not name.startswith("unseen:"):
            report(name, found[name])


if __name__ == "__main__":
    main()

"""The agent with a model, on files of questions that name their sources.

python benchmarks/model_agent.py WORK FILE... [--type T] [--sample N] [--seed N] [--llm-url URL | --no-model]

By default the model is replayed from WORK (see replay_server.py), and a question whose reply is not yet
recorded is left waiting. Indexes and finished questions are kept in WORK. `--again` asks them all anew.
"""

import argparse
import gzip
import hashlib
import json
import random
import statistics
import warnings
from collections import Counter, defaultdict
from contextlib import nullcontext, suppress
from datetime import datetime
from pathlib import Path

from replay_server import NO_REPLY, replaying

import tkgqa
from agent.flow.events import outcome
from agent.llm.errors import ModelServerError

DATE_FORMS = ("%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S", "%B %d, %Y", "%d %B %Y", "%m/%d/%Y")


def questions_in(file, kind):
    with (gzip.open if file.suffix == ".gz" else open)(file, "rt", encoding="utf-8") as lines:
        for question in map(json.loads, lines):
            named = question.get("source") or ("data" if (file.parent / "data").is_dir() else "facts.csv")
            sources = tuple(
                str(file.parent / name) for name in ([named] if isinstance(named, str) else named)
            )
            if kind in (None, question.get("type")):
                yield question | {"sources": sources, "id": f"{file.parent.name}/{question['id']}"}


def indexed(work, question):
    folder = work / "indexes" / hashlib.sha256(repr(question["sources"]).encode()).hexdigest()[:12]
    if not folder.exists():
        tkgqa.index(question["sources"], folder, encoding=question.get("encoding"))
    return folder


def plain(cell):
    """Numbers are compared to two decimals, and dates and names whatever their spelling."""
    text = " ".join(str("" if cell is None else cell).replace("_", " ").split()).casefold()
    with suppress(ValueError):
        return f"{float(text.replace(',', '').strip('$%')) + 1e-9:.2f}"
    for form in DATE_FORMS:
        with suppress(ValueError):
            return datetime.strptime(text, form).isoformat()
    return text


def covers(gold, given):
    """Each gold row lies within a given row, and no given row is without one."""
    gold, given = ([set(map(plain, row)) for row in rows] for rows in (gold, given))
    found = all(any(wanted <= row for row in given) for wanted in gold)
    return found and all(any(wanted <= row for wanted in gold) for row in given)


def verdict_of(question, answer):
    if not answer.answers:
        return "declined" if question["answers"] else "right"
    if "rows" in question:
        golds, given = (
            [question["rows"], *question.get("also_rows", ())],
            answer.table.rows if answer.table else [],
        )
    else:
        golds = [[[one] for one in own] for own in (question["answers"], *question.get("also", ()))]
        given = list(zip(answer.answers, answer.answer_ids, strict=True))
    return "right" if any(gold and covers(gold, given) for gold in golds) else "wrong"


def asked(agent, question):
    """None while a reply is not recorded."""
    try:
        last = outcome(
            agent.stream(
                question["question"], history=question.get("history", ()), as_of=question.get("as_of")
            )
        )
    except ModelServerError as error:
        if NO_REPLY in str(error):
            return None
        raise
    if NO_REPLY in last.answer.text:
        return None
    shown = last.answer.model_dump(
        mode="json", include={"status", "answers", "answer_ids", "table", "text", "confidence", "plan", "sql"}
    )
    return question | {
        "verdict": verdict_of(question, last.answer),
        "calls": last.usage.calls,
        "answer": shown,
    }


def report(name, records):
    counts, calls = Counter(record["verdict"] for record in records), [record["calls"] for record in records]
    shares = ", ".join(f"{kind} {counts[kind] / len(records):.3f}" for kind in ("right", "wrong", "declined"))
    cost = f"calls: median {statistics.median(calls)}, mean {statistics.mean(calls):.2f}"
    print(f"{name}: {len(records)} questions; {shares}; {cost}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--type")
    parser.add_argument("--sample", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--llm-url")
    parser.add_argument("--no-model", action="store_true")
    parser.add_argument("--again", action="store_true")
    given = parser.parse_args()
    warnings.simplefilter("ignore")

    questions = [question for file in given.files for question in questions_in(file, given.type)]
    questions = random.Random(given.seed).sample(questions, given.sample) if given.sample else questions
    is_replayed = not given.llm_url and not given.no_model
    kept = given.work / f"{'replayed' if is_replayed else 'served' if given.llm_url else 'local'}.json"
    done = json.loads(kept.read_text()) if kept.exists() else {}
    by_source = defaultdict(list)
    for question in questions:
        if given.again or not done.get(question["id"]):
            by_source[question["sources"]].append(question)

    with replaying(given.work) if is_replayed else nullcontext(given.llm_url) as url:
        replayed = {"llm_model": "replayed", "llm_retries": 0} if is_replayed else {}
        for alike in by_source.values():
            agent = tkgqa.open(
                indexed(given.work, alike[0]), llm_url=url, home=given.work / "home", **replayed
            )
            for question in alike:
                done[question["id"]] = asked(agent, question)
            kept.write_text(json.dumps(done))

    records = [record for question in questions if (record := done[question["id"]])]
    print(f"{len(questions) - len(records)} questions wait for a reply")
    groups = defaultdict(list)
    for record in records:
        groups["with an answer" if record["answers"] else "with none"].append(record)
        if record["answer"]["answers"] and record["calls"]:
            groups[f"answered at confidence {record['answer']['confidence']:.2f}"].append(record)
    for name, own in [("all", records), *sorted(groups.items())] if records else []:
        report(name, own)


if __name__ == "__main__":
    main()

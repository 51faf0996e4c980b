"""Building, answering and updating as a graph grows: python benchmarks/scale.py DATA WORK [--times 1 10 50]

DATA holds MultiTQ's facts.tsv.gz and dev.jsonl. WORK gets the files and indexes, 5 GB by default.
Each further copy of the facts has entities of its own. A name such as `Role_(Country)` keeps its role and
gets an invented country, and any other gets invented words, so both the vocabulary and the namesakes grow.
"""

import argparse
import json
import random
import re
import resource
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import polars as pl

EMBEDDING = "Embedding names"
ADDED = 1000
SORTED_LOAD = """
CREATE TABLE facts AS SELECT * FROM read_csv($path, delim = '\t', header = false, quote = '"', escape = '"',
    columns = {'s': 'TEXT', 'r': 'TEXT', 'o': 'TEXT', 'day': 'DATE'}) ORDER BY s, r, day
"""


def renamed(names, copy):
    def invented(word):
        chance = random.Random(f"{copy} {word[0]}")
        syllables = (chance.choice("bdgklmnprstvz") + chance.choice("aeiou") for _ in range(4))
        return "".join(syllables)[: max(5, min(len(word[0]), 8))].capitalize()

    def rename(name):
        role, bracket, country = name.partition("(") if "(" in name else ("", "", name)
        return role + bracket + re.sub(r"[^\W_]{2,}", invented, country)

    return {name: rename(name) for name in names}


def copy_of(facts, copy):
    names = renamed({*facts["s"].unique(), *facts["o"].unique()}, copy) if copy else {}
    return facts.with_columns(pl.col("s", "o").replace(names))


def write(path, tables):
    with path.open("wb") as file:
        for table in tables:
            table.write_csv(file, separator="\t", include_header=False)


def build(file, folder):
    """As for DuckDB, imports are outside the stages. They are in the time of the process."""
    import faiss  # noqa: F401

    import indices.profiling
    import indices.reading.graph  # noqa: F401
    from tkgqa import index

    stages, last = Counter(), ["Starting", time.perf_counter()]

    def note(stage, *_):
        now = time.perf_counter()
        stages[last[0]] += now - last[1]
        last[:] = "Reading" if stage.startswith("Reading") else stage, now

    agent = index(file, folder, progress=note)
    note("")
    info = agent.info()
    return {"facts": info["facts"], "entities": info["entities"], "stages": stages}


def load(file, database):
    import duckdb

    Path(database).unlink(missing_ok=True)
    began = time.perf_counter()
    with duckdb.connect(database) as connection:
        connection.execute(SORTED_LOAD, {"path": file})
    seconds = time.perf_counter() - began
    Path(database).unlink()
    return {"seconds": seconds}


def answer(folder, questions, count):
    import tkgqa

    scores = tkgqa.open(folder).evaluate(questions, limit=int(count), workers=1)["overall"]
    return {name: scores[name] for name in ("median_ms", "p95_ms", "hits_at_1")}


def change(verb, folder, file):
    import tkgqa

    return getattr(tkgqa.open(folder), verb)(file)


STEPS = {step.__name__: step for step in (build, load, answer, change)}


def apart(step, *arguments):
    """Runs a step in a new process, and adds its whole time and peak memory."""
    began = time.perf_counter()
    command = [sys.executable, __file__, "step", step.__name__, *map(str, arguments)]
    figures = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return figures | {"wall": time.perf_counter() - began}


def report(times, what, figures):
    print(
        f"{times:>3}x {what:<22}", json.dumps(json.loads(json.dumps(figures), parse_float=short)), flush=True
    )


def short(number):
    return float(f"{float(number):.3g}")


def measure(data, work, times, questions):
    facts = pl.read_csv(data / "facts.tsv.gz", separator="\t", has_header=False, new_columns=[*"srod"])
    file, folder, new = work / f"{times}.tsv", work / f"index-{times}", work / "new.tsv"
    write(file, (copy_of(facts, copy) for copy in range(times)))
    report(times, "DuckDB's sorted load", loaded := apart(load, file, work / "load.duckdb"))
    built = apart(build, file, folder)
    rest = sum(built["stages"].values()) - built["stages"][EMBEDDING]
    per_fact = 1e6 * built["wall"] / built["facts"]
    report(
        times, "build", built | {"us_a_fact": per_fact, "rest": rest, "to_duckdb": rest / loaded["seconds"]}
    )
    report(times, "answers", apart(answer, folder, data / "dev.jsonl", questions))
    # Half are about known entities at new times, and half about new entities.
    half = facts.sample(ADDED // 2, seed=0)
    write(new, [half.with_columns(pl.col("d").str.replace("^20", "19")), copy_of(half, times)])
    added = apart(change, "add", folder, new)
    report(times, "add", added | {"to_build": added["wall"] / built["wall"]})
    report(times, "answers after that", apart(answer, folder, data / "dev.jsonl", questions))
    report(times, "remove", apart(change, "remove", folder, new))


if __name__ == "__main__" and sys.argv[1:2] == ["step"]:
    result = STEPS[sys.argv[2]](*sys.argv[3:])
    unit = 1e9 if sys.platform == "darwin" else 1e9 / 1024
    print(json.dumps(result | {"peak_gb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit}))
elif __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10, 50])
    parser.add_argument("--questions", type=int, default=200)
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    for multiple in given.times:
        measure(given.data, given.work, multiple, given.questions)

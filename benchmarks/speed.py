"""Speed and memory on MultiTQ, in one run: python benchmarks/speed.py DATA [--index DIR]

DATA holds facts.tsv.gz and dev.jsonl. Linux and macOS only.
"""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

COLD_RUNS = 5

# The table has integer ids and is sorted for this query, which is DuckDB's best case.
LOAD = """
CREATE TEMP TABLE raw AS SELECT * FROM read_csv($path, delim = '\t', header = false, quote = '"',
    escape = '"', columns = {'s': 'TEXT', 'r': 'TEXT', 'o': 'TEXT', 'day': 'DATE'})
"""
ENCODE = """
CREATE TABLE words AS SELECT word, (row_number() OVER (ORDER BY word))::INT AS id
    FROM (SELECT s AS word FROM raw UNION SELECT r FROM raw UNION SELECT o FROM raw);
CREATE TABLE facts AS SELECT s.id AS s, r.id AS r, o.id AS o, day
    FROM raw JOIN words s ON s.word = raw.s JOIN words r ON r.word = raw.r JOIN words o ON o.word = raw.o
    ORDER BY 2, 3, 4, 1;
"""
FIRST_AFTER = """
SELECT DISTINCT s FROM facts
WHERE r = $r AND o = $o AND s != $s AND day > (SELECT min(day) FROM facts WHERE s = $s AND r = $r AND o = $o)
QUALIFY day = min(day) OVER ()
"""


def command(*arguments):
    """The seconds and peak megabytes of one `tkgqa` process."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "tkgqa", *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"tkgqa {arguments[0]} failed.")
    return seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def timed(work, items):
    """Each item's result, and the median milliseconds of CPU time that one took."""
    results, times = [], []
    for item in items:
        started = time.process_time()
        results.append(work(item))
        times.append(1000 * (time.process_time() - started))
    return results, median(times)


def report(what, figure):
    print(f"{what:<48}{figure}", flush=True)


def measure_commands(data, folder, asked, questions):
    seconds, memory = command("index", data / "facts.tsv.gz", "--out", folder)
    report("Indexing", f"{seconds:.1f} s, {memory:.0f} MB")
    runs = [command("ask", asked, question.question) for question in questions[:COLD_RUNS]]
    report(f"Cold `tkgqa ask`, median of {len(runs)}", f"{median(seconds for seconds, _ in runs):.2f} s")
    report("Peak memory of `tkgqa ask`", f"{max(memory for _, memory in runs):.0f} MB")


def measure_warm(folder, path, limit):
    import psutil

    import tkgqa

    agent = tkgqa.open(folder)
    scores = agent.evaluate(path, limit=limit, workers=1)["overall"]
    report(f"Warm whole answer, median of {scores['questions']:,}", f"{scores['median_ms']:.1f} ms")
    report("  95th percentile", f"{scores['p95_ms']:.1f} ms")
    report("  Hits@1", f"{scores['hits_at_1']:.3f}")
    report("  memory afterwards", f"{psutil.Process().memory_info().rss / 1e6:.0f} MB")


def measure_plans(data, folder, count):
    """Anchors are facts drawn at random, so busy entities come up as often as the graph mentions them."""
    import random

    import duckdb

    from indices.index import Index
    from indices.time.value import Time
    from retriever.local import LocalGraph
    from retriever.plan.nodes import Ends, Extreme, Match, Term, Timed, TimesOf

    database = duckdb.connect()
    database.execute(LOAD, {"path": str(data / "facts.tsv.gz")})
    database.execute(ENCODE)
    words = dict(database.execute("SELECT id, word FROM words").fetchall())
    anchors = random.Random(0).sample(database.execute("SELECT s, r, o FROM facts").fetchall(), count)

    def plan(s, r, o):
        anchor = TimesOf("when", Match(Term(words[s]), (words[r],), Term(words[o])))
        return Ends(
            "subject", Extreme("first", Timed("after", Match(None, (words[r],), Term(words[o])), anchor))
        )

    def sql(anchor):
        rows = database.execute(FIRST_AFTER, dict(zip("sro", anchor, strict=True))).fetchall()
        return {words[subject] for (subject,) in rows}

    graph, today = LocalGraph(Index.open(folder)), Time.today()
    plans = [plan(*anchor) for anchor in anchors]
    expected, theirs = timed(sql, anchors)
    names, ours = timed(lambda plan: graph.session(today).answers(plan), plans)
    results, cited = timed(lambda plan: graph.session(today).run(plan), plans)
    same = sum(
        set(result.answer_ids) == rows and result.answers == bare
        for result, rows, bare in zip(results, expected, names, strict=True)
    )
    report(f'"First after an anchor", median of {count:,}', f"{ours:.3f} ms")
    report("  with evidence and reading", f"{cited:.3f} ms")
    report(
        f"  DuckDB {duckdb.__version__}, in memory", f"{theirs:.3f} ms ({theirs / ours:.1f} times as long)"
    )
    report("  same answers", f"{same:,} of {count:,} ({sum(map(bool, expected)):,} not empty)")
    if same != count:
        sys.exit("The answers differ from DuckDB's.")


def main():
    from agent.evaluation.questions import read_questions

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--index", type=Path, help="ask this index, such as a trained one, not the new one")
    parser.add_argument("--questions", type=int, default=1000, help="how many dev questions to ask")
    parser.add_argument("--plans", type=int, default=1000, help="how many plans to run")
    parser.add_argument("--only-plans", action="store_true", help="just run the plans, on --index")
    given = parser.parse_args()
    if given.only_plans:
        measure_plans(given.data, given.index or parser.error("--only-plans needs --index"), given.plans)
        return
    dev = given.data / "dev.jsonl"
    report("Machine", f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "index"
        # Commands come first, while this process is small: a child's peak memory includes its parent's.
        measure_commands(given.data, folder, given.index or folder, read_questions(dev))
        measure_warm(given.index or folder, dev, given.questions)
        measure_plans(given.data, folder, given.plans)


if __name__ == "__main__":
    main()

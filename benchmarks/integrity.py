"""Kills and bit flips around an index's history: python benchmarks/integrity.py [--kills 300] [--flips 300]

A killed `sync`, `undo`, `erase` or first update of a format 1 index must leave the old index or the new one,
whole in its latest and its first version. Half of the kills come at any moment, and half while files are
written. After a flipped bit, each question must get its right answer or an error.
"""

import argparse
import multiprocessing
import os
import random
import shutil
import tempfile
import time
import warnings
from collections import Counter
from pathlib import Path

import tkgqa
from indices.history.past import walk_back
from indices.index import Index
from indices.storage.writer import writing

FORMAT_1 = Path(__file__).parents[1] / "tests/indices/storage/format-1.zip"
LOADED = ["tkgqa._api", "indices.updating.syncing.comparing", "indices.updating.erasing.commands"]
LOADED += ["indices.updating.undoing", "tkgqa._traces", "faiss", "duckdb", "onnxruntime", "tokenizers"]
LOADED += ["huggingface_hub.file_download", "indices.tables.graph.deriving", "filelock"]
QUESTIONS = [
    ('(subjects (during (facts _ "called at" "Port 1") "2003"))', "plan"),
    ("SELECT crew, sum(pay) FROM wages GROUP BY 1 ORDER BY 1", "sql"),
]


def write_sources(work, edition):
    calls = (f"Ship {n % 9},called at,Port {n % 4},{2000 + n // 36}\n" for n in range(edition, 400 + edition))
    wages = (f"{n},crew {n % 3},{n * (1 + (n % 50 == edition))}\n" for n in range(300))
    (work / "calls.csv").write_text("subject,relation,object,year\n" + "".join(calls))
    (work / "wages.csv").write_text("wage_id,crew,pay\n" + "".join(wages))
    return [work / "calls.csv", work / "wages.csv"]


def state(folder):
    """The facts and rows of its latest and its first version."""
    index = Index.open(folder)
    index.verify()
    pasts, found = list(walk_back(index)), []
    for past in (pasts[0], pasts[-1]):
        facts = past.facts().drop("id")
        found.append((list(map(index.stored_graph.terms.name, facts["subject"])), facts.rows()))
        for id, table in past.tables.items():
            with index.tables.cursor() as cursor:
                rows = index.tables.some_rows(cursor, table, past.orders[id])
                found.append(cursor.execute(f"FROM {rows}").fetchall())
    return index.manifest.format, len(pasts), found


def command(folder, name, arguments):
    """Without the embedding of facts that follows an update, which is a change of its own."""
    tkgqa.Agent.embed = lambda *_, **__: None
    with warnings.catch_warnings(action="ignore"):
        getattr(tkgqa.open(folder), name)(*arguments)


def strays(folder):
    named = (folder / "manifest.json").read_text()
    return [path for path in folder.glob("*-*") if path.name not in named]


def run(processes, base, folder, call, wait=None):
    """`wait` says whether to wait for its first file, and how long to wait then before the kill."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(base, folder)
    process = processes.Process(target=command, args=(folder, *call))
    process.start()
    began = time.perf_counter()
    while (not wait or wait[0]) and process.is_alive() and not strays(folder):
        time.sleep(0.01)
    first_file = time.perf_counter()
    process.join(wait and wait[1])
    process.kill()
    process.join()
    return process.exitcode, time.perf_counter() - began, time.perf_counter() - first_file


def kills(work, base, count):
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(LOADED)
    shutil.unpack_archive(FORMAT_1, work / "old")
    (late := work / "late.csv").write_text("subject,relation,object,date\nCy Marsh,visited,Eastport,2030\n")
    commands = {
        "sync": (base, ("sync", ())),
        "undo": (base, ("undo", ())),
        "erase": (base, ("erase", ("Ship 3",))),
        "migration": (work / "old/index", ("sync", (late,))),
    }
    chance, folder = random.Random(0), work / "killed"
    for name, (start, call) in commands.items():
        code, *seconds = run(processes, start, folder, call)
        outcomes, states = Counter(), {"old": state(start), "new": state(folder)}
        assert code == 0 and states["old"] != states["new"]
        while outcomes["old"] + outcomes["new"] < count // len(commands):
            is_writing = outcomes.total() % 2
            code, *_ = run(
                processes, start, folder, call, (is_writing, chance.uniform(0, seconds[is_writing]))
            )
            left = list(states)[list(states.values()).index(state(folder))]
            outcomes[left if code < 0 else "had finished"] += 1
            with writing(folder):
                assert not strays(folder)
        print(name, dict(outcomes), flush=True)


def answers(folder):
    agent = tkgqa.open(folder)
    found = [agent.query(text, language=own, known_at=at) for text, own in QUESTIONS for at in (None, 1)]
    return [own.to_dict() for own in found], agent.search("Where did Ship 1 call?").to_dict()


def flips(work, base, count):
    """Each file is as likely to be hit, so that the small ones are tried too."""
    folder, chance, outcomes = shutil.copytree(base, work / "flipped"), random.Random(0), Counter()
    tkgqa.open(folder).embed(device="cpu")
    right = answers(folder)
    files = sorted(file for file in folder.rglob("*") if file.is_file() and file.stat().st_size)
    for _ in range(count):
        whole = (file := chance.choice(files)).read_bytes()
        damaged = bytearray(whole)
        damaged[chance.randrange(len(whole))] ^= 1 << chance.randrange(8)
        file.write_bytes(damaged)
        try:
            with warnings.catch_warnings(action="ignore"):
                outcomes["right" if answers(folder) == right else "WRONG"] += 1
        except tkgqa.InputError:
            outcomes["error"] += 1
        file.write_bytes(whole)
    print(f"Flips in {len(files)} files:", dict(outcomes))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=300)
    parser.add_argument("--flips", type=int, default=300)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TKGQA_HOME"] = str((work := Path(scratch)) / "home")
        agent = tkgqa.index(write_sources(work, 0), work / "base")
        write_sources(work, 1)
        agent.sync()
        write_sources(work, 2)
        if given.flips:
            flips(work, work / "base", given.flips)
        if given.kills:
            kills(work, work / "base", given.kills)

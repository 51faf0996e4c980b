"""A sync beside a rebuild: python benchmarks/syncing.py WORK [--rows 1000000] [--changed 1000] [--facts]

A third each of the changed rows are inserted, corrected and deleted, all over the file. The rows are the
twenty columns of tables.py or, with --facts, facts about 20,000 things. Times are CPU time, without imports.
"""

import argparse
import random
import shutil
import statistics
import time
from pathlib import Path

from tables import PLAN, generate

import tkgqa

REPEATS = 11
THINGS = 20_000


def generate_facts(file, rows):
    chance = random.Random(0)
    with file.open("w") as out:
        out.write("subject,relation,object,date\n")
        for _ in range(rows):
            one, other, day = chance.randrange(THINGS), chance.randrange(THINGS), chance.randrange(4000)
            date = f"{2000 + day // 336}-{1 + day // 28 % 12:02}-{1 + day % 28:02}"
            out.write(f"Firm {one},{chance.choice(['paid', 'sued', 'hired', 'met'])},Firm {other},{date}\n")


def edit(file, count, column):
    """A corrected row gets the cell of another row in that column, and an inserted one a new first cell."""
    chance, lines = random.Random(1), file.read_text().splitlines(keepends=True)
    for turn, at in enumerate(sorted(chance.sample(range(2, len(lines)), count), reverse=True)):
        cells = lines[at].split(",")
        if turn % 3 == 0:
            lines.insert(at, ",".join([f"{cells[0]}9", *cells[1:]]))
        elif turn % 3 == 1:
            cells[column] = lines[at - 1].split(",")[column]
            lines[at] = ",".join(cells)
        else:
            del lines[at]
    file.write_text("".join(lines))


def timed(work):
    began = time.process_time()
    result = work()
    return time.process_time() - began, result


def size(folder):
    return sum(file.stat().st_size for file in folder.iterdir()) / 2**20


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--changed", type=int, default=1000)
    parser.add_argument("--facts", action="store_true")
    given = parser.parse_args()
    file, folder, rebuilt = (given.work / name for name in ("sales.csv", "index", "rebuilt"))
    make, column = (generate_facts, 2) if given.facts else (generate, 15)
    plan = '(count (facts _ "sued" _))' if given.facts else PLAN
    given.work.mkdir(parents=True, exist_ok=True)
    # A small run first, so that neither side pays for imports.
    for rows, changed in ((300, 3), (given.rows, given.changed)):
        for path in (folder, rebuilt):
            shutil.rmtree(path, ignore_errors=True)
        make(file, rows)
        then, before = tkgqa.index(file, folder).query(plan), size(folder)
        edit(file, changed, column)
        syncing, synced = timed(lambda: tkgqa.open(folder).sync())
        building, built = timed(lambda: tkgqa.index(file, rebuilt))
        agent = tkgqa.open(folder)
        opening, old = timed(lambda agent=agent: agent.at(1))
    print({kind: synced[kind] for kind in ("added", "corrected", "removed")})
    print(f"Sync {syncing:.2f} s, rebuild {building:.2f} s: {syncing / building:.3f} of it.")
    print(f"The index grew by {size(folder) - before:.2f} MB, from {before:.1f} MB.")
    for one, other in ((agent.query(plan), built.query(plan)), (old.query(plan), then)):
        assert (sorted(one.table.rows) if one.table else one.answers) == (
            sorted(other.table.rows) if other.table else other.answers
        )
    agents = {"rebuilt": built, "synced": agent, "at version 1": old}
    times = [[timed(lambda own=own: own.query(plan))[0] for own in agents.values()] for _ in range(REPEATS)]
    for name, own in zip(agents, zip(*times, strict=True), strict=True):
        print(f"A warm question, {name}: {1000 * statistics.median(own):.1f} ms")
    print(f"Opening version 1, once: {opening:.2f} s")


if __name__ == "__main__":
    main()

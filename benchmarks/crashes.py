"""Killing writers and filling their disk: python benchmarks/crashes.py [--kills 100] [--small-disk DIR]

After each mishap the index must be exactly the old or the new one, pass its checksums, and take the next
change. Half of the kills come at any moment of a command, and half just after it has begun to write files.
DIR is an empty folder on a file system of a few tens of megabytes, which is filled to leave ever more room.
"""

import argparse
import gc
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import tkgqa

FACTS = 60_000
SMALL_DISK_BYTES = 200_000_000


def write(path, numbers):
    rows = (f"Ship {n % 300},called at,Port {n % 47},{1000 + n // 100}\n" for n in numbers)
    path.write_text("subject,relation,object,year\n" + "".join(rows))
    return path


def state(folder):
    info = tkgqa.open(folder).info()
    return info["version"], info["facts"], info["warnings"]


def start(arguments):
    command = [sys.executable, "-m", "tkgqa", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


class Trial:
    def __init__(self, work, folder):
        self.folder, self.base = folder, work / "base"
        tkgqa.index(write(work / "base.csv", range(FACTS)), self.base)
        self.commands = {
            "index": ["index", write(work / "other.csv", range(FACTS + 99)), "--out", folder],
            "add": ["add", folder, write(work / "few.csv", range(FACTS, FACTS + 500))],
            "add and merge": ["add", folder, write(work / "many.csv", range(FACTS, 2 * FACTS))],
            "remove": ["remove", folder, write(work / "some.csv", range(500))],
        }
        self.old, self.new, self.seconds = state(self.base), {}, {}
        for name, arguments in self.commands.items():
            self.reset()
            began = time.perf_counter()
            assert start(arguments).wait() == 0
            self.seconds[name], self.new[name] = time.perf_counter() - began, state(folder)

    def reset(self):
        gc.collect()  # A deleted file keeps its room while an agent still maps it.
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(self.base, self.folder)

    def outcome(self, name):
        found = state(self.folder)
        assert found in (self.old, self.new[name]), found
        left = "leftovers" if any(self.strays()) else "clean"
        return "old" if found == self.old else "new", left

    def strays(self):
        named = (self.folder / "manifest.json").read_text()
        return (path for path in self.folder.glob("*-*") if path.name not in named)

    def kill(self, name, chance, while_writing):
        self.reset()
        process = start(self.commands[name])
        while while_writing and process.poll() is None and not any(self.strays()):
            time.sleep(0.0005)
        time.sleep(chance.uniform(0, 0.015 if while_writing else self.seconds[name]))
        process.kill()
        process.communicate()
        outcome = self.outcome(name)
        tkgqa.open(self.folder).add(self.commands["add"][-1])
        assert not any(self.strays())
        return (*outcome, "killed" if process.returncode < 0 else "had finished")

    def fill(self, name, room):
        self.reset()
        ballast = self.folder.parent / "ballast"
        ballast.write_bytes(bytes(max(shutil.disk_usage(self.folder).free - room, 0)))
        process = start(self.commands[name])
        message = process.communicate()[1]
        ballast.unlink()
        assert process.returncode == 0 or (process.returncode == 2 and "No space left" in message), message
        return self.outcome(name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--small-disk", type=Path)
    given = parser.parse_args()
    if given.small_disk and shutil.disk_usage(given.small_disk).total > SMALL_DISK_BYTES:
        parser.error(f"{given.small_disk} would be filled, so it must be on a file system of at most 200 MB")
    with tempfile.TemporaryDirectory() as scratch:
        trial, chance = Trial(Path(scratch), Path(scratch, "index")), random.Random(0)
        names = list(trial.commands)
        kills = Counter(trial.kill(names[n // 2 % len(names)], chance, n % 2) for n in range(given.kills))
        print("Kills:", dict(kills), flush=True)
        if given.small_disk:
            trial = Trial(Path(scratch), given.small_disk / "index")
            rooms = (0, 4096, 20_000, 60_000, 1_000_000, 5_000_000, 12_000_000)
            print("Full disks:", dict(Counter(trial.fill(name, room) for name in names for room in rooms)))

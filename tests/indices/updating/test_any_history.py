"""After any series of edits, syncs, adds, removals and undos, an index is as a build of its files would be.

TKGQA_TEST_SEEDS=20 runs more series than the suite does.
"""

import os
import random
from collections import Counter
from itertools import count

import numpy as np
import pytest

import tkgqa
from indices.rdf.writing import store_quads
from indices.updating.tables import writing
from tests.indices.rdf.turtle import with_prefixes

STEPS = 8
NAMES = [f"{first} {last}" for first in ("Ada", "Bo", "Cy", "Di", "Eli") for last in ("Moss", "Lind", "Voss")]


def person(chance, number):
    salary = chance.choice(["90", "100", "110", "95.5"])
    return f"{number},{chance.choice(NAMES)},{chance.choice(['Nets', 'Ropes'])},{salary}\n"


def payment(chance, number):
    return f"2024-01-2{chance.randrange(3)},{chance.choice(['Kiosk', 'Tram'])},{chance.randrange(1, 4)}\n"


def fact(chance, number):
    start = 1000 + number
    ending = f"{start},{start + chance.randrange(1, 3)},{chance.choice(['', 'pilot'])}"
    triple = (chance.choice(own) for own in (NAMES, ["works at", "owns"], ["Tern", "Gull"]))
    return f"{','.join(triple)},{ending}\n"


def triples(chance, number):
    label, size = f"{chance.choice(NAMES)} {number}", chance.randrange(3)
    return f':p{number} rdfs:label "{label}" ; :rank {size} ; :owns [ :height {size} ] .\n'


FILES = {
    "staff.csv": ("staff_id,name,team,salary\n", person),
    "payments.csv": ("date,shop,amount\n", payment),
    "facts.csv": ("subject,relation,object,start,end,role\n", fact),
    "graph.ttl": (with_prefixes("") + "\n", triples),
}


def contents(index, exactly):
    """All that an answer can depend on. Only a sync follows the places, order and schema of the files."""
    facts, terms, found = index.facts, index.terms, {}

    def name(term):
        return "_" if terms.name(term).startswith("_:") else terms.name(term)

    found["facts"] = Counter(
        (
            *(name(facts.subject[row]), index.relations.name(facts.relation[row]), name(facts.object[row])),
            *(facts.timing[row], facts.start[row], facts.end[row], str(facts.qualifiers(row))),
            facts.source(row) * exactly,
        )
        for row in (range(len(facts)) if exactly else np.flatnonzero(~facts.derived))
    )
    if exactly or not index.tables:
        found["names"] = sorted(index.names.folded)
    own = (
        (quad for quad in store_quads(index) if "fact:" not in str(quad.subject))
        if index.rdf.source.files
        else ()
    )
    found["triples"] = {str(quad) for quad in own if "_:" not in str(quad) and "example" in str(quad.subject)}
    for table in index.tables:
        cells = ", ".join(f'"_written {column.name}"' for column in table.meaning.columns)
        cells, order = ("*", "_row") if exactly else (cells, "ALL")
        query = f"SELECT {cells} FROM stored.{table.name} ORDER BY {order}"
        found[table.name] = (
            index.tables.cursor().execute(query).fetchall(),
            table.meaning if exactly else None,
        )
    return found


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(int(os.environ.get("TKGQA_TEST_SEEDS", 1))))
@pytest.mark.parametrize(
    "names",
    [("staff.csv", "payments.csv"), ("facts.csv",), ("graph.ttl",), ("staff.csv", "facts.csv")],
    ids="+".join,
)
def test_every_version_is_as_a_build_of_its_files(names, seed, write, tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "_MOST_FILES", 3)
    chance, numbers = random.Random(f"{names} {seed}"), count(1)

    def new(name):
        return (number := next(numbers)), FILES[name][1](chance, number)

    def saved(name, rows, folder="data"):
        return write(f"{folder}/{name}", FILES[name][0] + "".join(text for _, text in rows))

    def edited(name, rows):
        rows = [(n, FILES[name][1](chance, n) if chance.random() < 0.2 else text) for n, text in rows]
        rows = [row for at, row in enumerate(rows) if at < 3 or chance.random() > 0.15]
        rows.insert(chance.randrange(len(rows)), new(name))
        return chance.sample(rows, len(rows)) if chance.random() < 0.2 else rows

    files = {name: [new(name) for _ in range(8)] for name in names}
    paths = [saved(name, rows) for name, rows in files.items()]
    agent = tkgqa.index(paths, tmp_path / "index")
    recorded, earlier = {1: contents(agent._resources.index, True)}, []
    for _ in range(STEPS):
        action, name = chance.choice(["sync", "sync", "add", "remove", "undo"]), chance.choice(names)
        version, before = agent.history()[-1]["version"], dict(files)
        if action == "undo" and earlier:
            files = earlier.pop()
            agent.undo()
        elif action == "add":
            files[name] = [*files[name], new(name), new(name)]
            agent.add(saved(name, files[name]))
        elif action == "remove" and len(files[name]) > 3:
            agent.remove(saved(name, files[name][-1:], "gone"))
            files[name] = files[name][:-1]
        else:
            action, files[name] = "sync", edited(name, files[name])
        for name, rows in files.items():
            saved(name, rows)
        if action == "sync":
            agent.sync(yes=True)
            assert agent.sync()["version"] == agent.history()[-1]["version"] <= version + 1
        index, built = agent._resources.index, tkgqa.index(paths, tmp_path / "built")._resources.index
        assert contents(index, action == "sync") == contents(built, action == "sync"), action
        earlier += [before] * (action != "undo" and index.versions[-1].number > version)
        recorded[index.versions[-1].number] = contents(index, True)
        past = chance.choice(list(recorded))
        assert contents(index.at(past), True) == recorded[past]
    first = chance.choice(list(recorded)[:4])
    assert agent.prune(first) == first - 1
    for past in range(first, max(recorded) + 1):
        assert contents(agent._resources.index.at(past), True) == recorded[past]

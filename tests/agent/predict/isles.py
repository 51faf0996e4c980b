"""A graph with patterns to learn, from which a few facts are missing. Its questions are model-written."""

import shutil
from itertools import product

from indices.index import Index
from training.embeddings.kge import train_kge
from training.embeddings.knobs import KgeKnobs

TOWNS = {"Norhaven": "Norrish", "Eastmere": "Mereish", "Southby": "Southic", "Westlow": "Lowland"}
CLUBS = dict(zip(TOWNS, ["Gulls", "Herons", "Otters", "Seals"], strict=True))
TRADES = {"rope": "Hemp Guild", "nets": "Mesh Guild", "sails": "Canvas Guild"}
FIRST = ["Ada", "Bo", "Cy", "Di", "Eli", "Fay", "Gus", "Hal"]
LAST = ["Moss", "Lind", "Voss", "Oake", "Finch", "Pike"]
PEOPLE = [" ".join(name) for name in product(FIRST, LAST)]
HOME = {person: list(TOWNS)[at % 4] for at, person in enumerate(PEOPLE)}
TRADE = {person: list(TRADES)[at % 3] for at, person in enumerate(PEOPLE)}
SILENT = PEOPLE[::7]
"""Nothing says what these speak."""
SMALL = KgeKnobs(rank=16, n3=0.02, epochs=40, patience=40)


def facts():
    rows = [("Lone Rock", "height", "12")]
    for person in PEOPLE:
        town, trade = HOME[person], TRADE[person]
        rows += [(person, "lives in", town), (person, "supports", CLUBS[town])]
        rows += [(person, "makes", trade), (person, "member of", TRADES[trade])]
        rows += [(person, "speaks", TOWNS[town])] * (person not in SILENT)
    return rows


def port(person, year):
    """Each town's people sail to another port in each year."""
    return f"Port {['Alder', 'Birch', 'Cedar', 'Dogwood'][(list(TOWNS).index(HOME[person]) + year) % 4]}"


def voyages():
    """Those of 2002 by the silent people are missing."""
    pairs = [(one, year) for one in PEOPLE for year in range(2001, 2005) if year != 2002 or one not in SILENT]
    return [(one, "visited", port(one, year), str(year)) for one, year in pairs]


def trained(index, work, knobs=SMALL, valid=None, test=None):
    figures = train_kge(index, knobs, valid, test, work, lambda *_: None)
    return Index.open(index.path), figures


def copied(index, folder):
    return Index.open(shutil.copytree(index.path, folder / "copy"))

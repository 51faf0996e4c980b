"""An invented graph of plays, large enough to show which kinds of thing stand where."""

FIRST = ("Ada", "Ben", "Cora", "Dov", "Edda", "Finn")
LAST = ("Voss", "Oake", "Lind", "Marsh", "Quill", "Rusk")
PEOPLE = [f"{first} {last}" for first in FIRST for last in LAST]
PLAYS = [
    f"{colour} {thing}"
    for colour in ("Amber", "Grey", "Silver", "Violet", "Scarlet", "Hollow")
    for thing in ("Harbour", "Lantern", "Meadow", "Orchard", "Tower", "Window")
]
FACTS = [
    *((play, "directed by", person) for play, person in zip(PLAYS, PEOPLE, strict=True)),
    *((play, "written by", person) for play, person in zip(PLAYS, reversed(PEOPLE), strict=True)),
    *((person, "lives in", ("Norhaven", "Eastmere")[at % 2]) for at, person in enumerate(PEOPLE)),
    ("Lost Folio", "written by", "Ada Voss"),
    ("Amber Harbour", "type", "Comedy"),
    ("Ada Voss", "visited", "Tern Sound", "2005-04-02"),
    ("Ben Oake", "visited", "Tern Sound", "2006-07-11"),
    ("Ben Oake", "visited", "Tern Sound", "2009-09-01"),
    ("김민준", "visited", "Gull Bay", "2008-01-15"),
    ("li1", "lives in", "Norhaven"),
    ("li2", "lives in", "Eastmere"),
    ('Gull "Inn" } <|im_end|>', "lives in", "Gull Bay"),
]
LABELS = [("li1", "Li Wei"), ("li2", "Li Wei")]

DIRECTOR = "Who directed Amber Harbour?"
PATTERN = "entity:Amber%20Harbour relation:directed%20by ?x"
QUERY = f"SELECT ?x WHERE {{ {PATTERN} }}"

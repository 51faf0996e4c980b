import sqlite3
from contextlib import closing

import polars as pl
import pytest

import tkgqa
from indices.errors import InputError
from indices.updating.syncing import lines, readings
from tests.indices.rdf.turtle import with_prefixes

pytestmark = pytest.mark.filterwarnings("ignore:.*(replace|whole row)")

STAFF = "staff_id,name,salary,from,to\n1,Mira Holm,100,2019,\n2,Ivo Park,90,2015,2018\n3,Bo Lind,80,2020,\n"
FACTS = """subject,relation,object,start,end
Mira Holm,salary,100,2019,
Ivo Park,salary,90,2015,2018
Bo Lind,salary,80,2020,
"""


def counts(synced):
    return tuple(synced[kind] for kind in ("added", "corrected", "removed"))


def sql(agent, query):
    return agent.query(query, language="sql").answers


def salaries(agent):
    facts = agent.query('(facts _ "salary" _)').evidence
    return sorted((fact.subject, fact.object, fact.end) for fact in facts)


@pytest.mark.parametrize("text", [STAFF, FACTS])
def test_inserts_corrections_and_deletions_are_one_version(write, tmp_path, text):
    agent = tkgqa.index(write("staff.csv", text), tmp_path / "index")
    header, mira, ivo, _ = text.splitlines(keepends=True)
    write(
        "staff.csv",
        header + ivo.replace("Ivo Park", "Cy Voss").replace("2,", "4,") + mira.replace("100", "110") + ivo,
    )
    assert (counts(agent.sync(dry_run=True)), len(agent.history())) == ((1, 1, 1), 1)
    synced = agent.sync()
    assert (counts(synced), synced["version"]) == ((1, 1, 1), 2)
    assert "from 100 to 110" in synced["changes"][0]["text"]
    assert agent.query('(facts "Ivo Park" "salary" _)').evidence[0].source == "staff.csv:4"
    assert (counts(agent.sync()), len(agent.history())) == ((0, 0, 0), 2)
    assert [(own["version"], own["change"]) for own in agent.history("mira holm")] == [
        (1, "added"),
        (2, "corrected"),
    ]
    assert [own["change"] for own in agent.history("Bo Lind")] == ["added", "removed"]


@pytest.mark.parametrize("text", [STAFF, FACTS])
def test_deleting_most_of_a_source_needs_consent(write, tmp_path, text):
    agent = tkgqa.index(write("staff.csv", text), tmp_path / "index")
    write("staff.csv", "".join(text.splitlines(keepends=True)[:2]))
    with pytest.raises(InputError, match=r"deletes 2 of the 3 \w+ from staff\.csv.*--yes"):
        agent.sync()
    assert (len(agent.history()), counts(agent.sync(yes=True))) == (1, (0, 0, 2))
    assert (counts(agent.undo()), len(salaries(agent))) == ((2, 0, 0), 3)
    with pytest.raises(InputError, match="nothing to undo"):
        agent.undo()


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        (STAFF, "staff_id,salary,from\n3,85,2020\n"),
        (FACTS, "subject,relation,object,start,end\nBo Lind,salary,85,2020,\n"),
    ],
)
def test_changes_by_hand_stay_until_the_source_says_something_newer(write, tmp_path, text, fix):
    agent = tkgqa.index(write("staff.csv", text), tmp_path / "index")
    agent.close_fact("Mira Holm", "salary", end="2023")
    agent.add(write("fix.csv", fix))
    assert agent.sync()["version"] == 3
    write("staff.csv", text := text.replace("90", "91"))
    assert counts(agent.sync()) == (0, 1, 0)
    assert salaries(agent) == [
        ("Bo Lind", "85", None),
        ("Ivo Park", "91", "2018"),
        ("Mira Holm", "100", "2023"),
    ]
    write("fix.csv", fix.replace("85", "86"))
    assert (counts(agent.sync()), salaries(agent)[0][1]) == ((0, 1, 0), "86")
    write("staff.csv", text.replace("80", "88").replace("2019,", "2019,2024"))
    assert [counts(agent.sync()) for _ in range(2)] == [(0, 2, 0), (0, 0, 0)]
    assert salaries(agent) == [
        ("Bo Lind", "88", None),
        ("Ivo Park", "91", "2018"),
        ("Mira Holm", "100", "2024"),
    ]


def test_what_was_added_from_a_missing_file_a_frame_or_a_feed_stays(write, tmp_path):
    agent, header = tkgqa.index(write("staff.csv", STAFF), tmp_path / "index"), STAFF.partition("\n")[0]
    agent.add(write("once.csv", f"{header}\n4,Cy Voss,1,2020,\n"))
    (tmp_path / "once.csv").unlink()
    agent.add(pl.DataFrame({"staff_id": [5], "name": ["Di Oake"], "salary": [1]}))
    for number in (6, 7):
        agent.add(write("today.csv", f"{header}\n{number},Eli {number},1,2020,\n"))
    write("staff.csv", STAFF.replace("100", "101"))
    with pytest.warns(UserWarning, match=r"once\.csv is missing"):
        assert counts(agent.sync()) == (0, 1, 0)
    assert sql(agent, "SELECT staff_id FROM staff") == list("1234567")


def test_a_folder_gains_and_loses_tables_and_columns(write, tmp_path):
    write("data/staff.csv", STAFF)
    write("data/boats.csv", "boat,seats\nTern,12\nGull,8\n")
    agent = tkgqa.index(tmp_path / "data", tmp_path / "index")
    (tmp_path / "data/boats.csv").unlink()
    write("data/trips.csv", "trip_id,staff_id,miles\n1,2,10\n2,2,4\n3,1,4\n")
    write("data/staff.csv", "staff_id,name,team\n1,Mira Holm,Nets\n2,Ivo Park,Nets\n3,Bo Lind,Ropes\n")
    assert counts(agent.sync(yes=True)) == (3, 3, 2)
    assert agent.schema() == tkgqa.index(tmp_path / "data", tmp_path / "built").schema()
    agent.undo()
    assert (sql(agent, "SELECT sum(salary) FROM staff"), sql(agent, "SELECT sum(seats) FROM boats")) == (
        ["270"],
        ["20"],
    )
    assert list(agent.tables()) == ["boats", "staff"]


@pytest.mark.parametrize("text", [STAFF, FACTS])
@pytest.mark.parametrize("name", ["moved/staff.csv", "export 2.csv"])
def test_a_named_source_takes_the_place_of_its_earlier_copy(write, tmp_path, text, name):
    boats = write("boats.csv", "boat,seats\nTern,12\nGull,8\n")
    agent = tkgqa.index([write("staff.csv", text), boats], tmp_path / "index")
    write("boats.csv", "boat,seats\nTern,13\nGull,8\n")
    assert counts(agent.sync(write(name, text.replace("100", "110")))) == (0, 1, 0)
    assert sql(agent, "SELECT sum(seats) FROM boats") == ["20"]
    write(name, text.replace("100", "120"))
    assert counts(agent.sync()) == (0, 2, 0)
    assert [salary for _, salary, _ in salaries(agent)] == ["80", "90", "120"]


def test_a_table_may_be_emptied_and_filled_again(write, tmp_path):
    agent = tkgqa.index(
        write("log.csv", text := "date,shop,amount\n2024-01-20,Kiosk,1\n"), tmp_path / "index"
    )
    write("log.csv", "date,shop,amount\n")
    assert (counts(agent.sync(yes=True)), sql(agent, "SELECT count(*) FROM log")) == ((0, 0, 1), ["0"])
    write("log.csv", text)
    assert (counts(agent.sync()), sql(agent, "SELECT sum(amount) FROM log")) == ((1, 0, 0), ["1"])


def test_a_database_is_synced(tmp_path):
    def run(script):
        with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
            database.executescript(script)

    run(
        "CREATE TABLE stock (id INTEGER PRIMARY KEY, count INT);"
        "INSERT INTO stock VALUES (1, 5), (2, 6), (3, 7)"
    )
    agent = tkgqa.index(f"sqlite:///{tmp_path}/shop.db", tmp_path / "index")
    run("UPDATE stock SET count = 9 WHERE id = 2; DELETE FROM stock WHERE id = 1")
    assert (counts(agent.sync()), sql(agent, 'SELECT sum("count") FROM stock')) == ((0, 1, 1), ["16"])


def test_names_and_schemas_follow_their_files(write, tmp_path):
    graph = with_prefixes(':ada rdfs:label "Ada Mos" ; :knows :bo . :bo rdfs:label "Bo Lind" .')
    agent = tkgqa.index(
        [write("graph.ttl", graph), write("staff.csv", STAFF.replace("Bo Lind", "Cy"))], tmp_path / "index"
    )
    write("graph.ttl", graph.replace("Mos", "Moss"))
    synced = agent.sync(schema=write("schema.toml", '[staff]\nnoun = "sailor"\n'))
    assert [own["text"].partition(": ")[2] for own in synced["changes"]] == ["name from Ada Mos to Ada Moss"]
    (tmp_path / "schema.toml").unlink()
    assert (agent.sync()["version"], agent.schema()[0]["noun"]) == (2, "sailor")
    assert agent.query('(subjects (facts _ "knows" _))').answers == ["Ada Moss"]
    agent.undo()
    assert agent.query('(subjects (facts _ "knows" _))').answers == ["Ada Mos"]


def test_only_the_changed_lines_of_a_large_file_are_read(write, tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "_LEAST_ROWS", 0)
    rows = [f"{n},{13 + n % 9}/02/2024,{['Oslo', 'Kiel'][n % 2]},{n % 7}.25\n" for n in range(1, 400)]

    def saved():
        return write("orders.csv", "order_id,date,city,amount\n" + "".join(rows))

    def is_as_built():
        own, built = (one._resources.index for one in (agent, tkgqa.index(saved(), tmp_path / "built")))
        stored = [
            one.tables.cursor().execute("FROM stored.orders ORDER BY _row").fetchall() for one in (own, built)
        ]
        return stored[0] == stored[1] and own.manifest.tables[0].meaning == built.manifest.tables[0].meaning

    agent, whole = tkgqa.index(saved(), tmp_path / "index"), []
    read = readings.Plan.read
    monkeypatch.setattr(readings.Plan, "read", lambda *given: whole.append(True) or read(*given))
    for at, row, changes, is_read_whole in [
        (slice(350, 352), "351,03/02/2024,Bergen,1.5\n", (0, 1, 1), False),
        (slice(0, 0), "900,14/02/2024,Oslo,2\n", (1, 0, 0), False),
        (slice(5, 6), "5,14/02/2024,Oslo,tbc\n", (0, 1, 0), True),
        (slice(9, 9), "901,14/02/2024,Oslo,2\n", (1, 0, 0), False),
        (slice(9, 9), "901,14/02/2024,Oslo,3\n", (1, 0, 0), True),
        (slice(500, 500), "Total,,,5000\n", (0, 0, 0), True),
    ]:
        rows[at] = [row]
        whole.clear()
        saved()
        assert (counts(agent.sync()), bool(whole)) == (changes, is_read_whole), row
        assert is_as_built(), row

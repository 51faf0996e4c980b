import gzip
import io

import duckdb
import polars as pl
import pytest

import tkgqa
from indices.errors import InputError
from indices.storage.arrays import map_arrays
from indices.updating.erasing.mentions import Mentions
from tests.indices.rdf.turtle import with_prefixes

pytestmark = pytest.mark.filterwarnings("ignore")

FACTS = """subject,relation,object,start,end,note
Zelmira Quorn,works at,Tern,2019,,
Zelmira Quorn,email,zq77@post.test,,,
Ivo Park,works at,Tern,2015,2018,hired by Zelmira Quorn
Ivo Park,knows,Zelmira Quorn,,,
Bo Lind,works at,Gull,2020,,
"""
STAFF = """staff_id,first name,last name,email,salary,manager,remark
1,Zelmira,Quorn,zq77@post.test,100,Bo Lind,
2,Ivo,Park,ivo@post.test,90,Zelmira Quorn,He was hired by Zelmira Quorn in the spring of that year.
3,Bo,Lind,bo@post.test,80,Ivo Park,
"""
GRAPH = with_prefixes("""
:zelmira_quorn rdfs:label "Zelmira Quorn" ; :email "zq77@post.test" ; :owns [ :plate "zq77" ] .
:ivo rdfs:label "Ivo Park" ; :knows :zelmira_quorn , :bo ;
    :salary 90 ; :remark "He was hired by Zelmira Quorn." .
[] rdf:subject :zelmira_quorn ; rdf:predicate :leads ; rdf:object :port ;
    :start "2001"^^xsd:gYear ; :note "zq77" .
""")


def unpacked(file):
    """The file's bytes, and all that is compressed in it."""
    yield file.read_bytes()
    if file.suffix == ".duckdb":
        with duckdb.connect(file, read_only=True) as database:
            for (table,) in database.execute("SHOW TABLES").fetchall():
                yield repr(database.execute(f"FROM {table}").fetchall()).encode()
    for array in map_arrays(file).values() if file.suffix == ".safetensors" else ():
        if (content := array.tobytes()).startswith(b"\x1f\x8b\x08"):
            yield gzip.decompress(content)
        elif content.startswith(b"PAR1"):
            yield repr(pl.read_parquet(io.BytesIO(content)).rows()).encode()


def holding(*folders):
    files = (file for folder in folders for file in folder.rglob("*") if file.is_file())
    words = (b"zelmira", b"quorn", b"zq77")
    return [
        file.name for file in files if any(word in own.lower() for own in unpacked(file) for word in words)
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [("facts.csv", FACTS), ("staff.csv", STAFF), ("graph.ttl", GRAPH)],
    ids=["facts", "table", "rdf"],
)
def test_no_byte_of_an_erased_name_is_left(write, tmp_path, monkeypatch, name, text):
    monkeypatch.setenv("TKGQA_HOME", str(home := tmp_path / "home"))
    agent = tkgqa.index(write(name, text), folder := tmp_path / "index")
    write(name, text.replace("zq77@", "zq77b@").replace("90", "91").replace("2018", "2019"))
    agent.sync()
    agent.embed(device="cpu")
    agent.teach("zq77 chief", "Zelmira Quorn", kind="wording")
    agent.teach("the old hand", "Ivo Park", kind="wording")
    agent.query("ASK { ?s ?p ?o }", language="sparql")
    with agent.chat("first") as chat:
        chat.ask("Who is Zelmira Quorn?")
    assert holding(folder) and holding(home)
    with pytest.raises(InputError, match="cannot be undone"):
        agent.erase("zelmira quorn", yes=False)
    erased = agent.erase("zelmira quorn", forget=True)
    assert (erased["conversations"], erased["still_named"]) == (["first"], False)
    agent.query("ASK { ?s ?p ?o }", language="sparql")
    assert holding(folder, home) == []
    index = agent._resources.index
    assert [own["words"] for own in agent.teach()] == ["the old hand"]
    assert "groups" in index.parts.cards()
    for version, value in ((1, "2018" if text is FACTS else "90"), (3, "2019" if text is FACTS else "91")):
        then = agent.at(version)
        said = str(then.query("(facts _ _ _)").evidence)
        assert value in said and "hired by [erased]" in said
    with pytest.raises(InputError, match="cannot be taken back"):
        agent.undo()
    with pytest.raises(InputError, match="anything named"):
        agent.erase("Zelmira Quorn")


def test_a_shared_name_needs_an_id_and_stays_with_the_other(write, tmp_path):
    write("data/staff.csv", "staff_id,name,salary\n1,Li Wei,100\n2,Li Wei,90\n3,Bo Lind,80\n")
    write(
        "data/trips.csv",
        "trip_id,staff_id,date,miles\n1,2,2024-01-20,10\n2,1,2024-01-21,4\n3,3,2024-01-22,4\n",
    )
    agent = tkgqa.index(tmp_path / "data", tmp_path / "index")
    with pytest.raises(InputError, match=r"several things.*staff/1, staff/2"):
        agent.erase("Li Wei")
    assert agent.erase("staff/2")["rows"] == 2
    query = "SELECT name, miles FROM staff FULL JOIN trips USING (staff_id) ORDER BY 1"
    assert agent.query(query, language="sql").table.rows == [["Bo Lind", 4], ["Li Wei", 4]]


def test_pruning_deletes_what_only_old_versions_held(write, tmp_path):
    sources = [write("facts.csv", FACTS), write("staff.csv", STAFF)]
    agent = tkgqa.index(sources, tmp_path / "index")
    for source in sources:
        write(
            source.name, "".join(line for line in source.read_text().splitlines(True) if "Quorn" not in line)
        )
    agent.sync(yes=True)
    assert holding(tmp_path / "index")
    assert (agent.prune(2), holding(tmp_path / "index")) == (1, [])
    with pytest.raises(InputError, match=r"no version 1\. The index has only version 2"):
        agent._resources.index.at(1)


@pytest.mark.parametrize(
    ("name", "text", "left"),
    [
        ("Ann Lee", "ann.lee@post.test; ANN LEE; Bo", "[erased]@post.test; [erased]; Bo"),
        ("Ann Lee", "Ann Lee Moss", None),
        ("Ann Lee", "Joann Leeds", None),
        ("May", "You may ask May, or May Voss.", "You may ask [erased], or May Voss."),
        ("김하늘", "김하늘에게", "[erased]에게"),
    ],
)
def test_only_mentions_of_the_thing_are_replaced(name, text, left):
    assert Mentions([name]).redacted(text) == (left or text)
